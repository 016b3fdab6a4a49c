"""Running a rule's function in a process of its own.

Snakemake's process describes the work as a `Job` (job.py) and hands it to a `JobRunner`
(runner.py), which talks to a small server (server.py) in the right Python (environment.py). For
each job the server forks a process that has the libraries loaded already (preload.py). There,
execution.py loads the inputs (inputs.py), calls the function and writes what it returns
(outputs.py). fingerprint.py tells Snakemake when a job's code has changed.

Start with execution.py.
"""
