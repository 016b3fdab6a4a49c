"""How the value that a rule's function returns is written to the rule's output files."""

import pickle
from pathlib import Path
from typing import Any

import pandas as pd

from betonflow.files import atomic_write, write_table
from betonflow.jobs.job import Files


def write_output(value: Any, files: Files, *, synthetic: bool) -> None:
    """Write a table, a text, bytes, an estimator, or an object that has a `save` method.

    An object that is stored as several files is given the first, and writes the others beside it.
    """
    path = Path(files if isinstance(files, str) else files[0])
    if path.suffix == ".pickle":
        # Pickles pass objects between the jobs of one run. A saved model is never a pickle.
        value = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    if isinstance(value, pd.DataFrame):
        write_table(value, path, synthetic=synthetic)
    elif isinstance(value, str | bytes):
        with atomic_write(path) as scratch:
            scratch.write_bytes(value.encode() if isinstance(value, str) else value)
    else:
        value.save(path)
