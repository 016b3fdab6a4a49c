"""A project folder: creating one, and loading its configuration and studies.

Start with folder.py, whose `Project` merges the folder's files with the bundled ones. create.py
implements `betonflow init`, and originals.py keeps the project's copy of each data file in step
with the user's original. Before any job starts, data_summary.py reads the data to plan the jobs,
and trial_fits.py checks that the user's own models can be fitted.
"""
