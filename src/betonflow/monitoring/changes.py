"""Finding steps in the level of strength or in its scatter, in all mixes or in some of them.

This is binary segmentation. For each casting day, the mean residual of the batches from that day on
is compared with that of the months before. The clearest step is accepted, and the search is
repeated on either side of it. The thresholds were set on synthetic plants: see
benchmarks/monitor_plants.py.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.mix.roles import INGREDIENTS
from betonflow.monitoring.forecasts import Forecasts, residual_sd
from betonflow.reading.text import text_of

DAYS_BEFORE, DAYS_AFTER = 90, (21, 60)
_FEWEST_BEFORE, _FEWEST_DAYS_AFTER, _MOST_CHANGES = 12, 3, 30
# A step counts if |size| ≥ LEAST_SCORE × SE, and |size| − 2 SE ≥ LEAST_SIZE. The second condition
# ignores the ordinary drift of any plant.
LEAST_SCORE, LEAST_SIZE, _ERRORS_TO_SPARE = 3.8, 0.04, 2
# Many groups of mixes are tried, so one of them needs a higher score. It must also differ from the
# other mixes by `_LEAST_CONTRAST` standard errors.
_LEAST_SCORE_OF_SOME, _LEAST_CONTRAST = 4.5, 2.5
# The scatter has grown if it is this many times what it was, at `_LEAST_SCORE_OF_SOME`.
_LEAST_SCATTER_RATIO = 1.35
_FEWEST_TO_CORRECT = 3
_CLIPPED_AT, _NEIGHBOURS = 3, 15
_NO_BREAKS = np.array([-np.inf, np.inf])
ALL_MIXES = "all mixes"


class Step(NamedTuple):
    """The mean after `day` less the mean before it, and its standard error."""

    day: float
    size: float
    error: float

    @property
    def score(self) -> float:
        return abs(self.size) / self.error


@dataclass(frozen=True)
class Change:
    """A step of `size` in the logarithm of strength, from the batches cast on `since`.

    `affected` marks the batches of the `mixes` that it concerns, whenever they were cast. `error`
    is the size's standard error, and `noticed` the first day whose results showed it.
    """

    since: float
    mixes: str
    affected: np.ndarray
    size: float = 0
    error: float = 0
    noticed: float = np.nan


class ScatterChange(NamedTuple):
    """From the batches cast on `since`, the SD has been `ratio` times what it was."""

    since: float
    ratio: float


def batch_means(tests: pd.DataFrame, column: str = "change") -> pd.DataFrame:
    """Average the residuals of each batch, in the order of casting. The index is the batch."""
    batches, first, which = np.unique(tests["batch"], return_index=True, return_inverse=True)
    means = np.bincount(which, tests[column]) / np.bincount(which)
    return pd.DataFrame({"cast": tests["cast"].to_numpy()[first], "value": means}, batches)


def find_changes(found: Forecasts) -> tuple[list[Change], ScatterChange | None]:
    """Return the changes in level, in the order of their dates, and any growth of the scatter."""
    tests, groups = found.residuals, dict(_groups(found))
    batches, changes = batch_means(tests), list[Change]()
    sd = max(residual_sd(tests), 0.005)
    while len(changes) < _MOST_CHANGES and (change := _clearest(batches, groups, changes, sd)):
        changes.append(_measured(change, changes, batches, sd))
    # Between its later neighbours a step may turn out small. Those are dropped, the least first.
    while changes:
        changes = [_measured(own, changes, batches, sd) for own in changes]
        least = min(changes, key=lambda own: abs(own.size) - own.error)
        if abs(least.size) - least.error >= LEAST_SIZE:
            break
        changes = [own for own in changes if own is not least]
    in_scatter = _in_scatter(subtract_steps(batches, changes), sd)
    changes = [replace(own, noticed=_noticed(own, changes, tests, sd)) for own in changes]
    return sorted(changes, key=lambda own: own.since), in_scatter


def subtract_steps(batches: pd.DataFrame, changes: Iterable[Change]) -> pd.DataFrame:
    """Subtract each step in the level from the batches that it concerns."""
    value, cast = batches["value"].to_numpy(copy=True), batches["cast"].to_numpy()
    for own in changes:
        value -= own.size * (own.affected[batches.index] & (cast >= own.since))
    return batches.assign(value=value)


def _series_of(
    mixes: str, affected: np.ndarray, batches: pd.DataFrame, changes: list[Change]
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return a group's batches without the steps of other groups, and the days of its own steps."""
    own = subtract_steps(batches[affected[batches.index]], (c for c in changes if c.mixes != mixes))
    return own, np.sort([-np.inf, np.inf, *(c.since for c in changes if c.mixes == mixes)])


def _groups(found: Forecasts) -> Iterator[tuple[str, np.ndarray]]:
    """Yield all mixes, those that share a material, and each mix alone, with masks of batches."""
    candidates = {ALL_MIXES: np.ones(len(found.X), bool)}
    for item, values in zip(found.model.card.inputs, found.X.T, strict=True):
        name = text_of(item.name)
        if item.role in INGREDIENTS:
            candidates[f"the mixes with {name}"] = values > 0
            candidates[f"the mixes without {name}"] = ~(values > 0)
        elif item.levels and item.column != found.model.card.group:
            for code, level in item.levels.items():
                candidates[f"the batches whose {name} is {text_of(level)}"] = values == code
    singles = {mix: found.mixes == mix for mix in found.residuals["mix"].unique()}
    seen = {np.zeros(len(found.X), bool).tobytes()}
    # Single mixes come first, so a material that only one mix has is reported under that mix's
    # name.
    for name, mask in ({ALL_MIXES: candidates[ALL_MIXES]} | singles | candidates).items():
        if mask.tobytes() not in seen:
            seen.add(mask.tobytes())
            yield name, mask


def _clipped(batches: pd.DataFrame, sd: float) -> pd.DataFrame:
    """Limit each batch's distance from its neighbours, so that one bad result makes no step."""
    middle = batches["value"].rolling(_NEIGHBOURS, min_periods=1, center=True).median()
    limit = _CLIPPED_AT * sd
    return batches.assign(value=batches["value"].clip(middle - limit, middle + limit))


def _steps(
    batches: pd.DataFrame,
    sd: float,
    breaks: np.ndarray = _NO_BREAKS,
    days: np.ndarray | None = None,
) -> pd.DataFrame:
    """Return the step at each of `days`, by default each casting day, for each length of window.

    No window reaches across one of the sorted `breaks`.
    """
    cast, totals = batches["cast"].to_numpy(), np.append(0, batches["value"].cumsum())
    casting_days = np.unique(cast)
    days = np.repeat(casting_days if days is None else days, len(DAYS_AFTER))
    following = np.searchsorted(breaks, days, side="right")
    starts = np.maximum(days - DAYS_BEFORE, breaks[following - 1])
    ends = np.minimum(days + np.resize(DAYS_AFTER, len(days)), breaks[following])
    first, middle, last = np.searchsorted(cast, [starts, days, ends])
    days_after = np.diff(np.searchsorted(casting_days, [days, ends]), axis=0)[0]
    before, after = (middle - first).clip(1), (last - middle).clip(1)
    size = (totals[last] - totals[middle]) / after - (totals[middle] - totals[first]) / before
    error = sd * np.sqrt(1 / before + 1 / after)
    steps = pd.DataFrame({"day": days, "size": size, "error": error, "score": np.abs(size) / error})
    return steps[(before >= _FEWEST_BEFORE) & (days_after >= _FEWEST_DAYS_AFTER)]


def _significant(steps: pd.DataFrame, least_score: float) -> Step | None:
    """Return the clearest step, if it is both certain and large enough to matter."""
    matters = steps["size"].abs() - _ERRORS_TO_SPARE * steps["error"] >= LEAST_SIZE
    steps = steps[(steps["score"] >= least_score) & matters]
    return Step(*steps.loc[steps["score"].idxmax(), list(Step._fields)]) if len(steps) else None


def _least_score(mixes: str) -> float:
    return LEAST_SCORE if mixes == ALL_MIXES else _LEAST_SCORE_OF_SOME


def _clearest(
    batches: pd.DataFrame, groups: dict[str, np.ndarray], changes: list[Change], sd: float
) -> Change | None:
    """Return the clearest further step. Some mixes are blamed only if the rest are steady."""
    best, found, rest = 0.0, None, _clipped(subtract_steps(batches, changes), sd)
    for name, affected in groups.items():
        own, breaks = _series_of(name, affected, batches, changes)
        step = _significant(_steps(_clipped(own, sd), sd, breaks), _least_score(name))
        if step is None or step.score <= best:
            continue
        if name == ALL_MIXES or _others_are_steady(step, rest[~affected[rest.index]], sd):
            best, found = step.score, Change(step.day, name, affected)
    return found


def _others_are_steady(step: Step, others: pd.DataFrame, sd: float) -> bool:
    steps = _steps(others, sd, days=np.array([step.day]))
    contrast = (step.size - steps["size"]).abs() / np.hypot(step.error, steps["error"])
    return bool(((contrast >= _LEAST_CONTRAST) & (steps["size"] / step.size < 0.5)).any())


def _measured(change: Change, changes: list[Change], batches: pd.DataFrame, sd: float) -> Change:
    """Measure a step between its neighbours in time, with outliers clipped on either side."""
    own, breaks = _series_of(change.mixes, change.affected, batches, changes)
    start = max(change.since - DAYS_BEFORE, breaks[breaks < change.since][-1])
    end = min(change.since + max(DAYS_AFTER), breaks[breaks > change.since][0])
    before, after = (
        own.loc[own["cast"].between(*ends, inclusive="left"), "value"]
        for ends in ((start, change.since), (change.since, end))
    )
    size = clipped_mean(after, sd) - clipped_mean(before, sd)
    return replace(change, size=size, error=sd * (1 / len(before) + 1 / len(after)) ** 0.5)


def clipped_mean(values: pd.Series, sd: float) -> float:
    middle, limit = values.median(), _CLIPPED_AT * sd
    return float(values.clip(middle - limit, middle + limit).mean())


def _noticed(change: Change, changes: list[Change], tests: pd.DataFrame, sd: float) -> float:
    """Return the first day on which the results known by then showed this change."""
    earlier = [own for own in changes if own.since < change.since]
    near = tests["cast"].between(change.since - DAYS_BEFORE, change.since + max(DAYS_AFTER))
    tests = tests[near & change.affected[tests["batch"]]]
    days = np.unique(np.floor(tests["known"][tests["cast"] >= change.since]))
    for day in days:
        batches = batch_means(tests[np.floor(tests["known"]) <= day])
        own, breaks = _series_of(change.mixes, change.affected, batches, earlier)
        steps = _steps(_clipped(own, sd), sd, breaks)
        is_this = ((steps["day"] - change.since).abs() <= 14) & (steps["size"] * change.size > 0)
        if _significant(steps[is_this], _least_score(change.mixes)):
            return float(day)
    return float(days[-1])


def _in_scatter(batches: pd.DataFrame, sd: float) -> ScatterChange | None:
    """Find the clearest growth of the batches' distances from their neighbours' median."""
    middle = batches["value"].rolling(2 * _NEIGHBOURS + 1, min_periods=1, center=True).median()
    gaps = batches.assign(value=(batches["value"] - middle).abs().clip(upper=4 * sd))
    steps = _steps(gaps, max(gaps["value"].std(), 1e-6))
    steps = steps[(steps["size"] > 0) & (steps["score"] >= _LEAST_SCORE_OF_SOME)]
    if not len(steps):
        return None
    day = float(steps.loc[steps["score"].idxmax(), "day"])
    before = gaps.loc[gaps["cast"].between(day - DAYS_BEFORE, day, inclusive="left"), "value"]
    ratio = gaps.loc[gaps["cast"] >= day, "value"].mean() / before.mean()
    return ScatterChange(day, ratio) if ratio >= _LEAST_SCATTER_RATIO else None


def level_corrections(found: Forecasts, changes: list[Change]) -> tuple[np.ndarray, np.ndarray]:
    """Return what must be added to the model's log strength for a batch cast now, and its SD.

    The model has one level for all mixes. After a change in some of them it is too high for those
    and too low for the rest, and after any change it may still lag.
    """
    batches = batch_means(found.residuals, "residual")
    sd = residual_sd(found.residuals)
    shifts, errors = np.zeros((2, len(found.X)))
    for change in changes:
        start = max(change.since, batches["cast"].max() - max(DAYS_AFTER))
        for part in (change.affected, ~change.affected):
            recent = batches[part[batches.index] & (batches["cast"] >= start)]
            if len(recent) >= _FEWEST_TO_CORRECT:
                shifts[part] += clipped_mean(recent["value"] - shifts[recent.index], sd)
                errors[part] = sd / len(recent) ** 0.5
    return shifts, errors
