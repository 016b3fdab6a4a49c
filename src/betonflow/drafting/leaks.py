"""Columns that are not known before the target is: by their values, or by what they measure."""

import numpy as np
import pandas as pd

from betonflow.drafting.columns import Column, Verdict, left_out
from betonflow.reading.ages import age_in
from betonflow.reading.text import quoted
from betonflow.reading.units import STRESSES

_FEWEST_PAIRS, _MOST_PAIRS = 10, 2000
_KINDS = ("bond", "flexural", "tensile", "modulus")


def gives_away(column: Column, target: Column, earliest: float | None = None) -> Verdict | None:
    """Why it would not be known before the test, if so. `earliest` is the youngest test's age."""
    if _is_outcome(column):
        return left_out("known only after the test")
    if not column.of_a_material and _bins_of(column, target):
        return left_out("gives the target away: it sorts the target into classes")
    if column.kind != "number":
        return None
    rank, scatter = _agreement(column.values, target.values)
    given = is_given(column, target)
    alike = _stem(column) == _stem(target)
    in_step, near = (
        (0.9995, 0.02) if given or (_predicts(column, target) and not alike) else (0.998, 0.25)
    )
    if abs(rank) > in_step or (rank >= 0.97 and scatter <= near):
        return left_out("gives the target away: it is another reading of it, or another form")
    if given or not (why := _as_a_result(column, target, rank, earliest)):
        return None
    # Values that follow the target bear the header out.
    doubt = f"{quoted(column.header)} is left out as a result of testing. If it is known "
    doubt += "beforehand, use --keep."
    return left_out(why, doubt * (abs(rank) < 0.3 and not column.says(*_KINDS, "durability")))


def _as_a_result(column: Column, target: Column, rank: float, earliest: float | None) -> str | None:
    mine, its, aged = strength_kind(column), strength_kind(target), age_in(column.header)
    tested = (mine and _is_named(column)) or column.says("durability")
    later = aged and aged.stated and earliest is not None and aged.days > earliest
    if later or (is_fresh(target) and (tested or column.says("hardened"))):
        return "measured later than the target"
    if _predicts(column, target) and _stem(column) != _stem(target):
        return None
    # A load that is applied has a few values, and (N) may also head a count.
    if (column.unit == "kN" and column.distinct >= 10) or (column.unit == "N" and rank > 0.4):
        return "known only after the test"
    bare = (
        aged
        and (aged.stated or aged.days >= 7)
        and len(aged.stem) < 2
        and rank > 0.4
        and column.unit in ("", *STRESSES)
    )
    if bare or _stem(column) == _stem(target) != "" or (tested and mine == its is not None):
        return "gives the target away: it is another result of the same test"
    if tested and (its == "compressive" or column.says("durability")):
        return "the result of another test, which is not known for a mix that nobody has cast"
    return None


def is_given(column: Column, target: Column) -> str | None:
    """Why what looks like a result is known beforehand, if it is."""
    if not (strength_kind(column) or column.says("hardened", "density")):
        return None
    if column.says("specified"):
        return "specified, not measured"
    if column.says("before") and target.says("after", "exposure"):
        return "the state before exposure"
    if column.of_a_material and not target.of_a_material and _stem(column) != _stem(target):
        return "a property of a material"
    # Fibres and bars are far stronger than concrete, and many mixes share the few that there are.
    too_strong = column.typical > {"GPa": 0, "MPa": 300}.get(column.unit, np.inf)
    both = ~np.isnan(column.values + target.values)
    shared = column.distinct <= min(30, 0.15 * len(pd.unique(target.values[both])))
    if strength_kind(column) == "modulus":
        too_strong = column.unit == "GPa" and column.filled.max() > 70
    if strength_kind(column) and (too_strong or (shared and abs(_rank(column, target)) < 0.5)):
        return "by its values, a property of a material" if not age_in(column.header) else None
    return None


def is_fresh(target: Column) -> bool:
    return target.says("fresh") and not strength_kind(target)


def strength_kind(column: Column) -> str | None:
    """Which mechanical test a column reports, if any."""
    named = next((kind for kind in _KINDS if column.says(kind)), None)
    stress = column.unit in (*STRESSES, "GPa")
    if (
        column.kind != "number"
        or (column.says("ratio") and not stress)
        or (column.unit and not stress)
    ):
        return None
    # Sands and cements have moduli too, which are small numbers.
    if named == "modulus" and not stress and column.typical < 10:
        return None
    return named or ("compressive" if stress or column.says("strength") else None)


def _predicts(column: Column, target: Column) -> bool:
    """A reading on the specimen; or compressive strength, for bond, flexure or stiffness."""
    readings = ("hardened", "density", "fresh")
    usual = strength_kind(column) == "compressive" and column.says("strength")
    other = strength_kind(target) in _KINDS
    return (column.says(*readings) and not target.says(*readings)) or (usual and other)


def _is_outcome(column: Column) -> bool:
    words = column.meaning.words
    # 'Cube 2' is the second specimen's result.
    numbered = len(words) == 2 and len(words[1]) == 1 and words[1].isdigit()
    replicate = numbered and column.meaning.only("specimen")
    outcome = column.says("outcome") and not column.of_a_material
    return outcome or replicate or column.meaning.only("load")


def _bins_of(column: Column, target: Column) -> bool:
    """Whether its few values cut the target's range into pieces that touch, as pass and fail do.

    Mixes that were designed to be weak or strong overlap, or else leave a gap.
    """
    # Two values of a strong honest input could do so by chance.
    if not (2 if column.says("verdict", "strength") else 4) <= column.distinct <= 12:
        return False
    bins = pd.Series(target.values).groupby(column.values).agg(["min", "max", "size"])
    bins = bins.sort_values("min")
    gaps = bins["min"].to_numpy()[1:] - bins["max"].to_numpy()[:-1]
    touching = (gaps >= 0) & (gaps < 0.05 * np.ptp(target.filled))
    return bool(touching.all() and (bins["size"] >= 5).sum() >= 2)


def _is_named(column: Column) -> bool:
    """A unit of stress is not enough: a confining pressure has one too. '7 days (MPa)' is."""
    return column.says("strength", *_KINDS) or not _stem(column)


def _stem(column: Column) -> str:
    """The header without what tells one reading of a quantity from another."""
    return " ".join(w for w in column.meaning.without("reading").split() if w not in tuple("abcd"))


def _pairs(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    both = np.flatnonzero(~np.isnan(x + y))
    both = both[np.linspace(0, len(both) - 1, min(len(both), _MOST_PAIRS)).astype(int)]
    return x[both], y[both]


def _rank(column: Column, target: Column) -> float:
    x, y = _pairs(column.values, target.values)
    return _spearman(x, y) if len(x) and np.ptp(x) and np.ptp(y) else 0.0


def _spearman(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.corrcoef(pd.Series(x).rank(), pd.Series(y).rank())[0, 1])


def _agreement(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Spearman's correlation, and the scatter of log(y / x) as a share of that of log y."""
    x, y = _pairs(x, y)
    if min(len(pd.unique(x)), len(pd.unique(y))) < _FEWEST_PAIRS:
        return 0.0, np.inf
    positive = (x > 0) & (y > 0)
    if positive.sum() < _FEWEST_PAIRS or not (spread := _mad(np.log(y[positive]))):
        return _spearman(x, y), np.inf
    return _spearman(x, y), _mad(np.log(y[positive] / x[positive])) / spread


def _mad(values: np.ndarray) -> float:
    return float(np.median(np.abs(values - np.median(values))))
