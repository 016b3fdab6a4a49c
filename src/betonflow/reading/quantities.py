"""Which quantity a header names: an ingredient's amount, the result of a test, or a label."""

import numpy as np

from betonflow.mix.materials import PER_VOLUME
from betonflow.mix.roles import INGREDIENTS, Role
from betonflow.reading.units import STRESSES
from betonflow.reading.vocabulary import Meaning

TEST_KINDS = ("bond", "flexural", "tensile", "modulus")

_AMOUNT_UNITS = ("kg", "g", "lb", "oz", "L", "mL", "gal", "%", "")
# With one of these, a header that names an ingredient is about something else than its amount.
_NOT_AN_AMOUNT = (
    *("property", "geometry", "co2", "price", "strength", "modulus", "tensile", "density"),
    *("nondestructive", "hardened", "fresh", "durability", "temperature", "curing"),
    *("age", "curing_time", "time"),
    *("tag", "analysis", "outcome", "ratio", "water_binder_ratio"),
)


def named_ingredients(meaning: Meaning, unit: str) -> tuple[Role, ...]:
    """Return the ingredients that a header could be the amount of. 'FA' gives two."""
    if unit.split(" ")[0].split("/")[0] not in _AMOUNT_UNITS:
        return ()
    if (size := _sieve_size(meaning)) is not None:
        return ("coarse_aggregate" if size > 5 else "fine_aggregate",)
    # In a mix's own unit, "CEM I 42.5 class R" and "Stone size 2" are amounts all the same.
    vetoes = ("co2", "price", "density", "analysis") if unit in PER_VOLUME else _NOT_AN_AMOUNT
    if meaning.says(*vetoes):
        return ()
    named = [role for role in INGREDIENTS if meaning.says(role)]
    # Beside a word, a symbol is a remark: "Rubber FM" is no superplasticiser (Fließmittel).
    named = [role for role in named if meaning.spells_out(role)] or named
    # In "cement kiln dust" or "slag sand", the last word says what the material is.
    specific = [role for role in named if role != "other_ingredient"] or named
    last = max((max(meaning.found[role]) for role in specific), default=None)
    return tuple(role for role in specific if max(meaning.found[role]) == last)


def _sieve_size(meaning: Meaning) -> float | None:
    """Return the largest size in mm that a header such as '4/16 mm' or '#57' stands for."""
    *numbers, last = meaning.words or ("",)
    if numbers == ["#"] and last in ("4", "5", "6", "7", "8", "56", "57", "67", "78", "89", "467"):
        # ASTM C33 numbers its coarse aggregates.
        return np.inf
    is_size = last == "mm" and numbers and all(map(str.isdecimal, numbers))
    # The last number may be the decimals of the one before it, as in '4.75 mm'.
    return (
        float(numbers[-2] if numbers[-1] in ("36", "75") and numbers[1:] else numbers[-1])
        if is_size
        else None
    )


def named_test(meaning: Meaning, unit: str) -> str | None:
    """Return the mechanical test that a header names: "compressive", or one of `TEST_KINDS`."""
    is_stress = unit in (*STRESSES, "GPa")
    if not is_stress and (unit or meaning.says("ratio")):
        return None
    if kind := next((kind for kind in TEST_KINDS if meaning.says(kind)), None):
        return kind
    return "compressive" if meaning.says("strength") else None


def names_label(meaning: Meaning, concept: str) -> bool:
    """Return whether a header names a source, mix, batch or specimen, as in "Mix code"."""
    return meaning.only(concept, "tag", "year", "casting")


def names_casting_date(meaning: Meaning) -> bool:
    return meaning.only("casting", "date") or (meaning.says("casting") and meaning.says("date"))


def names_testing_date(meaning: Meaning) -> bool:
    return meaning.only("testing", "date") or (meaning.says("testing") and meaning.says("date"))
