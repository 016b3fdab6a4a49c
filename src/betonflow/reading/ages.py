"""Finding the age in headers such as '7 d', 'fc28' or '28-day strength'."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from betonflow.reading.units import IN_DAYS, split_header, unit_of

TESTING_DAYS = (1, 2, 3, 4, 5, 7, 14, 21, 28, 42, 56, 60, 90, 91, 112, 120, 180, 270, 360, 365)
_TIME = r"(?:days?|d|tage?n?|jours?|j|d[ií]as?|сут\w*|天|日|h(?:ours?|rs?)?|weeks?|months?|years?)"
_WITH_UNIT = re.compile(
    rf"(?<![\d.])(\d+(?:\.\d+)?)(?:st|nd|rd|th)?[-_ ]*({_TIME})(?![a-z])"
    r"|(?<![a-z])(?:day|tag|d)[-_ ]?(\d+)(?!\d)"
)
_BARE_NUMBER = re.compile(r"(?<![\d.])\d+(?![\d.])")
_LINKING_WORDS = {"at", "after", "of", "in", "on", "age", "nach", "a", "à"}


class HeaderAge(NamedTuple):
    """The age that a header contains, and the rest of the header.

    `name` is the header without the age, for display. `stem` is the same text normalised for
    comparison. `stated` is true if the number had a unit of time, and false if it was only
    recognised as a usual testing age.
    """

    days: float
    stem: str
    name: str
    stated: bool


def age_in(header: str) -> HeaderAge | None:
    """Return the age that a header contains, or None if it has none."""
    name = unicodedata.normalize("NFKC", header)
    # Drop the header's unit, unless it is a unit of time: in 'fc_28_d' that is part of the age.
    name = name if split_header(name)[1] in IN_DAYS else split_header(name)[0]
    if found := _WITH_UNIT.search(name.lower()):
        days = float(found[1] or found[3]) * IN_DAYS.get(unit_of(found[2] or "d"), 1)
    elif usual := [
        number for number in _BARE_NUMBER.finditer(name) if int(number[0]) in TESTING_DAYS
    ]:
        found, days = usual[-1], float(usual[-1][0])
    else:
        return None
    rest = re.split(r"[\s_,;:@()\[\]-]+", f"{name[: found.start()]} {name[found.end() :]}")
    shown = " ".join(word for word in rest if word and word.lower() not in _LINKING_WORDS)
    return HeaderAge(days, re.sub(r"\W", "", shown.casefold()), shown, found.re is _WITH_UNIT)


def same_at_other_ages(headers: Sequence[str], position: int) -> dict[int, float]:
    """Find the columns whose headers differ from `headers[position]` only in the age.

    Return {position: days} in order of age, including the given column. The result is empty unless
    there are at least two ages.
    """
    reference = age_in(headers[position])
    if reference is None:
        return {}
    unit = split_header(headers[position])[1]
    family = {}
    for j, header in enumerate(headers):
        age = age_in(header)
        units_agree = len({unit, split_header(header)[1]} - {""}) < 2
        if age and age.stem == reference.stem and units_agree:
            family[j] = age
    days = {age.days for age in family.values()}
    # Small numbers without a unit, as in 'Strength 1' to 'Strength 7', may number specimens. They
    # are taken as ages only if they include 7 and do not count through both 4 and 5.
    may_be_specimens = all(not age.stated for age in family.values()) and max(days, default=0) < 14
    if len(days) < 2 or (may_be_specimens and (7 not in days or {4, 5} <= days)):
        return {}
    return {j: age.days for j, age in sorted(family.items(), key=lambda item: item[1].days)}
