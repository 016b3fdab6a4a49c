# Memory and time are set by each rule, from the size of the data, and grow with each retry.
# The account and partition are the site's; docs/cluster.md says how to name them.
executor: slurm
jobs: 200
retries: 2
latency-wait: 60

# Jobs of a few seconds are submitted several at a time. Trivial ones are local rules.
# Tables and figures, which have a rule each, name their groups in workflow/rules/templates.smk.
groups:
  - fit_model=fits
  - fit_fold=folds
  - fit_blend_fold=folds
  - fit_fewer=folds
  - render_report=reports
group-components:
  - fits=8
  - folds=8
  - tables=16
  - figures=16
  - reports=8
