"""The files that pass between jobs, each read as what its name says it is."""

import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from betonflow.files import StrPath, atomic, read_json, read_table


def _is_data(path: Path) -> bool:
    return path.parts[-2:] == ("data", "clean.csv")


def _is_fit(path: Path) -> bool:
    return (
        path.parts[-4:-3] == ("fits",) and path.parent.name.isdigit() and path.suffixes == [".csv"]
    )


def companions(file: str) -> list[str]:
    """The files that are read along with this one."""
    path = Path(file)
    if _is_data(path):
        return [str(path.with_name("rows.csv")), str(path.with_name("schema.json"))]
    return [str(path.with_suffix(".json"))] if _is_fit(path) else []


def load(file: StrPath) -> Any:
    from betonflow.data.dataset import Dataset
    from betonflow.evaluation.fits import Fit, TunerRun

    path = Path(file)
    if _is_data(path):
        return Dataset.load(path)
    if _is_fit(path):
        return Fit.load(path)
    if path.name.endswith(".tuning.json"):
        return TunerRun.load(path)
    if path.suffix == ".pickle":
        return pickle.loads(path.read_bytes())
    return read_json(path) if path.suffix == ".json" else read_table(path)


def load_named(inputs: Iterable[tuple[str, str | list[str]]]) -> dict[str, Any]:
    """A rule's named inputs, loaded."""
    return {
        name: load(paths) if isinstance(paths, str) else [load(path) for path in paths]
        for name, paths in inputs
        if name != "companions"
    }


def cache_estimator(estimator: Any, path: StrPath) -> None:
    """For this run's own SHAP and export jobs. A saved model is never a pickle."""
    with atomic(path) as scratch, scratch.open("wb") as file:
        pickle.dump(estimator, file, pickle.HIGHEST_PROTOCOL)
