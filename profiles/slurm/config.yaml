# Memory and time are set by each rule, from the size of the data, and grow with each retry.
# The account and partition are the site's; docs/cluster.md says how to name them.
executor: slurm
jobs: 200
retries: 2
latency-wait: 60
max-jobs-per-timespan: 50/10s

# Jobs of a few seconds are submitted several at a time. Trivial ones are local rules.
groups:
  - fit_model=fits
  - fit_fold=folds
  - draw_figure=figures
  - render_report=reports
group-components:
  - fits=8
  - folds=8
  - figures=16
  - reports=7
