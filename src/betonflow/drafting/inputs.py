"""Reading the inputs that have no role, and finding those that may need one."""

from collections.abc import Mapping, Sequence

from betonflow.drafting.columns import FEW_LEVELS, Column
from betonflow.drafting.outcomes import READ_ON_SPECIMEN, Context
from betonflow.drafting.readings import Reading, Topic, Use, header_says, values_show
from betonflow.mix.roles import BINDERS

# Text with more levels than this, under a header that is not understood, may name sources or mixes.
_FEW_KINDS = 5


def read_plain_inputs(
    columns: Sequence[Column], readings: Mapping[Column, Reading], context: Context
) -> dict[Column, Reading]:
    """Read the columns that no other step has claimed. `readings` are those of the other steps."""
    unknown = [column for column in columns if _is_unknown_amount(column, context)]
    binder = sum(column.typical for column, reading in readings.items() if reading.role in BINDERS)
    if binder:
        amounts = [column for column in unknown if _could_be_in_mix(column, binder)]
    else:
        # No column has the role of a binder, but several together may be a whole mix.
        named = [c for c in columns if c.is_number and _names_main_ingredient(c)]
        amounts = [*named, *unknown] if len(named + unknown) >= 3 else []
        amounts = [] if context.is_structural else amounts

    found = {}
    for column in columns:
        if column in amounts:
            found[column] = Reading(
                Use.INPUT, values_show("may be an ingredient"), Topic.INGREDIENT
            )
        elif _holds_small_integers(column) and column.says("coded"):
            evidence = header_says("a category") + values_show("it holds codes")
            found[column] = Reading(Use.INPUT, evidence, Topic.CODES, is_category=True)
        elif _looks_like_codes(column, context):
            found[column] = Reading(Use.INPUT, values_show("small whole numbers"), Topic.CODES)
        elif column.distinct > _FEW_KINDS and column.levels and not column.meaning.found:
            found[column] = Reading(Use.INPUT, values_show("it may hold names"), Topic.LABEL)
        else:
            found[column] = Reading(Use.INPUT)
    return found


def _names_main_ingredient(column: Column) -> bool:
    is_property = column.says("property", "analysis", "geometry", "strength", "density")
    return column.says(*BINDERS, "binder", "water") and not is_property


def _is_unknown_amount(column: Column, context: Context) -> bool:
    if not column.is_number or column.distinct < 3 or column.filled.min() < 0:
        return False
    has_other_unit = column.unit.split("/")[0] not in ("", "kg", "g", "lb", "L", "%")
    is_understood = context.is_set_beforehand(column) or column.test
    return not (
        has_other_unit
        or is_understood
        or column.says(*READ_ON_SPECIMEN, "hardened", "ratio", "time")
    )


def _could_be_in_mix(column: Column, binder: float) -> bool:
    """A percentage can be in the mix only if the binder is in per cent too."""
    return column.typical >= 0.01 * binder and ("%" not in column.unit or binder <= 200)


def _holds_small_integers(column: Column) -> bool:
    is_small = column.is_whole and 0 <= column.filled.min() <= column.filled.max() <= 20
    return (
        is_small
        and not column.unit
        and not column.ingredients
        and not column.says("geometry", "temperature")
    )


def _looks_like_codes(column: Column, context: Context) -> bool:
    """Return whether a column that is not understood holds 1, 2, 3 and so on, without a gap."""
    if not _holds_small_integers(column) or not 3 <= column.distinct <= FEW_LEVELS:
        return False
    low, high = column.filled.min(), column.filled.max()
    return low <= 1 and high - low + 1 == column.distinct and not context.is_set_beforehand(column)
