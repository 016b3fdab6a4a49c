"""Cells that look like typing errors. None is changed, but an impossible result is left out."""

from collections.abc import Iterator
from difflib import SequenceMatcher

import numpy as np

from betonflow.config.study import Columns, Input
from betonflow.data.dataset import Dataset
from betonflow.mix.proportions import total
from betonflow.mix.roles import AGGREGATES, INGREDIENTS
from betonflow.reading.text import key_of, listed, quoted, rows_named, text_of
from betonflow.reading.vocabulary import words_of

_ROLES_OF_NARROW_RANGE = ("cement", "water", "water_binder_ratio", *AGGREGATES)
_PLACEHOLDERS = (-9999, -999, -99, 999, 9999, 99999)


def possible_range(
    results: np.ndarray, days: np.ndarray, *, may_be_destroyed: bool
) -> tuple[float, float] | None:
    """Return bounds that exclude a slipped decimal mark, and zeros that mean "not tested".

    `days` has each strength's age. Very young concrete may really have no strength, and so may
    concrete that `may_be_destroyed` by fire or frost. Return None if no result is impossible.
    """
    ordered = np.sort(results[results > 0])
    if len(ordered) < 15:
        return None
    zero = results == 0
    untested = zero.any() and (days[zero] >= 7).mean() > 0.5 and not may_be_destroyed
    highest = ordered[-1 - max(1, len(ordered) // 200) :]
    before_gap = highest[:-1][highest[1:] >= 3 * highest[:-1]]
    if not (untested or len(before_gap)):
        return None
    low = ordered[0] / 10 if untested else 0
    high = 2 * before_gap[0] if len(before_gap) else 10 * ordered[-1]
    return float(f"{low:.1g}"), float(f"{high:.2g}")


def suspect_cells(study: Columns, dataset: Dataset) -> Iterator[str]:
    """Yield a warning for each column that has values which look like typing errors."""
    if bounds := study.target.possible:
        yield (
            f"Results outside {bounds[0]:g} to {bounds[1]:g} are left out as typing errors or as "
            "not tested. Correct them. In a project, removing `target.possible` keeps them."
        )
    yield from _other_units(study, dataset)
    for variable, values in zip(
        (*study.inputs, study.target), (*dataset.X.T, dataset.y), strict=True
    ):
        name = quoted(variable.column)
        role = variable.role if isinstance(variable, Input) else None
        if isinstance(variable, Input) and variable.levels:
            yield from _misspelt(name, variable.levels, values, dataset.rows)
            continue
        # Ages, additions and admixtures are spread over decades on purpose.
        essential = role in _ROLES_OF_NARROW_RANGE or not (role or getattr(variable, "blank", None))
        if essential and (odd := _outliers(values)).any():
            rest = values[~odd & (values > 0)]
            cells = list(
                dict.fromkeys(
                    f"{text_of(values[i])} in row {dataset.rows[i]}" for i in np.flatnonzero(odd)
                )
            )
            usual = (
                f"; the others run from {rest.min():.4g} to {rest.max():.4g}" if len(rest) else ""
            )
            yield f"{name} has {listed(cells)}{usual}. A typing error?"
        is_strength = variable is study.target and study.target.strength
        if (is_strength or role == "age") and (zero := values == 0).any():
            yield f"{name} is zero in {rows_named(dataset.rows[zero])}. Is that a real value?"


def _other_units(study: Columns, dataset: Dataset) -> Iterator[str]:
    """Warn of results that seem to be in two units, and of amounts that are not per unit volume."""
    ordered = np.sort(dataset.y[dataset.y > 0])
    if (
        study.target.strength
        and len(ordered) > 6
        and (steps := ordered[3:-2] / ordered[2:-3]).max() >= 8
    ):
        gap = int(steps.argmax()) + 2
        yield (
            f"{quoted(study.target.column)} has no value between {ordered[gap]:g} and "
            f"{ordered[gap + 1]:g}. Are some of its rows in another unit, such as psi?"
        )
    low, high = np.quantile(np.nan_to_num(total(dataset.X, study.roles, INGREDIENTS)), [0.1, 0.9])
    if high > 5000 and high > 1.5 * low:
        yield (
            f"The amounts of a row add up to anything from {low:,.0f} to {high:,.0f}. If they are "
            "the weights of whole loads, divide them by each load's volume first."
        )


def _outliers(values: np.ndarray) -> np.ndarray:
    """Flag the few values beyond a wide gap, as a slipped decimal mark leaves, and lone 999s."""
    odd = np.zeros(len(values), bool)
    ordered = np.sort(values[values > 0])
    if len(ordered) >= 15:
        few = max(2, len(ordered) // 200)
        low, high = ordered[len(ordered) // 10], ordered[-1 - len(ordered) // 10]
        gaps = np.flatnonzero(ordered[1:] / ordered[:-1] >= max(2, (high / low) ** 0.75))
        for gap in gaps[gaps < few]:
            odd |= (values > 0) & (values <= ordered[gap])
        for gap in gaps[gaps >= len(ordered) - 1 - few]:
            odd |= values > ordered[gap]
    if not (placed := np.isin(values, _PLACEHOLDERS)).any():
        return odd
    return odd | (placed & (np.abs(values) > 1.5 * np.nanmax(np.abs(values[~placed]), initial=0)))


def _misspelt(
    name: str, levels: dict[int, str], values: np.ndarray, rows: np.ndarray
) -> Iterator[str]:
    counts = {code: int((values == code).sum()) for code in levels}
    for rare in (code for code in levels if 0 < counts[code] <= 2):
        for common in (code for code in levels if counts[code] >= 3 * counts[rare]):
            first, second = key_of(levels[rare]), key_of(levels[common])
            # Codes such as CEM III/A and CEM III/B differ by one sign on purpose.
            differing = set(words_of(first)) ^ set(words_of(second))
            in_words = len(differing) == 2 and all(
                len(word) > 3 and word.isalpha() for word in differing
            )
            if in_words and SequenceMatcher(None, first, second).ratio() >= 0.8:
                where = rows_named(np.unique(rows[values == rare]))
                yield (
                    f"{name} has {quoted(levels[rare])} in {where}. "
                    f"Is {quoted(levels[common])} meant?"
                )
                break
