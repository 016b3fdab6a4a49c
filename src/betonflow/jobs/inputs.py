"""How a rule's input files become the arguments of its function.

The function's annotation of each argument decides:

    Path                  the path itself
    pd.DataFrame          the table in the file; this is also how `**tables` are read
    a class with `load`   what `load(path)` returns: `Dataset`, `Fit`, `TuningRun`, `IngestRecord`
    any other class       the object that an earlier job of this run pickled, such as an estimator
    Sequence[X]           a list with one X for each file
    X | None              an X, or None if the rule names no file

A `Dataset` or a `Fit` is stored as several files. The rule names them all, so that Snakemake
tracks them, and `load` is given the first, beside which it finds the others.
"""

import pickle
from collections.abc import Sequence
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

import pandas as pd

from betonflow.files import read_table
from betonflow.jobs.job import Files


def load_input(files: Files, annotation: Any) -> Any:
    paths = [Path(files)] if isinstance(files, str) else [Path(file) for file in files]
    if get_origin(annotation) is UnionType:
        return _load(paths[0], get_args(annotation)[0]) if paths else None
    if get_origin(annotation) is Sequence:
        (item,) = get_args(annotation)
        if item is not Path:
            # Skip the files that lie beside each item's first, such as a fit's JSON record.
            paths = [path for path in paths if path.suffix == paths[0].suffix]
        return [_load(path, item) for path in paths]
    return _load(paths[0], annotation)


def _load(path: Path, annotation: Any) -> Any:
    if annotation is Path:
        return path
    if annotation is pd.DataFrame:
        return read_table(path)
    if path.suffix == ".pickle":
        return pickle.loads(path.read_bytes())
    return annotation.load(path)
