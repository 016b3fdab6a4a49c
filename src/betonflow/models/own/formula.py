"""A user's formula as a model. simpleeval evaluates it, and allows only arithmetic."""

import ast
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares
from simpleeval import FunctionNotDefined, InvalidExpression, NameNotDefined, SimpleEval

from betonflow.config.own_models import PLACEHOLDER
from betonflow.config.study import Variable
from betonflow.errors import UserError
from betonflow.models.base import Regressor
from betonflow.models.encoding import Imputer
from betonflow.reading.headers import matches
from betonflow.reading.text import listed, quoted

FUNCTIONS: dict[str, Any] = {
    # Wrapped, because NumPy would take an extra argument as `out` and overwrite it.
    "sqrt": lambda x: np.sqrt(x),
    "exp": lambda x: np.exp(x),
    "log": lambda x: np.log(x),
    "ln": lambda x: np.log(x),
    "log10": lambda x: np.log10(x),
    "abs": lambda x: np.abs(x),
    "min": lambda a, b: np.minimum(a, b),
    "max": lambda a, b: np.maximum(a, b),
    "where": lambda condition, a, b: np.where(condition, a, b),
}
_OPERATORS: dict[Any, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.float_power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Eq: np.equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_NODES = (ast.Expr, ast.Name, ast.Constant, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call)
_ALLOWED = f"numbers, + - * / ^, < and >, and the functions {listed(list(FUNCTIONS), 20)}"


def evaluate(
    expression: str, inputs: Sequence[str], X: np.ndarray, constants: Mapping[str, float]
) -> np.ndarray:
    """Evaluate `expression` for each row of `X`. A name in braces refers to one of `inputs`.

    Raises `UserError` for anything but arithmetic on the inputs and `constants`.
    """
    names: dict[str, Any] = {"pi": np.pi, **constants}

    def bind_input(placeholder: Any) -> str:
        if len(positions := matches(Variable(column=placeholder[1]), inputs)) != 1:
            known = listed([quoted(name) for name in inputs], 20)
            raise UserError(f"{quoted(placeholder[1])} is not one of the inputs, {known}")
        names[f"input_{positions[0]}_"] = X[:, positions[0]]
        return f" input_{positions[0]}_ "

    text = " ".join(PLACEHOLDER.sub(bind_input, expression).replace("^", "**").split())
    evaluator = SimpleEval(_OPERATORS, FUNCTIONS, names)
    evaluator.nodes = {node: evaluator.nodes[node] for node in _NODES}
    try:
        with np.errstate(all="ignore"):
            value = evaluator.eval(text, ast.parse(text, mode="eval").body)
            return np.broadcast_to(np.multiply(value, 1.0), len(X)).astype(float)
    except NameNotDefined as error:
        raise UserError(f"`{error.name}` is neither under `fit` nor an input in braces") from None
    except SyntaxError as error:
        raise UserError(
            f"the expression cannot be read: {error.msg}. Is a * or a bracket missing?"
        ) from None
    except FunctionNotDefined as error:
        raise UserError(
            f"the expression cannot be read: `{error.func_name}` is no function. Is a * missing?"
        ) from None
    except (InvalidExpression, TypeError, ValueError, OverflowError, RecursionError):
        raise UserError(f"the expression cannot be read. It may have {_ALLOWED}") from None


class FormulaRegressor(Regressor):
    """A formula whose constants are fitted by least squares, from the initial values `starts`.

    `best_params_` holds the fitted constants. Where the formula is undefined, the prediction is the
    training mean. That can happen in SHAP, which combines values from different rows.
    """

    def __init__(
        self,
        expression: str,
        inputs: Sequence[str],
        starts: Mapping[str, float],
        categorical: Sequence[int] = (),
    ) -> None:
        self.expression = expression
        self.inputs = inputs
        self.starts = starts
        self.categorical = categorical

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = self._training_data(X, y)
        self.imputer_ = Imputer.learn(X, self.categorical)
        self.mean_ = float(y.mean())
        constants = list(self.starts.values())
        if constants:
            constants = least_squares(
                lambda p: self._values(X, p) - y, constants, x_scale="jac"
            ).x.tolist()
        self.best_params_ = dict(zip(self.starts, constants, strict=True))
        return self

    def _values(self, X: np.ndarray, constants: Any) -> np.ndarray:
        named = dict(zip(self.starts, constants, strict=True))
        return evaluate(self.expression, self.inputs, self.imputer_.transform(X), named)

    def _predict(self, X: np.ndarray) -> np.ndarray:
        values = self._values(X, self.best_params_.values())
        return np.where(np.isfinite(values), values, self.mean_)
