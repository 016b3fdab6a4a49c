"""Wrapping any installed regressor that a study names, and tuning its parameters."""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from difflib import get_close_matches
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import root_mean_squared_error

from betonflow.data.dataset import Dataset, Schema
from betonflow.data.folds import fold_pairs, sample_groups
from betonflow.errors import UserError
from betonflow.models.base import Regressor
from betonflow.models.encoding import Encoding
from betonflow.tuning import Range, differential_evolution, grasshopper, northern_goshawk
from betonflow.tuning.record import Tuning, progress, sampling_notes

FOLDS = 3
OPTIMISERS = {"de": differential_evolution, "go": grasshopper, "ng": northern_goshawk}
# A job has one core and its own log. These apply if the class accepts them and the study does not
# set them.
_JOB_DEFAULTS = {"n_jobs": 1, "thread_count": 1, "allow_writing_files": False}


def regressor_class(name: str) -> type:
    """Import the class with this dotted name, or raise `UserError` if it is not a regressor.

    Nothing is instantiated or called, so a study file cannot name a function such as `os.system`.
    """
    module, _, attribute = name.rpartition(".")
    try:
        imported = resolve_name(f"{module}:")
    except ImportError as error:
        missing = (error.name or module).partition(".")[0]
        if missing == module.partition(".")[0] and find_spec(missing):
            raise UserError(f"there is no module {module}") from None
        raise UserError(
            f"{missing} is not installed. "
            f"Install it beside betonflow: pip install {missing} (in a clone, with ./run)"
        ) from None
    if (found := getattr(imported, attribute, None)) is None:
        raise UserError(f"{module} has no {attribute}{_suggestion(attribute, dir(imported))}")
    declared = getattr(found, "_estimator_type", None) == "regressor"
    if not (isinstance(found, type) and (declared or issubclass(found, RegressorMixin))):
        raise UserError(f"{name} is not a regressor class")
    return found


def parameter_names(regressor_type: type) -> set[str]:
    """Return the parameters of a class's constructor, following `**kwargs` to its base classes."""
    names: set[str] = set()
    for base in regressor_type.__mro__[:-1]:
        if "__init__" not in vars(base):
            continue
        parameters = inspect.signature(base).parameters.values()
        names |= {
            parameter.name for parameter in parameters if parameter.kind != parameter.VAR_KEYWORD
        }
        if all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters):
            break
    return names


def check_parameters(regressor_type: type, given: Sequence[str]) -> None:
    """Raise `UserError` for the first of the `given` names that the class does not accept."""
    known = sorted(parameter_names(regressor_type))
    for name in given:
        if name not in known:
            raise UserError(
                f"{regressor_type.__name__} has no parameter `{name}`{_suggestion(name, known)}"
            )


def _suggestion(name: str, known: Sequence[str]) -> str:
    close = get_close_matches(name, known, 1)
    return f" (did you mean `{close[0]}`?)" if close else ""


class StandardisedRegressor(Regressor):
    """Fits `estimator` to inputs that are imputed, standardised and one-hot encoded."""

    def __init__(self, estimator: Any, categorical: Sequence[int] = ()) -> None:
        self.estimator = estimator
        self.categorical = categorical

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = self._training_data(X, y)
        self.encoding_ = Encoding.learn(X, self.categorical)
        self.estimator_ = deepcopy(self.estimator)
        self.estimator_.fit(self.encoding_.transform(X), y)
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return np.ravel(self.estimator_.predict(self.encoding_.transform(X))).astype(float)


def configured_regressor(
    schema: Schema, seed: int, /, estimator: str, fixed: Mapping[str, Any], **tuned: float
) -> StandardisedRegressor:
    """Build the class named `estimator` with the study's `fixed` and the `tuned` parameters."""
    regressor_type = regressor_class(estimator)
    accepted = parameter_names(regressor_type)
    candidates = _JOB_DEFAULTS | {"random_state": seed}
    defaults = {name: value for name, value in candidates.items() if name in accepted}
    if "random_seed" in fixed:
        # CatBoost accepts either name for its seed, but not both.
        defaults.pop("random_state", None)
    parameters = defaults | {name: _parse_value(value) for name, value in fixed.items()} | tuned
    return StandardisedRegressor(regressor_type(**parameters), schema.categorical)


def _parse_value(value: Any) -> Any:
    """Convert values such as 1e-3 and None, which YAML reads as text."""
    if value == "None":
        return None
    with suppress(ValueError):
        return float(value) if isinstance(value, str) and value[-1:].isdigit() else value
    return value


def parameters_at(
    search: Mapping[str, Sequence[float]], point: Sequence[float]
) -> dict[str, float]:
    """Convert a point of the search space to keyword arguments.

    A parameter is an `int` if its lower bound and its step are both whole numbers.
    """
    parameters: dict[str, float] = {}
    for (name, limits), value in zip(search.items(), point, strict=True):
        low, _, step = Range(*limits)
        is_integer = step != 0 and step % 1 == 0 and low % 1 == 0
        parameters[name] = round(value) if is_integer else float(value)
    return parameters


def tune(
    train: Dataset,
    groups: np.ndarray | None,
    seed: int,
    *,
    estimator: str,
    fixed: Mapping[str, Any],
    search: Mapping[str, Sequence[float]],
    optimiser: str,
    population: int,
    iterations: int,
    max_rows: int,
) -> Tuning:
    """Find the parameters within `search` that minimise the RMSE of 3-fold cross-validation."""
    used = sample_groups(len(train), groups, max_rows, seed)
    X, y = train.X[used], train.y[used]
    pairs = fold_pairs(len(y), None if groups is None else groups[used], FOLDS, seed)

    def mean_rmse(point: np.ndarray) -> float:
        model = configured_regressor(
            train.schema, seed, estimator, fixed, **parameters_at(search, point.tolist())
        )
        errors = [
            root_mean_squared_error(y[held], model.fit(X[kept], y[kept]).predict(X[held]))
            for kept, held in pairs
        ]
        return float(np.mean(errors))

    ranges = {name: Range(*limits) for name, limits in search.items()}
    budget = {"population": population, "iterations": iterations, "seed": seed}
    result = OPTIMISERS[optimiser](mean_rmse, list(ranges.values()), **budget)
    return Tuning(
        parameters=parameters_at(search, result.x.tolist()),
        score=result.fun,
        rows=len(used),
        ranges=dict(ranges),
        curve=progress(result, result.points),
        population=population,
        iterations=iterations,
        notes=sampling_notes(len(used), len(train)),
    )
