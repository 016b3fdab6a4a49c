"""Tables with a column for each age: '7 d', 'fc28', '28-day strength'."""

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
_BARE = re.compile(r"(?<![\d.])\d+(?![\d.])")
_LINKS = {"at", "after", "of", "in", "on", "age", "nach", "a", "à"}


class Aged(NamedTuple):
    """`stem` is the rest of the header, for comparing, and `name` the same for showing.

    `stated` says that the number had a unit of time, and is not merely a usual age.
    """

    days: float
    stem: str
    name: str
    stated: bool


def age_in(header: str) -> Aged | None:
    name = unicodedata.normalize("NFKC", header)
    # '(28 d)' is no unit, but 'fc_28_d' would be taken to end in one.
    name = name if split_header(name)[1] in IN_DAYS else split_header(name)[0]
    if found := _WITH_UNIT.search(name.lower()):
        days = float(found[1] or found[3]) * IN_DAYS.get(unit_of(found[2] or "d"), 1)
    elif usual := [number for number in _BARE.finditer(name) if int(number[0]) in TESTING_DAYS]:
        found, days = usual[-1], float(usual[-1][0])
    else:
        return None
    rest = re.split(r"[\s_,;:@()\[\]-]+", f"{name[: found.start()]} {name[found.end() :]}")
    shown = " ".join(word for word in rest if word and word.lower() not in _LINKS)
    return Aged(days, re.sub(r"\W", "", shown.casefold()), shown, found.re is _WITH_UNIT)


def same_at_other_ages(headers: Sequence[str], position: int) -> dict[int, float]:
    """The days of each column that differs from this one only in its age, this one included."""
    own, unit = age_in(headers[position]), split_header(headers[position])[1]
    family = {
        j: aged
        for j, header in enumerate(headers)
        if own and (aged := age_in(header)) and aged.stem == own.stem
        if len({unit, split_header(header)[1]} - {""}) < 2
    }
    days = {aged.days for aged in family.values()}
    # 'Strength 1' to 'Strength 7' are specimens; ages have gaps, and reach a week at least.
    counted_up = all(not aged.stated for aged in family.values()) and max(days, default=0) < 14
    if len(days) < 2 or (counted_up and (7 not in days or {4, 5} <= days)):
        return {}
    return {j: aged.days for j, aged in sorted(family.items(), key=lambda item: item[1].days)}
