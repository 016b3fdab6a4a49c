"""The columns that hold one quantity at several ages or for several specimens.

Laboratories write '7 d', 'fc28', '28 d cube 2', '28 d mean', or pairs such as 'Age 1' and
'Strength 1'. Each header is taken apart, and those that name the same quantity are put together.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from betonflow.config.study import SHAPES, Shape
from betonflow.reading.quantities import TEST_KINDS
from betonflow.reading.units import IN_DAYS, split_header, unit_of
from betonflow.reading.vocabulary import Vocabulary

TESTING_DAYS = (1, 2, 3, 4, 5, 7, 14, 21, 28, 42, 56, 60, 90, 91, 112, 120, 180, 270, 360, 365)

_TIME = (
    r"(?:days?|d|tage?n?|jours?|j|d[ií]as?|dni|gün\w*|сут\w*|天|日"
    r"|h(?:ours?|rs?)?|weeks?|months?|years?)"
)
# D10, D50 and D90 are particle sizes.
_STATED_AGE = re.compile(
    rf"(?<![\d.])(\d+(?:\.\d+)?)(?:st|nd|rd|th)?[-_ ]*({_TIME})(?![a-z])"
    r"|(?<![a-z])(?:(?:day|tag)[-_ ]?|d[-_ ]?(?!(?:10|50|90)\b))(\d+)(?!\d)",
    re.I,
)
# Words that do not change which quantity a header names.
_INCIDENTAL = ("strength", "mean", "measured", "cube", "cylinder", "specimen", "age", *TEST_KINDS)
_SYMBOLS_OF_STRENGTH = {"f", "r"}
_SPECIMEN_LETTERS = "abcd"


@dataclass(frozen=True)
class ResultHeader:
    """A header, taken apart.

    `kind` is the mechanical test, and is None for a header such as '28 d' that names none. `rest`
    has any other words. `days` is an age that was written with its unit, and `numbers` are the
    other numbers, which may be an age without a unit or the number of a specimen.
    """

    kind: str | None
    rest: tuple[str, ...]
    unit: str
    shape: Shape | None
    days: float | None
    numbers: tuple[int, ...]
    is_mean: bool

    def names_same_quantity(self, other: "ResultHeader") -> bool:
        """A header that names no test, such as '7 d', is taken for a compressive strength."""
        kinds = {self.kind or "compressive", other.kind or "compressive"}
        return (
            len(kinds) == 1 and self.rest == other.rest and len({self.unit, other.unit} - {""}) < 2
        )


@dataclass(frozen=True)
class Result:
    """The columns of one test in each row.

    `position` is the column of the test's result, unless it is among `specimens`: the result is
    then their mean. The age is `days` for all rows, or stands in `age_column`, or is not given.
    """

    position: int
    specimens: tuple[int, ...] = ()
    days: float | None = None
    age_column: int | None = None

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys((self.position, *self.specimens)))

    @property
    def has_age(self) -> bool:
        return self.days is not None or self.age_column is not None


def parse_result_header(header: str, vocabulary: Vocabulary) -> ResultHeader:
    name, unit = split_header(unicodedata.normalize("NFKC", header))
    if unit in IN_DAYS:
        # The "d" of 'fc_28_d' belongs to the age, and is not the column's unit.
        name, unit = header, ""
    days = None
    if stated := _STATED_AGE.search(name):
        days = float(stated[1] or stated[3]) * IN_DAYS.get(unit_of(stated[2] or "d"), 1)
        name = f"{name[: stated.start()]} {name[stated.end() :]}"
    numbers = [int(digits) for digits in re.findall(r"\d+", name)]
    meaning = vocabulary.read(re.sub(r"[\d#]+|\b[Nn][or]\b", " ", name))
    kind = next((kind for kind in (*TEST_KINDS, "strength") if meaning.says(kind)), None)
    rest = meaning.other_words(*_INCIDENTAL)
    if (
        rest
        and len(rest[-1]) == 1
        and rest[-1] in _SPECIMEN_LETTERS
        and (stated or meaning.words[1:])
    ):
        numbers.append(_SPECIMEN_LETTERS.index(rest.pop()) + 1)
    if set(rest) & _SYMBOLS_OF_STRENGTH and len(rest) == 1 and (stated or numbers):
        kind, rest = kind or "strength", []
    # A large number, such as the 150 of a cube's side, is part of the name.
    sizes = [number for number in numbers if number > 12 and number not in TESTING_DAYS]
    return ResultHeader(
        kind="compressive" if kind == "strength" else kind,
        rest=(*rest, *map(str, sizes)),
        unit=unit,
        shape=next((shape for shape in SHAPES if meaning.says(shape)), None),
        days=days,
        numbers=tuple(number for number in numbers if number not in sizes),
        is_mean=meaning.says("mean"),
    )


def with_bare_ages(parsed: Mapping[int, ResultHeader]) -> dict[int, ResultHeader]:
    """Read each header's first number as its age in days, if together they look like ages.

    'fc3', 'fc7' and 'fc28' are ages, but 'Strength 1' to 'Strength 7' count specimens.
    """
    firsts = {own.numbers[0] for own in parsed.values() if own.days is None and own.numbers}
    are_ages = max(firsts, default=0) >= 7 and firsts <= set(TESTING_DAYS) and not {4, 5} <= firsts
    return {
        j: replace(own, days=float(own.numbers[0]), numbers=own.numbers[1:])
        if are_ages and own.days is None and own.numbers
        else own
        for j, own in parsed.items()
    }


def group_by_age(parsed: Mapping[int, ResultHeader]) -> dict[float | None, dict[int, ResultHeader]]:
    by_age: dict[float | None, dict[int, ResultHeader]] = defaultdict(dict)
    for j, own in parsed.items():
        by_age[own.days][j] = own
    return dict(sorted(by_age.items(), key=lambda pair: pair[0] or 0))


def result_of(parsed: Mapping[int, ResultHeader], headers: Sequence[str]) -> Result | None:
    """Combine columns of one age into a result. Return None if they cannot be told apart."""
    days = next(iter(parsed.values())).days
    if len(parsed) == 1:
        return Result(next(iter(parsed)), days=days)
    repeated = [j for j in parsed if sum(headers[k] == headers[j] for k in parsed) > 1]
    specimens = [
        j for j, own in parsed.items() if (own.numbers or j in repeated) and not own.is_mean
    ]
    means = [j for j in parsed if j not in specimens]
    if len(means) > 1 or not specimens:
        return None
    return Result((means or specimens)[0], tuple(specimens), days)


def numbered_pairs(
    parsed: Mapping[int, ResultHeader], headers: Sequence[str], vocabulary: Vocabulary
) -> list[Result]:
    """Pair 'Strength 1' with 'Age 1', and so on. Return nothing unless there are two pairs."""
    age_columns = {}
    for j, header in enumerate(headers):
        name = split_header(header)[0]
        if (digits := re.findall(r"\d+", name)) and vocabulary.read(name).only(
            "age", "time", "tag", "testing", "specimen"
        ):
            age_columns[int(digits[-1])] = j
    pairs = [
        Result(j, age_column=age_columns[own.numbers[-1]])
        for j, own in parsed.items()
        if own.numbers and own.numbers[-1] in age_columns and j not in age_columns.values()
    ]
    return pairs if len(pairs) > 1 else []
