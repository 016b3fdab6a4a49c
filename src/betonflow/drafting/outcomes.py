"""Which columns are known only after the test, and would give the target away as inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from betonflow.drafting.columns import Column, paired, rank_correlation
from betonflow.drafting.readings import Evidence, Reading, Topic, Use, header_says, values_show
from betonflow.drafting.relations import Relations, power_law
from betonflow.reading.quantities import TEST_KINDS
from betonflow.reading.results import ResultHeader, parse_result_header
from betonflow.reading.text import listed
from betonflow.reading.units import FORCES, LENGTHS, STRESSES
from betonflow.reading.vocabulary import Vocabulary

# Headers with one of these describe the mix, the specimen or its treatment.
_SET_BEFOREHAND = (
    *("property", "analysis", "reinforcement", "material", "applied", "temperature", "curing"),
    *("process", "exposure", "coded", "share", "recycled", "age", "curing_time", "specified"),
    *("water_binder_ratio", "binder", "cube", "cylinder"),
)
# These are measured on the concrete, but without the test that the target comes from.
READ_ON_SPECIMEN = ("nondestructive", "density", "fresh")

# The thresholds in this file were chosen on some forty published tables, so that no honest input of
# theirs is left out without a question.


@dataclass(frozen=True)
class Context:
    """What the table is about. `earliest_days` is the age of its youngest test, if that is known.

    `results_start` is the position from which on the table holds results. It is None if the target
    comes before most of the other columns, so that their order says nothing.
    """

    target: Column
    vocabulary: Vocabulary
    is_structural: bool
    has_ingredients: bool
    results_start: int | None
    earliest_days: float | None

    @cached_property
    def target_header(self) -> ResultHeader:
        return parse_result_header(self.target.header, self.vocabulary)

    @property
    def target_test(self) -> str | None:
        """A target that names only an age, such as '28 d', is a compressive strength."""
        own = self.target_header
        return self.target.test or ("compressive" if own.days and not own.rest else None)

    @property
    def target_is_fresh(self) -> bool:
        return self.target.says("fresh") and not self.target.test

    def is_among_results(self, column: Column) -> bool:
        return self.results_start is not None and column.position > self.results_start

    def is_among_inputs(self, column: Column) -> bool:
        return self.results_start is not None and column.position < self.results_start

    def is_set_beforehand(self, column: Column) -> bool:
        """Return whether the header names something that is chosen or known before any test."""
        if column.says("outcome", "prediction") and not column.says("temperature"):
            return column.is_of_a_material and not self.is_among_results(column)
        if column.is_of_a_material or column.says(*_SET_BEFOREHAND) or column.unit.startswith("°"):
            return True
        in_mm = column.unit in LENGTHS
        if column.says("geometry"):
            return in_mm or self.is_structural or column.meaning.spells_out("geometry")
        return in_mm and not self.is_among_results(column)

    def differs_by_test(self, column: Column) -> bool:
        """Return whether it has about as many values as the target, as a measurement would."""
        x, y = paired(column, self.target)
        return column.is_number and len(pd.unique(x)) >= max(5, 0.4 * len(pd.unique(y)))


def read_outcome(column: Column, context: Context) -> Reading | None:
    """Return a reading if the column is or may be a result, and None if nothing suggests that."""
    rank = rank_correlation(column, context.target) if column.is_number else 0.0
    by_header = _result_by_header(column, context)
    if copy := _copies_target(column, context, rank):
        if not by_header and context.is_set_beforehand(column) and not column.says("specified"):
            return Reading(Use.INPUT, copy, Topic.KNOWN_BEFORE)
        return Reading(Use.LEFT_OUT, by_header + copy, Topic.KNOWN_BEFORE)
    if by_header:
        if _holds_material_property(column, context, rank):
            evidence = values_show("by its values, a property of a material")
            return Reading(Use.INPUT, evidence, Topic.KNOWN_BEFORE)
        # In front of the results, a crack's width or a slip may as well have been imposed.
        may_be_imposed = column.says("outcome") and context.is_among_inputs(column)
        measured = abs(rank) > 0.5 or (context.differs_by_test(column) and not may_be_imposed)
        by_values = values_show("it differs from test to test", measured)
        by_values = by_values or values_show(
            "it stands among the results", context.is_among_results(column)
        )
        return Reading(Use.LEFT_OUT, by_header + by_values, Topic.KNOWN_BEFORE)
    return _possible_result(column, context, rank)


def read_on_broken_specimen(column: Column, batch: Column) -> Reading | None:
    """A cube's weight differs within its batch, and is known only on the day that it is crushed."""
    varies = (pd.Series(column.values).groupby(batch.values).nunique() > 1).mean() > 0.5
    if not (column.says("density") and varies):
        return None
    evidence = header_says("weighed at the test") + values_show("it differs within a batch")
    return Reading(Use.LEFT_OUT, evidence, Topic.KNOWN_BEFORE)


def computed_from_target(columns: Sequence[Column], context: Context) -> dict[Column, Reading]:
    """Find the columns that a formula ties to the target, such as a load that gives a strength."""
    target, numbers = context.target, [column for column in columns if column.is_number]
    suspects = [
        c
        for c in numbers
        if c.distinct >= 10 and not c.ingredients and not _is_plainly_input(c, context)
    ]
    if not suspects:
        return {}
    search, formulas = Relations([target, *numbers]), {}
    for column in reversed(suspects):
        others = [target, *(other for other in numbers if other not in formulas)]
        relation = search.explain(column, others, target)
        if relation and target in relation.members:
            formulas[column] = str(relation)
    while factors := power_law(target, [column for column in numbers if column not in formulas]):
        if not (involved := [column for column in factors if column in suspects]):
            break
        closest = max(involved, key=lambda column: abs(rank_correlation(column, target)))
        formulas[closest] = (
            f"a formula gives {target.name} from {listed([c.name for c in factors])}"
        )
    return {
        column: Reading(
            Use.LEFT_OUT, values_show(f"gives the target away: {formula}"), Topic.KNOWN_BEFORE
        )
        for column, formula in formulas.items()
    }


def is_given_strength(column: Column, context: Context) -> bool:
    """Return whether the header names a strength, or the like, that is known before the test."""
    target = context.target
    if column.says("specified") or (column.says("before") and target.says("after", "exposure")):
        return True
    return column.is_of_a_material and (not target.is_of_a_material or column.test != target.test)


def _is_plainly_input(column: Column, context: Context) -> bool:
    """A ratio may have the target in it, whatever else its header says."""
    return context.is_set_beforehand(column) and not (column.says("ratio") and column.test)


def _result_by_header(column: Column, context: Context) -> tuple[Evidence, ...]:
    is_input = context.is_set_beforehand(column)
    if column.says("outcome") and not is_input:
        return header_says("known only after the test")
    if column.says("prediction") and not is_input and column.is_number:
        return header_says("a prediction, not a measurement")
    if column.says("co2", "price") and not column.says("curing", "exposure", "temperature"):
        return header_says("computed from the mix", not context.is_structural)
    if not column.is_number or is_given_strength(column, context):
        return ()
    if column.says("durability") and not column.says("amount"):
        return header_says("the result of another test")
    if column.meaning.only("load") and not context.is_structural:
        return header_says("known only after the test")

    own, target_test = parse_result_header(column.header, context.vocabulary), context.target_test
    is_later = own.days is not None and own.days > (context.earliest_days or np.inf)
    is_hardened = column.test or column.says("nondestructive", "hardened")
    if is_later or (is_hardened and context.target_is_fresh):
        return header_says("measured later than the target")
    is_bare = not own.rest and (own.days is not None or (own.numbers and (own.kind or own.shape)))
    if is_bare and not column.test and column.unit in ("", *STRESSES):
        return header_says("another result of the same test")
    if column.test and column.test == target_test:
        return header_says("another result of the same test")
    # The concrete's own strengths describe a member. For a mix, they are further results.
    describes_member = context.is_structural or target_test == "bond"
    if column.test and not describes_member and not _predicts_target(column, context):
        return header_says("the result of another test")
    return ()


def _predicts_target(column: Column, context: Context) -> bool:
    """The compressive strength is commonly used to predict the results of rarer tests."""
    target = context.target
    is_rarer = context.target_test in TEST_KINDS or target.says("durability", "hardened", "outcome")
    is_rarer |= not context.has_ingredients and context.target_test is None
    return column.test == "compressive" and is_rarer and not context.is_among_results(column)


def _possible_result(column: Column, context: Context, rank: float) -> Reading | None:
    """Read a column whose header does not call it a result, but which may be one all the same."""
    among_results, differs = context.is_among_results(column), context.differs_by_test(column)
    is_force = column.unit in FORCES
    if among_results and column.levels and column.says("strength"):
        return Reading(Use.LEFT_OUT, header_says("a remark on the result"), Topic.KNOWN_BEFORE)
    is_reading = any(map(column.meaning.spells_out, READ_ON_SPECIMEN)) or (
        column.says(*READ_ON_SPECIMEN) and not context.is_structural
    )
    if context.is_set_beforehand(column) or is_reading or is_given_strength(column, context):
        if among_results and differs:
            return Reading(Use.INPUT, values_show("it may be a result"), Topic.KNOWN_BEFORE)
        return None
    is_failure_load = is_force and (rank > 0.8 or not context.is_structural)
    if differs and (among_results or is_failure_load):
        evidence = values_show("it differs from test to test, as a result does")
        return Reading(Use.LEFT_OUT, evidence, Topic.KNOWN_BEFORE)
    if column.test and not context.has_ingredients:
        return None
    if among_results or is_force or column.test or column.says("hardened", "load"):
        return Reading(Use.INPUT, values_show("it may be a result"), Topic.KNOWN_BEFORE)
    if (
        context.is_structural
        and not column.meaning.found
        and column.distinct > 0.7 * len(column.values)
    ):
        return Reading(Use.INPUT, values_show("it differs from test to test"), Topic.KNOWN_BEFORE)
    if abs(rank) >= 0.7 or (differs and abs(rank) >= 0.5):
        evidence = values_show("it alone predicts much of the target")
        return Reading(Use.INPUT, evidence, Topic.KNOWN_BEFORE)
    return None


def _copies_target(column: Column, context: Context, rank: float) -> tuple[Evidence, ...]:
    if not column.is_of_a_material and _bins_target(column, context.target):
        return values_show("gives the target away: it sorts the target into classes")
    x, y = paired(column, context.target)
    if not column.is_number or min(len(pd.unique(x)), len(pd.unique(y))) < 10:
        return ()
    # Pulse velocity and the like can follow the target closely in one laboratory, and be honest.
    may_be_close = column.says(*READ_ON_SPECIMEN) or is_given_strength(column, context)
    may_be_close |= bool(column.test) and column.test != context.target_test
    most_rank, least_scatter = (0.9995, 0.02) if may_be_close else (0.998, 0.25)
    is_copy = abs(rank) > most_rank or (rank >= 0.97 and _relative_scatter(x, y) <= least_scatter)
    return values_show("gives the target away: it is another reading or form of it", is_copy)


def _holds_material_property(column: Column, context: Context, rank: float) -> bool:
    """Fibres and bars are far stronger than concrete, and many mixes share a few kinds."""
    if not column.test or parse_result_header(column.header, context.vocabulary).days:
        return False
    if column.test == "modulus":
        too_high = column.unit == "GPa" and column.filled.max() > 70
    else:
        too_high = column.typical > {"GPa": 0, "MPa": 300}.get(column.unit, np.inf)
    _, y = paired(column, context.target)
    is_shared = column.distinct <= min(30, 0.15 * len(pd.unique(y))) and abs(rank) < 0.5
    return bool(too_high or is_shared)


def _bins_target(column: Column, target: Column) -> bool:
    """Return whether its few values cut the target's range into pieces, as pass and fail do.

    Mixes that were designed to be weak or strong overlap instead, or else leave a gap.
    """
    # Two values of a strong, honest input could do so by chance.
    if not (2 if column.says("verdict", "strength") else 4) <= column.distinct <= 12:
        return False
    bins = pd.Series(target.values).groupby(column.values).agg(["min", "max", "size"])
    bins = bins.sort_values("min")
    gaps = bins["min"].to_numpy()[1:] - bins["max"].to_numpy()[:-1]
    touching = (gaps >= 0) & (gaps < 0.05 * np.ptp(target.filled))
    return bool(touching.all() and (bins["size"] >= 5).sum() >= 2)


def _relative_scatter(x: np.ndarray, y: np.ndarray) -> float:
    """Return the median absolute deviation of log(y / x), as a share of that of log y."""
    positive = (x > 0) & (y > 0)
    if positive.sum() < 10:
        return np.inf
    of_ratio, of_target = (
        np.median(np.abs(logs - np.median(logs)))
        for logs in (np.log(y[positive] / x[positive]), np.log(y[positive]))
    )
    return float(of_ratio / of_target) if of_target else np.inf
