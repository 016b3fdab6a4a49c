"""Columns that give the target away: by their values, or by what their headers say they are."""

import numpy as np
import pandas as pd

from betonflow.drafting import hints
from betonflow.drafting.columns import Column
from betonflow.reading.units import STRESSES

_FEWEST_PAIRS = 10


def gives_away(column: Column, target: Column) -> str | None:
    """Why `column` would not be known before the test, if it would not."""
    if column.says(hints.AFTER_THE_TEST) and not column.says(hints.MATERIAL):
        return "known only after the test"
    if _bins_of(column, target) and not column.says(hints.MATERIAL):
        return "gives the target away: it sorts the target into classes"
    if column.kind != "number":
        return None
    mine, its = strength_kind(column), strength_kind(target)
    # A compressive strength is the usual predictor of bond, of flexure and of stiffness.
    honest = (
        column.says(hints.SPECIFIED)
        or (column.says(hints.MATERIAL) and not target.says(hints.MATERIAL))
        or (column.says(hints.MEASURED) and not target.says(hints.MEASURED))
        or (mine == "compressive" != its and column.says(hints.STRENGTH) and its is not None)
    ) and _stem(column) != _stem(target)
    rank, scatter = _agreement(column.values, target.values)
    in_step, alike = (0.9995, 0.02) if honest else (0.998, 0.25)
    if abs(rank) > in_step or (rank >= 0.97 and scatter <= alike):
        return "gives the target away: it is another reading of it, or the same in another form"
    if honest:
        return None
    # A load that is applied has a few values, and (N) may also head a count.
    if (column.unit == "kN" and column.distinct >= 10) or (column.unit == "N" and rank > 0.4):
        return "known only after the test"
    same = _stem(column) == _stem(target) != "" or (mine == its is not None and _is_named(column))
    if same or (rank > 0.4 and column.says(hints.AT_AN_AGE) and column.unit in ("", *STRESSES)):
        return "gives the target away: it is another result of the same test"
    if its == "compressive" and mine and _is_named(column):
        return "the result of another test, which is not known for a mix that nobody has cast"
    return None


def strength_kind(column: Column) -> str | None:
    """Which mechanical test a column reports, if any."""
    named = next((kind for kind, hint in hints.KINDS.items() if column.says(hint)), None)
    stress = column.unit in (*STRESSES, "GPa")
    if column.says(hints.RATIO) or (column.unit and not stress):
        return None
    if stress or column.says(hints.STRENGTH) or named == "modulus":
        return named or "compressive"
    return None


def _bins_of(column: Column, target: Column) -> bool:
    """Whether its few values cut the target's range into pieces that touch, as pass and fail do.

    Mixes that were designed to be weak or strong overlap, or else leave a gap.
    """
    # Two values of a strong honest input could do so by chance.
    if not (2 if column.says(hints.VERDICT) else 4) <= column.distinct <= 12:
        return False
    bins = pd.Series(target.values).groupby(column.values).agg(["min", "max", "size"])
    bins = bins.sort_values("min")
    gaps = bins["min"].to_numpy()[1:] - bins["max"].to_numpy()[:-1]
    touching = (gaps >= 0) & (gaps < 0.05 * np.ptp(target.values))
    return bool(touching.all() and (bins["size"] >= 5).sum() >= 2)


def _is_named(column: Column) -> bool:
    """A unit of stress is not enough: a confining pressure has one too. '7 days (MPa)' is."""
    named = any(column.says(hint) for hint in (hints.STRENGTH, *hints.KINDS.values()))
    return named or not _stem(column)


def _stem(column: Column) -> str:
    return " ".join(hints.QUALIFIER.sub("", column.words).split())


def _agreement(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Spearman's correlation, and the scatter of log(y / x) as a share of that of log y."""
    both = ~np.isnan(x) & ~np.isnan(y)
    x, y = x[both], y[both]
    if min(len(pd.unique(x)), len(pd.unique(y))) < _FEWEST_PAIRS:
        return 0.0, np.inf
    rank = float(np.corrcoef(pd.Series(x).rank(), pd.Series(y).rank())[0, 1])
    positive = (x > 0) & (y > 0)
    if positive.sum() < _FEWEST_PAIRS or not (spread := _mad(np.log(y[positive]))):
        return rank, np.inf
    return rank, _mad(np.log(y[positive] / x[positive])) / spread


def _mad(values: np.ndarray) -> float:
    return float(np.median(np.abs(values - np.median(values))))
