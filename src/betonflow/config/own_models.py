"""The models and formulas that users define in a study file."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from betonflow.config.settings import Settings


def _must_match(pattern: str, rule: str) -> AfterValidator:
    """Return a validator that raises the message `rule` unless a text matches `pattern`."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(rule)
        return text

    return AfterValidator(check)


OwnName = Annotated[
    str,
    _must_match(
        r"[A-Za-z][A-Za-z0-9_-]{0,39}", "a name is a letter, then letters, digits, - and _"
    ),
]
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


class OwnModel(Settings):
    """Each entry of `models`, under a name of your choice."""

    estimator: Annotated[
        str, _must_match(r"\w+(\.\w+)+", "give the module too, as in sklearn.svm.SVR")
    ]
    """An installed scikit-learn regressor's class, such as xgboost.XGBRegressor."""
    parameters: dict[str, Any] = {}
    """Its fixed parameters."""
    search: dict[str, Annotated[tuple[float, ...], Field(min_length=2, max_length=3)]] = {}
    """`parameter: [low, high]` or `[low, high, step]`. Whole steps give integers."""
    optimiser: Literal["de", "go", "ng"] = "ng"
    """The search method: differential evolution, grasshopper or northern goshawk optimisation. It
    minimises the RMSE of three-fold cross-validation on the training rows."""
    population: int | None = Field(None, ge=4)
    """The number of agents in the search; by default that of the preset's `validation_swarm`."""
    iterations: int | None = Field(None, ge=1)
    """The number of iterations; by default that of the preset's `validation_swarm`."""

    @model_validator(mode="after")
    def _check_search(self) -> Self:
        for name, (low, high, *step) in self.search.items():
            if not (low < high and all(0 < size <= high - low for size in step)):
                raise ValueError(
                    f"`{name}` needs [low, high] or [low, high, step], not a list of values"
                )
            if name in self.parameters:
                raise ValueError(f"`{name}` is under both `parameters` and `search`")
        return self


class Formula(Settings):
    """Each entry of `formulas`, under a name of your choice."""

    expression: str | None = Field(None, max_length=2000)
    """An arithmetic expression of constants and inputs. Write an input as its header in braces."""
    fit: dict[
        Annotated[str, _must_match(r"[^\W\d_]\w*", "a constant's name is one word")], float
    ] = {}
    """`constant: starting value` pairs. They are fitted to the training rows by least squares."""
    column: str | None = None
    """Instead of an expression: the column of the study's file that holds the predictions."""

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if bool(self.expression) == bool(self.column) or (self.column and self.fit):
            raise ValueError("give either `expression`, with any `fit`, or `column`")
        return self
