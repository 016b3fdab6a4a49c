"""Any installed regressor behind our interface, and the search for its parameters."""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from difflib import get_close_matches
from importlib.util import find_spec
from itertools import starmap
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
# Set where a class takes them and the study does not. Each job has one core, and its own log.
_QUIET = {"n_jobs": 1, "thread_count": 1, "allow_writing_files": False}


def regressor_class(name: str) -> type:
    """Nothing is called or made until it is known to be one."""
    module, _, attribute = name.rpartition(".")
    try:
        home = resolve_name(f"{module}:")
    except ImportError as error:
        missing = (error.name or module).partition(".")[0]
        if missing == module.partition(".")[0] and find_spec(missing):
            raise UserError(f"there is no module {module}") from None
        raise UserError(
            f"{missing} is not installed. "
            f"Install it beside betonflow: pip install {missing} (in a clone, with ./run)"
        ) from None
    if (found := getattr(home, attribute, None)) is None:
        raise UserError(f"{module} has no {attribute}{_suggestion(attribute, dir(home))}")
    declared = getattr(found, "_estimator_type", None) == "regressor"
    if not (isinstance(found, type) and (declared or issubclass(found, RegressorMixin))):
        raise UserError(f"{name} is not a regressor class")
    return found


def parameter_names(kind: type) -> set[str]:
    """With those of the base classes, for as long as each hands further keywords on."""
    names: set[str] = set()
    for base in (base for base in kind.__mro__[:-1] if "__init__" in vars(base)):
        own = inspect.signature(base).parameters.values()
        names |= {parameter.name for parameter in own if parameter.kind != parameter.VAR_KEYWORD}
        if all(parameter.kind != parameter.VAR_KEYWORD for parameter in own):
            break
    return names


def check_parameters(kind: type, given: Sequence[str]) -> None:
    known = sorted(parameter_names(kind))
    for name in (name for name in given if name not in known):
        raise UserError(f"{kind.__name__} has no parameter `{name}`{_suggestion(name, known)}")


def _suggestion(name: str, known: Sequence[str]) -> str:
    return "".join(f" (did you mean `{close}`?)" for close in get_close_matches(name, known, 1))


class StandardisedRegressor(Regressor):
    """Gives `estimator` the inputs imputed and standardised, and a 0/1 column for each level."""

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
    kind = regressor_class(estimator)
    ours = {
        k: v for k, v in (_QUIET | {"random_state": seed}).items() if k in parameter_names(kind)
    }
    if "random_seed" in fixed:
        ours.pop("random_state", None)
    return StandardisedRegressor(
        kind(**ours | {k: _typed(v) for k, v in fixed.items()} | tuned), schema.categorical
    )


def _typed(value: Any) -> Any:
    """YAML reads 1e-3 and None as text."""
    if value == "None":
        return None
    with suppress(ValueError):
        return float(value) if isinstance(value, str) and value[-1:].isdigit() else value
    return value


def parameters_at(
    search: Mapping[str, Sequence[float]], point: Sequence[float]
) -> dict[str, float]:
    """By name, with integers where a range has whole steps from a whole number."""
    whole = [bool(r.step) and r.step % 1 == r.low % 1 == 0 for r in starmap(Range, search.values())]
    return {n: round(v) if w else float(v) for n, v, w in zip(search, point, whole, strict=True)}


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
    used = sample_groups(len(train), groups, max_rows, seed)
    X, y = train.X[used], train.y[used]
    pairs = fold_pairs(len(y), None if groups is None else groups[used], FOLDS, seed)

    def error(point: np.ndarray) -> float:
        model = configured_regressor(
            train.schema, seed, estimator, fixed, **parameters_at(search, point.tolist())
        )
        return float(
            np.mean(
                [
                    root_mean_squared_error(y[b], model.fit(X[a], y[a]).predict(X[b]))
                    for a, b in pairs
                ]
            )
        )

    ranges = {name: Range(*limits) for name, limits in search.items()}
    budget = {"population": population, "iterations": iterations, "seed": seed}
    result = OPTIMISERS[optimiser](error, list(ranges.values()), **budget)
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
