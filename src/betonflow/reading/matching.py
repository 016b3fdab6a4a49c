"""Finding a model's columns in a table that somebody else has laid out.

A column is taken if the user names it, if it has the study's header, or if its header can mean
nothing else. In any other case the user is asked, through `ColumnQuestion`. The best of several
poor matches is never taken.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from betonflow.config.study import Input, Variable
from betonflow.errors import ColumnQuestion, UserError
from betonflow.mix.materials import PER_VOLUME
from betonflow.mix.roles import INGREDIENTS
from betonflow.reading.dates import days_between, holds_dates, looks_like_date, with_day_count
from betonflow.reading.headers import expected_unit, matches, number_duplicate_headers
from betonflow.reading.inputs import check_unit, read_inputs
from betonflow.reading.numbers import scan_numbers
from betonflow.reading.quantities import (
    named_ingredients,
    names_casting_date,
    names_testing_date,
)
from betonflow.reading.table import Table
from betonflow.reading.text import key_of, listed, quoted, text_of
from betonflow.reading.units import split_header
from betonflow.reading.vocabulary import Meaning, bundled_vocabulary

# The labels that `--column` can name, beside a model's inputs and target.
LABELS = ("source", "mix", "batch", "date", "specimen")
_MOST_NAMED = 60
# The parts of a name such as "CEM II/A-LL 42.5 R".
_DESIGNATION = re.compile("[iv]+|ll|[a-z]")


class ColumnFinder:
    """Finds columns in one table, and remembers what each is used for.

    `chosen` maps a name to the headers that the user gave for it; an empty header means that the
    table has no such column. `table` gains a column when one is computed from others.
    """

    def __init__(self, table: Table, chosen: Mapping[str, Sequence[str]] | None = None) -> None:
        self.table, self._chosen = table, dict(chosen or {})
        self.uses: dict[int, str] = {}
        self._amounts: list[int] = []
        self._reserved = {
            self._position(header)
            for headers in self._chosen.values()
            for header in headers
            if header
        }

    def check_names(self, variables: Sequence[Variable], labels: Sequence[str] = LABELS) -> None:
        """Refuse a choice of the user's that is for none of these variables and labels."""
        for name in self._chosen:
            if key_of(name) not in labels and not any(_is_called(v, name) for v in variables):
                known = listed([*(quoted(v.column) for v in variables), *labels], 40)
                raise UserError(f"--column: {quoted(name)} is not one of {known}.")

    def chosen(self, variable: Variable) -> list[int] | None:
        """Return the columns that the user gave for a variable, or None if she did not say."""
        given = [headers for name, headers in self._chosen.items() if _is_called(variable, name)]
        if not given:
            return None
        return [self._position(header) for headers in given for header in headers if header]

    def named(self, variable: Variable) -> list[int]:
        """Return the columns that the user gave for a variable, or else those with its header."""
        chosen = self.chosen(variable)
        if chosen is not None:
            return chosen
        return [j for j in matches(variable, self.table.headers) if j not in self._reserved]

    def use(self, position: int, purpose: str) -> int:
        self.uses.setdefault(position, purpose)
        for part in self.table.made_from.get(position, ()):
            self.uses.setdefault(part, purpose)
        return position

    def free(self) -> list[int]:
        """Return the columns that have a header and no use yet."""
        taken = {*self.uses, *self._reserved}
        return [j for j, header in enumerate(self.table.headers) if header and j not in taken]

    def meaning(self, position: int) -> Meaning:
        return bundled_vocabulary().read(split_header(self.table.headers[position])[0])

    def holds_dates(self, position: int, named: Callable[[Meaning], bool]) -> bool:
        """Return whether a column's header is as `named` wants, and its cells are dates."""
        meaning, cells = self.meaning(position), self.table.cells[:, position]
        # A ticket such as 45000 looks like a spreadsheet's serial date, so its header must say so.
        is_dated = meaning.says("date") or any(map(looks_like_date, cells[:100]))
        return named(meaning) and is_dated and holds_dates(cells)

    def inputs(self, inputs: Sequence[Input], optional: Collection[str] = ()) -> list[int | None]:
        """Return each input's column; None if it is absent and has a default or is `optional`."""
        found = {item.column: self.named(item) for item in inputs}
        for item in inputs:
            for position in found[item.column]:
                if position in self.uses:
                    header = quoted(self.table.headers[position])
                    raise UserError(
                        f"{self.table.origin}: the column {header} is asked for in two ways."
                    )
                self._check_unit(position, item)
                self.use(position, item.name)
        unmatched = [
            item for item in inputs if not found[item.column] and self.chosen(item) is None
        ]
        for item in unmatched:
            alone = sum(other.role == item.role for other in inputs) == 1
            found[item.column] = self._by_meaning(item, is_only_one=alone)
        absent = [item for item in inputs if not found[item.column] and item.column not in optional]
        if missing := [item for item in absent if item.default is None]:
            raise self.missing(missing)
        self._amounts += [
            j for item in inputs if item.role in INGREDIENTS for j in found[item.column]
        ]
        return [self._one_column(item, found[item.column]) for item in inputs]

    def label(
        self, name: str, header: str | None, fits: Callable[[int], bool] | None = None
    ) -> int | None:
        """Return the column of one of `LABELS`, or None.

        `header` is the study's name for it. Failing that, `fits` says which columns could be it.
        """
        found = [j for j, use in self.uses.items() if use == name] or self.chosen(
            Variable(column=name)
        )
        if found is None:
            found = matches(Variable(column=header), self.table.headers) if header else []
            found = found or [j for j in self.free() if fits and fits(j)]
        if len(found) > 1:
            raise self.ambiguous(name, found)
        return self.use(found[0], name) if found else None

    def has_any(self, inputs: Sequence[Input]) -> bool:
        """Return whether the table has a column that is, or could be, one of these inputs."""
        return any(self.named(item) or (item.role and self._candidates(item)[1]) for item in inputs)

    def missing(self, variables: Sequence[Variable]) -> ColumnQuestion:
        problem = self.table.missing_columns(variables, taken=set(self.uses))
        return ColumnQuestion(problem, variables[0].column, self._headers(self.free()))

    def ambiguous(
        self, name: str, positions: Sequence[int], *, are_amounts: bool = False
    ) -> ColumnQuestion:
        headers = self._headers(positions)
        subject = listed([quoted(header) for header in headers], 10)
        verb = "could each be" if len(headers) > 1 else "may or may not be"
        return ColumnQuestion(
            f"{self.table.origin}: {subject} {verb} {quoted(name)}.",
            name,
            headers,
            may_be_several=are_amounts and len(headers) > 1,
        )

    def unknown_ingredients(self) -> dict[str, np.ndarray]:
        """Return the unused columns that are amounts of something, and the rows that have any."""
        found, first, last = {}, min(self._amounts, default=0), max(self._amounts, default=-2)
        for j in self.free():
            meaning, unit = self.meaning(j), self.table.unit(j)
            # An amount under a trade name shows itself by its unit, or by its place among the
            # others.
            is_unknown = not meaning.found and (
                unit in PER_VOLUME or (not unit and first < j <= last + 1)
            )
            is_amount = named_ingredients(meaning, unit) or is_unknown
            if is_amount and not meaning.says("total", "share") and "%" not in unit:
                present = scan_numbers(self.table, j).values > 0
                if present.any():
                    found[self.table.headers[j]] = present
        return found

    def remarks(self) -> list[str]:
        """Say which columns were used, as what, and which were not."""
        headers = self.table.headers
        by_purpose: dict[str, list[str]] = {}
        for j, purpose in sorted(self.uses.items()):
            if j not in self.table.made_from:
                by_purpose.setdefault(purpose, []).append(headers[j])
        used = []
        for purpose, own in by_purpose.items():
            is_plain = len(matches(Variable(column=purpose), own)) == len(own)
            names = listed([quoted(header) for header in own], 12)
            used.append(names if is_plain else f"{names} as {text_of(purpose)}")
        remarks = [f"Used: {'; '.join(used[:_MOST_NAMED])}{'; …' * (len(used) > _MOST_NAMED)}."]
        if unused := [quoted(h) for j, h in enumerate(headers) if h and j not in self.uses]:
            remarks.append(f"Not used: {listed(unused, _MOST_NAMED)}.")
        if unknown := [quoted(header) for header in self.unknown_ingredients()]:
            remarks.append(
                f"The model cannot know the effect of {listed(unknown)}, which it was not trained "
                "with. Mixes that contain it may be far from their predictions."
            )
        return remarks

    def _check_unit(self, position: int, item: Input) -> None:
        """Refuse a header that gives another unit. A litre of water is a kilogram."""
        stated, wanted = split_header(self.table.headers[position])[1], expected_unit(item)
        if (
            not matches(item, [self.table.headers[position]])
            and stated.replace("L/", "kg/") != wanted
        ):
            check_unit(self.table, position, Variable(column=item.column, unit=wanted))

    def _by_meaning(self, item: Input, *, is_only_one: bool) -> list[int]:
        """Find an input by its role. `is_only_one` says that no other input has that role."""
        if item.role is None:
            return []
        sure, possible = self._candidates(item)
        if item.role == "age" and len(possible) == 1:
            self._check_unit(possible[0], item)
        if item.role == "age" and not possible:
            return self._age_from_dates(item)
        if possible and not (is_only_one and sure == possible and len(sure) == 1):
            raise self.ambiguous(item.column, possible, are_amounts=item.role in INGREDIENTS)
        return [self.use(j, item.name) for j in sure]

    def _candidates(self, item: Input) -> tuple[list[int], list[int]]:
        """Return the free columns that can only be this input, and all that could be it."""
        sure, possible = [], []
        for j in self.free():
            meaning, unit = self.meaning(j), self.table.unit(j)
            same_unit = unit.replace("L/", "kg/") in ("", expected_unit(item).replace("L/", "kg/"))
            same_unit |= not expected_unit(item) and unit in (*PER_VOLUME, "days")
            if item.role == "age":
                certain = meaning.only("age", "testing", "measured", "specimen", "curing", "time")
                certain |= meaning.only("curing_time")
                could_be = certain or (meaning.only("time") and len(meaning.words) == 1)
            elif item.role == "water_binder_ratio":
                could_be = certain = meaning.says("water_binder_ratio")
            else:
                roles = named_ingredients(meaning, unit)
                could_be = item.role in roles and same_unit and not meaning.says("share")
                is_specific = item.role not in ("other_ingredient", "other_binder")
                certain = len(roles) == 1 and is_specific and meaning.spells_out(str(item.role))
                # Any further word, as in "Sand moisture" or "Wash water", may change the meaning.
                further = meaning.other_words(str(item.role), "amount", "effective", "aggregate")
                certain &= all(map(_DESIGNATION.fullmatch, further))
                certain &= not meaning.says("recycled")
            if could_be:
                possible.append(j)
                if certain and same_unit:
                    sure.append(j)
        return sure, possible

    def _age_from_dates(self, item: Input) -> list[int]:
        ends = [
            [j for j in range(len(self.table.headers)) if self.holds_dates(j, names)]
            for names in (names_casting_date, names_testing_date)
        ]
        if not all(ends) or expected_unit(item) not in ("", "days"):
            return []
        if list(map(len, ends)) != [1, 1]:
            raise UserError(
                f"{self.table.origin} has several dates of casting or testing, so the age is not "
                f"clear. Add a column {quoted(item.column)}."
            )
        columns = [ends[0][0], ends[1][0]]
        header = days_between(*(self.table.headers[j] for j in columns)).column
        self.table = with_day_count(self.table, header, columns)
        return [self.use(len(self.table.headers) - 1, item.name)]

    def _one_column(self, item: Input, positions: list[int]) -> int | None:
        """Return the input's column. Amounts that the user gave several columns for are added."""
        if len(positions) < 2:
            return next(iter(positions), None)
        if self.chosen(item) is None or item.role not in INGREDIENTS:
            raise self.ambiguous(item.column, positions)
        # Without its role, a blank part is zero even in a mix that it would leave without binder.
        part = item.model_copy(update={"role": None, "blank": "zero", "default": None})
        amounts = read_inputs(self.table, [part] * len(positions), positions, are_tests=False)[0]
        header = " + ".join(split_header(self.table.headers[j])[0] for j in positions)
        total = ["?" if np.isnan(value) else value for value in amounts.sum(axis=1).round(9)]
        self.table = self.table.with_column(header, "", total, made_from=positions)
        return self.use(len(self.table.headers) - 1, item.name)

    @cached_property
    def _distinct_headers(self) -> list[str]:
        return number_duplicate_headers(self.table.headers)

    def _headers(self, positions: Collection[int]) -> list[str]:
        return [self._distinct_headers[j] for j in positions]

    def _position(self, header: str) -> int:
        return self.table.locate([Variable(column=header)])[0]


def _is_called(variable: Variable, name: str) -> bool:
    """Return whether `name` is the variable's header, its label or its role."""
    role = variable.role if isinstance(variable, Input) else None
    return bool(matches(variable, [name])) or key_of(name).replace(" ", "_") == role
