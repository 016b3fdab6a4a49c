"""Which header is which of a study's columns."""

import re
from collections.abc import Sequence
from functools import lru_cache

from betonflow.config.study import Variable, fold_text
from betonflow.reading.text import key_of
from betonflow.reading.units import split_header, unit_of


def matches(variable: Variable, headers: Sequence[str]) -> list[int]:
    """Positions of the headers that name `variable`, by the strictest comparison that finds any.

    After the header and its aliases come other spacings (`fly_ash`), the label, and the name with
    or without a unit, so long as that is not another unit.
    """
    names = (variable.column, *variable.aliases)
    for form, spellings in ((fold_text, names), (_loose, names), (_loose, (variable.name,))):
        wanted = {form(name) for name in spellings} - {""}
        if found := [j for j, header in enumerate(headers) if form(header) in wanted]:
            return found
    stems = {_loose(split_header(name)[0]) for name in (*names, variable.name)} - {""}
    unit = expected_unit(variable)
    return [
        j
        for j, (stem, its_unit) in enumerate(map(split_header, headers))
        if _loose(stem) in stems and (not unit or its_unit in ("", unit))
    ]


def expected_unit(variable: Variable) -> str:
    return unit_of(variable.unit) or variable.unit or split_header(variable.column)[1]


@lru_cache(maxsize=4096)
def _loose(header: str) -> str:
    return re.sub(r"[\s_^-]", "", key_of(header).translate(str.maketrans("[]’′", "()''")))
