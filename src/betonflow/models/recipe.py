"""How one job makes or tunes its model."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Recipe:
    """An entry of the table of models or of tuners, with the preset's settings filled in."""

    name: str
    function: str
    options: dict[str, Any]

    @property
    def code(self) -> tuple[str, ...]:
        """What is loaded by name to run it."""
        package = self.options.get("estimator", "").partition(".")[0]
        return (self.function, *filter(None, [self.options.get("learner"), package]))
