"""Which header is which of a study's columns."""

import re
from collections.abc import Sequence
from functools import lru_cache

from betonflow.config.study import Variable, fold_text
from betonflow.reading.text import key_of
from betonflow.reading.units import split_header, unit_of

_NUMBERED = re.compile(r"(.+) \[([1-9])\]")


def matches(variable: Variable, headers: Sequence[str]) -> list[int]:
    """Positions of the headers that name `variable`, by the strictest comparison that finds any.

    After the header and its aliases come other spacings (`fly_ash`), the label, and the name with
    or without a unit, so long as that is not another unit. "FA [2]" is the second of several "FA".
    """
    names, unit = (variable.column, *variable.aliases), expected_unit(variable)
    exact, loose, stems = _indexes(tuple(headers))
    for index, spellings in (
        (exact, map(fold_text, names)),
        (loose, map(_loose, names)),
        (loose, [_loose(variable.name)] * (not _NUMBERED.fullmatch(variable.column))),
    ):
        if found := sorted({j for name in spellings if name for j in index.get(name, ())}):
            return found
    if nth := _NUMBERED.fullmatch(variable.column):
        return matches(Variable(column=nth[1]), headers)[int(nth[2]) - 1 :][:1]
    wanted = {_loose(split_header(name)[0]) for name in (*names, variable.name)} - {""}
    found = sorted(j for stem in wanted for j in stems.get(stem, ()))
    return [j for j in found if not unit or split_header(headers[j])[1] in ("", unit)]


def told_apart(headers: Sequence[str]) -> list[str]:
    """Names by which `matches` finds each column, also where several have one header."""
    exact = _indexes(tuple(headers))[0]
    return [
        f"{header} [{twins.index(j) + 1}]" if header and twins[1:] else header
        for j, header in enumerate(headers)
        for twins in [exact[fold_text(header)]]
    ]


@lru_cache(maxsize=8)
def _indexes(headers: tuple[str, ...]) -> list[dict[str, list[int]]]:
    indexes: list[dict[str, list[int]]] = [{}, {}, {}]
    for j, header in enumerate(headers):
        forms = fold_text(header), _loose(header), _loose(split_header(header)[0])
        for index, form in zip(indexes, forms, strict=True):
            index.setdefault(form, []).append(j)
    return indexes


def expected_unit(variable: Variable) -> str:
    return unit_of(variable.unit) or variable.unit or split_header(variable.column)[1]


@lru_cache(maxsize=4096)
def _loose(header: str) -> str:
    return re.sub(r"[\s_^-]", "", key_of(header).translate(str.maketrans("[]’′", "()''")))
