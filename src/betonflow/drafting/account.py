"""A plain-text account of how a study reads its file. Nothing is trained."""

import datetime
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from rich.cells import cell_len

from betonflow.config.study import Input, Study, Variable
from betonflow.data.dataset import Dataset
from betonflow.data.ingest import CleanTable
from betonflow.data.levels import group_recipes
from betonflow.drafting.columns import Column, Kind
from betonflow.drafting.draft import Draft
from betonflow.drafting.readings import LABEL_KEYS, Reading, Use
from betonflow.drafting.typos import suspect_cells
from betonflow.mix.proportions import water_binder
from betonflow.mix.roles import INGREDIENTS, WATERS
from betonflow.reading.dates import iso_dates
from betonflow.reading.inputs import BlankNote
from betonflow.reading.measurements import study_results
from betonflow.reading.table import Table
from betonflow.reading.text import counted, listed, quoted, setting, text_of

_WIDTH, _WIDEST_CELL, _WHY_WIDTH = 100, 36, 56
_HEADINGS = ("Column", "Used as", "Unit", "Blanks", "Why")
# The signs of units are the same in every likely code page.
_LETTER = re.compile("[^\\x00-\\x7f°²³µ]")


def uses_in(study: Study, table: Table) -> dict[int, Use | Input]:
    """Return what the study uses each column for, by position. Unused columns are absent."""
    uses: dict[int, Use | Input] = {}
    for use, key in LABEL_KEYS.items():
        if header := getattr(study, key):
            uses[table.locate([Variable(column=header)])[0]] = use
    for result in study_results(table, study):
        positions = [*result.columns, *([] if result.age_column is None else [result.age_column])]
        uses |= dict.fromkeys(positions, Use.TARGET)
    inputs = study.inputs_with_columns
    return uses | dict(zip(table.locate(inputs), inputs, strict=True))


def describe_study(
    study: Study,
    table: Table,
    clean: CleanTable,
    readings: Mapping[Column, Reading],
    remarks: Sequence[str] = (),
) -> str:
    """`readings` are what `init` makes of the columns, which give the reasons where they agree."""
    uses, data, warnings = uses_in(study, table), clean.data, list(remarks)
    left_out = {header: text_of(reason) for header, reason in study.left_out.items()}
    ages_from = {j for parts in table.made_from.values() for j in parts}
    lines = []
    for column, reading in readings.items():
        use, header = uses.get(column.position), column.header or f"(column {column.position + 1})"
        if isinstance(use, Input):
            values = data.X[:, study.inputs.index(use)]
            lines.append((header, *_input_cells(column, reading, use, values)))
            warnings += _disagreement(column, reading, use)
        elif use:
            unit = study.target.unit if use is Use.TARGET and column.unit != "days" else column.unit
            why = reading.reason if reading.use is use else "as the study says"
            lines.append((header, str(use), text_of(unit), _blanks_of_label(column, use), why))
        elif column.position in ages_from:
            lines.append((header, "date", "", "", "it gives the age"))
        elif column.header or column.kind is not Kind.EMPTY:
            why = left_out.get(header, "not in the study")
            lines.append((header, str(Use.LEFT_OUT), text_of(column.unit), "", why))
    sections = [
        "\n".join(_summary(study, table, clean)),
        _aligned([_HEADINGS, *lines]),
        _section(
            "How it was read", [note for note in clean.notes if not isinstance(note, BlankNote)]
        ),
        _section("Please check", [*warnings, *_warnings(study, table, data)]),
        unconfirmed_section(study),
    ]
    return "\n\n".join(filter(None, sections))


def short_account(draft: Draft, clean: CleanTable) -> list[str]:
    """Say in a few sentences which columns were used, and which cells were left out."""
    study, table = draft.study, draft.table
    uses, by_use = uses_in(study, table), dict[str, list[str]]()
    for j, use in sorted(uses.items()):
        name = (use.role or "input").replace("_", " ") if isinstance(use, Input) else str(use)
        by_use.setdefault(name, []).append(quoted(table.headers[j]))
    used = "; ".join(f"{listed(headers, 20)} as {use}" for use, headers in by_use.items())
    unused = [quoted(header) for header in study.left_out]
    return [
        f"Used: {used}.",
        *([f"Not used: {listed(unused, 40)}."] if unused else []),
        *clean.notes,
    ]


def doubts(draft: Draft, clean: CleanTable) -> list[str]:
    """Say what the user should check about how her table was read."""
    study = draft.study
    return [
        *draft.remarks,
        *_warnings(study, draft.table, clean.data),
        *(f"Not confirmed: {text_of(own.question)}" for own in study.unconfirmed),
    ]


def unconfirmed_section(study: Study) -> str:
    if not study.unconfirmed:
        return ""
    advice = (
        "To answer, run `betonflow check` in a terminal. Or correct the study file, and delete "
        "these from its `unconfirmed`."
    )
    return _section(
        "Not confirmed", [*(text_of(own.question) for own in study.unconfirmed), advice]
    )


def _summary(study: Study, table: Table, clean: CleanTable) -> Iterator[str]:
    data = clean.data
    rule = f"named by {quoted(study.group)}" if study.group else "by equal inputs"
    if study.group and study.join_equal:
        rule += ", or with equal inputs"
    used, mixes = len(table.rows) - clean.untested, counted(data.groups.max() + 1, "mix")
    yield text_of(study.title)
    yield f"Data: {table.origin}" + (" (synthetic)" if study.data.synthetic else "")
    yield f"Rows: {used:,} used of {len(table.rows):,}, in {mixes} ({rule})"
    if data.batches is not None:
        text = f"Batches: {data.batches.max() + 1:,}"
        if data.dates is not None and np.isfinite(data.dates).any():
            first, last = iso_dates(np.array([np.nanmin(data.dates), np.nanmax(data.dates)]))
            text += f", cast from {first} to {last}"
        yield text
    if study.target.gives_age or data.specimens is not None:
        text = f"Tests: {len(data):,}"
        if data.specimens is not None:
            text += f", of {np.isfinite(data.specimens).sum():,} specimens"
        if study.age:
            ages = [f"{age:g}" for age in np.unique(data.X[:, data.schema.age])]
            text += f", at {listed(ages, 20)} {text_of(study.age.unit)}".rstrip()
            if study.age.default is not None:
                text += f"; a case without an age gets {study.age.default:g}"
        yield text
    if data.sources is not None:
        yield f"Sources: {data.sources.max() + 1:,}, named by {quoted(study.source)}"
    span = f"{_span(data.y)} {text_of(study.target.unit)}".rstrip()
    yield f"Target: {quoted(study.target.column)}, {span}" + (
        f", on {study.specimen}s" if study.specimen else ""
    )
    if np.isfinite(ratios := water_binder(data.X, data.schema.roles)).any():
        yield f"Water/binder: {np.nanmin(ratios):.2f} to {np.nanmax(ratios):.2f}"


def _input_cells(
    column: Column, reading: Reading, item: Input, values: np.ndarray
) -> tuple[str, ...]:
    use = item.role or ("category" if item.levels else "input")
    blanks = ""
    if count := int(np.isnan(column.values).sum()):
        fate = "a level" if item.levels else "zero" if item.blank_is_zero else "imputed"
        if np.isnan(values).any() and fate != "imputed":
            fate += " or imputed"
        blanks = f"{count:,} {fate}"
    agrees = reading.use in (Use.INPUT, Use.MIX) and reading.role == item.role
    why = [reading.reason if agrees else "as the study says"]
    if item.measured:
        why.append("varies within a mix")
    why.append(
        listed([quoted(name) for name in item.levels.values()], 8) if item.levels else _span(values)
    )
    return use, text_of(item.unit), blanks, "; ".join(filter(None, why))


def _blanks_of_label(column: Column, use: Use) -> str:
    fate = {Use.TARGET: "no test", Use.SOURCE: "as above", Use.MIX: "by inputs"}.get(use, "unknown")
    count = int(np.isnan(column.values).sum())
    return f"{count:,} {fate}" if count else ""


def _disagreement(column: Column, reading: Reading, item: Input) -> Iterator[str]:
    """Warn where a study that was edited goes against a reading that is sure."""
    name = quoted(column.header)
    if reading.use is Use.LEFT_OUT and not item.role:
        yield f"{name} is an input, but `init` would leave it out ({reading.reason})."
    elif (
        reading.role == "age"
        and reading.is_sure
        and not (item.role or item.measured or item.levels)
    ):
        yield f"{name} looks like the age, but has no `role: age`."


def _warnings(study: Study, table: Table, data: Dataset) -> Iterator[str]:
    texts = [
        *table.headers,
        *(name for item in study.inputs for name in (item.levels or {}).values()),
    ]
    if table.encoding_guessed and (foreign := [quoted(t) for t in texts if _LETTER.search(t)]):
        yield (
            f"The file does not say which letters it uses. If {listed(foreign)} look wrong, use "
            f"{setting('encoding')}."
        )
    amounts = [item for item in study.inputs if item.role in INGREDIENTS]
    units = {item.unit.replace("mL", "g").replace("L", "kg") for item in amounts} - {""}
    if len(units) > 1:
        yield f"Ingredients must share a unit, but have {listed(sorted(units))}."
    if amounts and not set(study.roles) & set(WATERS):
        yield (
            "No column was recognised as the water, so nothing keeps strength from rising with "
            "it. If one is, use --role COLUMN=water, or COLUMN=water_binder_ratio for a ratio."
        )
    if study.group and not study.join_equal and data.batches is None:
        pairs = np.unique(
            np.column_stack([group_recipes(data.X, study.inputs), data.groups]), axis=0
        )
        if shared := int((np.bincount(pairs[:, 0]) > 1).sum()):
            yield (
                f"{quoted(study.group)} gives different names to equal inputs "
                f"({counted(shared, 'recipe')}); these count as different mixes. To join them, set "
                "`join_equal: true` in the study file."
            )
    if not study.target.unit:
        yield "The target has no unit. Give one with --unit (`target.unit` in a study file)."
    yield from _mixed_date_cells(study, table)
    yield from suspect_cells(study, data)


def _mixed_date_cells(study: Study, table: Table) -> Iterator[str]:
    """A spreadsheet that expects the other order makes 03/02 a date, and leaves 13/02 as text."""
    if study.date:
        cells = table.cells[:, table.locate([Variable(column=study.date)])[0]]
        days = [cell.day for cell in cells if isinstance(cell, datetime.date)]
        if (
            days
            and max(days) <= 12
            and any(isinstance(cell, str) and "/" in cell for cell in cells)
        ):
            yield (
                f"{quoted(study.date)} is partly text, and none of its real dates is after the "
                "12th. The spreadsheet has probably swapped day and month in those: correct them "
                "first."
            )


def _span(values: np.ndarray) -> str:
    low, high = np.nanmin(values), np.nanmax(values)
    return f"always {low:.6g}" if low == high else f"{low:.6g} to {high:.6g}"


def _aligned(lines: Sequence[Sequence[str]]) -> str:
    """Lay out a table. Only the last cell is wrapped, so that a header can be searched for."""
    widths = [min(max(map(cell_len, cells)), _WIDEST_CELL) for cells in zip(*lines, strict=True)][
        :-1
    ]
    indent = "\n" + " " * (sum(widths) + 2 * len(widths))
    texts = []
    for *cells, why in lines:
        start = "".join(
            cell + " " * max(2, width + 2 - cell_len(cell))
            for cell, width in zip(cells, widths, strict=True)
        )
        wrapped = textwrap.wrap(why, _WHY_WIDTH, break_on_hyphens=False, break_long_words=False)
        texts.append((start + indent.join(wrapped)).rstrip())
    return "\n".join(texts)


def _section(title: str, lines: Iterable[str]) -> str:
    wrapped = [
        textwrap.fill(
            line, _WIDTH, initial_indent="  ", subsequent_indent="      ", break_on_hyphens=False
        )
        for line in lines
    ]
    return "\n".join([title, *wrapped]) if wrapped else ""
