"""Matching the headers of a table to the columns of a study."""

import re
from collections.abc import Sequence
from functools import lru_cache

from betonflow.config.study import Variable, fold_text, is_symbol
from betonflow.reading.text import key_of
from betonflow.reading.units import split_header, unit_of

_NUMBERED = re.compile(r"(.+) \[([1-9])\]")


def matches(variable: Variable, headers: Sequence[str]) -> list[int]:
    """Return the positions of the headers that name `variable`.

    These comparisons are tried in turn, and the first that finds a header decides: the column's
    name or an alias; the same, ignoring separators (`fly_ash`); the label; and the name with or
    without a unit, as long as the units do not conflict. Letter case matters only where a table has
    two symbols such as D and d. "FA [2]" means the second column headed "FA".
    """
    found = _matches_in_any_case(variable, headers)
    is_one_name = len({fold_text(headers[j]) for j in found}) == 1
    # Among longer names, such as 'Water' and 'WATER', letter case tells nothing.
    by_case = len(found) > 1 and is_one_name and is_symbol(variable.column)
    return [j for j in found if by_case and headers[j] == variable.column] or found


def _matches_in_any_case(variable: Variable, headers: Sequence[str]) -> list[int]:
    names, unit = (variable.column, *variable.aliases), expected_unit(variable)
    exact, loose, stems = _indexes(tuple(headers))
    nth = _NUMBERED.fullmatch(variable.column)
    for index, spellings in (
        (exact, map(fold_text, names)),
        (loose, map(_loose, names)),
        (loose, [] if nth else [_loose(variable.name)]),
    ):
        if found := sorted({j for name in spellings if name for j in index.get(name, ())}):
            return found
    if nth:
        return _matches_in_any_case(Variable(column=nth[1]), headers)[int(nth[2]) - 1 :][:1]
    wanted = {_loose(split_header(name)[0]) for name in (*names, variable.name)} - {""}
    found = sorted(j for stem in wanted for j in stems.get(stem, ()))
    return [j for j in found if not unit or split_header(headers[j])[1] in ("", unit)]


def number_duplicate_headers(headers: Sequence[str]) -> list[str]:
    """Return the headers with duplicates numbered ("FA [1]", "FA [2]"), as `matches` expects."""
    in_any_case, names = _indexes(tuple(headers))[0], []
    for j, header in enumerate(headers):
        same = in_any_case[fold_text(header)]
        is_unique = len(same) == 1 or (is_symbol(header) and headers.count(header) == 1)
        names.append(header if is_unique or not header else f"{header} [{same.index(j) + 1}]")
    return names


@lru_cache(maxsize=8)
def _indexes(headers: tuple[str, ...]) -> list[dict[str, list[int]]]:
    """Index the headers' positions by exact name, by loose name, and by loose name without unit."""
    indexes: list[dict[str, list[int]]] = [{}, {}, {}]
    for j, header in enumerate(headers):
        forms = fold_text(header), _loose(header), _loose(split_header(header)[0])
        for index, form in zip(indexes, forms, strict=True):
            index.setdefault(form, []).append(j)
    return indexes


def expected_unit(variable: Variable) -> str:
    """Return the variable's unit: the one that the study gives, or else that in its header."""
    return unit_of(variable.unit) or variable.unit or split_header(variable.column)[1]


@lru_cache(maxsize=4096)
def _loose(header: str) -> str:
    """Normalise a header for loose comparison: drop separators, and unify brackets and primes."""
    return re.sub(r"[\s_^-]", "", key_of(header).translate(str.maketrans("[]’′", "()''")))
