"""The user interfaces: the command line, the desktop window and the browser calculator.

Start with cli.py, which declares `init`, `check` and `run`. model_cli.py declares the commands that
use a saved model, and options.py the shared options. The commands do their work in check.py,
run.py, predict.py, own_tests.py (`score` and `adapt`), design.py, window/ and calculator/.

output.py and spreadsheets.py write the resulting tables. progress.py shows the progress of a run,
and working.py that of reading a large file.
"""
