"""The specification of one fit or search, in a form that can be sent to a job as JSON."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class ModelSpec:
    """An entry of the catalogue, with the preset's settings filled in.

    `function` is the import path of a builder or a tuner, and `options` are its keywords.
    """

    name: str
    function: str
    options: dict[str, Any]

    @property
    def code(self) -> tuple[str, ...]:
        """The functions and packages that a job imports by name, for its fingerprint."""
        package = self.options.get("estimator", "").partition(".")[0]
        return (self.function, *filter(None, [self.options.get("learner"), package]))


def import_path(function: Callable[..., Any]) -> str:
    """Return "module:function", which `pkgutil.resolve_name` turns back into the function."""
    return f"{function.__module__}:{function.__name__}"
