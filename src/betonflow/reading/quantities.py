"""Which quantity a header names: an ingredient's amount, the result of a test, or a label."""

from betonflow.mix.materials import PER_VOLUME
from betonflow.mix.roles import INGREDIENTS, Role
from betonflow.reading.units import STRESSES
from betonflow.reading.vocabulary import Meaning

TEST_KINDS = ("bond", "flexural", "tensile", "modulus")

_AMOUNT_UNITS = ("kg", "g", "lb", "oz", "L", "mL", "%", "")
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
