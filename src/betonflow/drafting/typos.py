"""Cells that look like typing errors. They are pointed out, never changed."""

from collections.abc import Iterator
from difflib import SequenceMatcher

import numpy as np

from betonflow.config.study import Columns, Input
from betonflow.data.dataset import Dataset
from betonflow.reading.text import key_of, listed, quoted, rows_named, text_of

_PLACEHOLDERS = (-9999, -999, -99, 999, 9999, 99999)


def suspect_cells(study: Columns, dataset: Dataset) -> Iterator[str]:
    for variable, values in zip(
        (*study.inputs, study.target), (*dataset.X.T, dataset.y), strict=True
    ):
        name = quoted(variable.column)
        role = variable.role if isinstance(variable, Input) else None
        if isinstance(variable, Input) and variable.levels:
            yield from _misspelt(name, variable.levels, values, dataset.rows)
            continue
        # Ages are spread over decades on purpose.
        if role != "age" and (odd := _stragglers(values)).any():
            rest = values[~odd & (values > 0)]
            cells = [f"{text_of(values[i])} in row {dataset.rows[i]}" for i in np.flatnonzero(odd)]
            usual = (
                f"; the others run from {rest.min():.4g} to {rest.max():.4g}" if len(rest) else ""
            )
            yield f"{name} has {listed(cells)}{usual}. A typing error?"
        is_strength = variable is study.target and study.target.strength
        only_water = role == "water" and sum(i.role == "water" for i in study.inputs) == 1
        if (is_strength or only_water or role == "age") and (zero := values == 0).any():
            yield f"{name} is zero in {rows_named(dataset.rows[zero])}. Is that a real value?"


def _stragglers(values: np.ndarray) -> np.ndarray:
    """A few values beyond a wide gap, as a slipped decimal mark leaves, and lone 999s."""
    odd = np.zeros(len(values), bool)
    ordered = np.sort(values[values > 0])
    if len(ordered) >= 15:
        few = max(2, len(ordered) // 200)
        low, high = np.quantile(ordered, [0.1, 0.9])
        gaps = np.flatnonzero(ordered[1:] / ordered[:-1] >= max(2, (high / low) ** 0.75))
        for gap in gaps[gaps < few]:
            odd |= (values > 0) & (values <= ordered[gap])
        for gap in gaps[gaps >= len(ordered) - 1 - few]:
            odd |= values > ordered[gap]
    placed = np.isin(values, _PLACEHOLDERS)
    return odd | (placed & (np.abs(values) > 1.5 * np.nanmax(np.abs(values[~placed]), initial=0)))


def _misspelt(
    name: str, levels: dict[int, str], values: np.ndarray, rows: np.ndarray
) -> Iterator[str]:
    counts = {code: int((values == code).sum()) for code in levels}
    for rare in (code for code in levels if 0 < counts[code] <= 2):
        for common in (code for code in levels if counts[code] >= 3 * counts[rare]):
            first, second = key_of(levels[rare]), key_of(levels[common])
            if SequenceMatcher(None, first, second).ratio() >= 0.8:
                yield (
                    f"{name} has {quoted(levels[rare])} in {rows_named(rows[values == rare])}. "
                    f"Is {quoted(levels[common])} meant?"
                )
                break
