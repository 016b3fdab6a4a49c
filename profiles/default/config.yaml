cores: all
rerun-incomplete: true
scheduler: greedy
logger: betonflow

# A job hands its work to a process that stays alive, so it needs no Snakemake of its own.
force-use-threads: true

# The saved models, and all that they need, come first.
prioritize: save_model
scheduler-greediness: 1

# The usual 100 a second, over a longer span. Each finished job adds a timer that wakes the
# scheduler once a span, and at one second these soon fill a core.
max-jobs-per-timespan: 6000/1m
