name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # Debian packages Chromium and Slurm, which .ci/run installs.
    container: python:3.11-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run

  # A native install, from a spreadsheet to a report and a prediction.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .
      - run: betonflow init "my lab" --data data/concrete/concrete.csv --target compressive_strength
      - run: betonflow run -d "my lab" --preset quick
      - run: betonflow predict "my lab/results/concrete/quick/models/blend.zip" data/concrete/concrete.csv -o predicted.xlsx
      - run: python run snakemake --dry-run
