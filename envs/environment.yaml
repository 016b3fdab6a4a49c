# For `--software-deployment-method conda`, or `conda env create -f envs/environment.yaml`.
# The floors are those of pyproject.toml, and a test keeps the two in step.
name: betonflow
channels:
  - conda-forge
dependencies:
  - python>=3.11
