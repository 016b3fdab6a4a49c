"""A code's acceptance rules, as read from one of the files in codes/ or from a user's copy."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from betonflow.config.settings import Settings, read_yaml, validate
from betonflow.errors import UserError
from betonflow.files import StrPath
from betonflow.reading.text import listed, quoted

CODES = {path.stem: path for path in sorted(Path(__file__).with_name("codes").glob("*.yaml"))}


class Limit(Settings):
    """The value factor × specified + margin + sds × SD, for some range of specified strengths."""

    factor: float = 1
    margin: float = 0
    sds: float = 0
    above: float = -np.inf
    at_least: float = -np.inf
    below: float = np.inf
    at_most: float = np.inf


def limit_for(limits: Sequence[Limit], specified: float, sd: float = 0) -> float:
    """Return the highest of the limits that apply to this specified strength, or NaN."""
    values = [
        own.factor * specified + own.margin + (own.sds and own.sds * sd)
        for own in limits
        if own.above < specified < own.below and own.at_least <= specified <= own.at_most
    ]
    return max(values, default=np.nan)


class Criteria(Settings):
    """A code's limits in one unit. The files in codes/ explain each key."""

    each_result: tuple[Limit, ...] = ()
    mean_of_three: tuple[Limit, ...] = ()
    mean_of_period: tuple[Limit, ...] = ()
    required_mean: tuple[Limit, ...] = ()
    required_mean_of_few: tuple[Limit, ...] = ()


class Span(Settings):
    days: PositiveInt
    results: int = Field(ge=3)


class Rules(Settings):
    """A file of acceptance rules."""

    title: str
    period: Span
    sigma: Span | None = None
    specimen_range: dict[PositiveInt, PositiveFloat] = Field(min_length=1)
    sd_factors: dict[PositiveInt, PositiveFloat] = Field(min_length=1)
    units: dict[str, Criteria]

    @model_validator(mode="after")
    def _check_sigma(self) -> Self:
        if any(bool(own.mean_of_period) != bool(self.sigma) for own in self.units.values()):
            raise ValueError("`mean_of_period` and `sigma` go together")
        return self

    def required_mean(self, unit: str, specified: float, sd: float, results: int) -> float:
        """Return the mean that the code asks of a mix with this many results; NaN if none."""
        criteria = self.units.get(unit, Criteria())
        if results < min(self.sd_factors):
            return limit_for(criteria.required_mean_of_few, specified, sd)
        factor = _interpolated(self.sd_factors, np.array(results))
        return limit_for(criteria.required_mean, specified, float(factor * sd))

    def allowed_range(self, specimens: np.ndarray) -> np.ndarray:
        """Return the largest range, as a share of the mean, of tests of so many specimens."""
        return _interpolated(self.specimen_range, specimens)


def _interpolated(values: dict[int, float], at: np.ndarray) -> np.ndarray:
    return np.interp(at, sorted(values), [values[count] for count in sorted(values)])


def load_rules(code: StrPath | None, unit: str) -> tuple[Rules, str]:
    """Return the rules and their file's name. By default, results in psi get those of ACI 318."""
    code = code or ("aci318" if unit == "psi" else "en206")
    path = CODES.get(str(code).lower().replace(" ", ""), Path(code))
    if not path.is_file():
        raise UserError(
            f"The code {quoted(str(code))} is neither a file nor {listed(list(CODES))}."
        )
    return validate(Rules, read_yaml(path), path), path.name
