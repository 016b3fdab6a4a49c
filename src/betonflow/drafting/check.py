"""A plain-text account of how a study reads its file. Nothing is trained."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from rich.cells import cell_len

from betonflow.config.study import Input, Study, Variable
from betonflow.data.dataset import Dataset
from betonflow.data.ingest import clean_table, open_study_table
from betonflow.drafting.columns import Column, Verdict, only_rows, profile
from betonflow.drafting.doubts import about_column, doubts
from betonflow.drafting.verdicts import Told, judge
from betonflow.drafting.vocabulary import Vocabulary
from betonflow.mix.proportions import water_binder
from betonflow.reading.inputs import BlankNote
from betonflow.reading.measurements import target_columns
from betonflow.reading.table import Table
from betonflow.reading.text import counted, key_of, listed, quoted, text_of

_WIDTH, _WIDEST_CELL, _WHY_WIDTH = 100, 36, 56
_HEADINGS = ("Column", "Used as", "Unit", "Blanks", "Why")


def check_study(study: Study, data_path: Path, project: Path | None = None) -> str:
    """Read the study's file, at `data_path`, and say what was understood and what is doubtful."""
    table = open_study_table(study, data_path)
    dataset, notes = clean_table(study, table)
    columns = only_rows(profile(table, Vocabulary(project)), np.isin(table.rows, dataset.rows))
    ages = {
        columns[j]: days
        for j, days in target_columns(table, study.target).items()
        if days is not None
    }
    target = columns[table.locate([study.target])[0]]
    group, source = (
        columns[table.locate([Variable(column=name)])[0]] if name else None
        for name in (study.group, study.source)
    )
    used = {target, group, source, *ages, *(columns[j] for j in _inputs_at(study, table))}
    reasons = {key_of(header): text_of(reason) for header, reason in study.left_out.items()}
    unused = {
        c: reasons.get(key_of(c.header), "not in the study") for c in columns if c not in used
    }
    verdicts = judge(columns, Told(target, ages, group, source, left_out=unused))
    return account_for(study, table, dataset, notes, verdicts)


def account_for(
    study: Study,
    table: Table,
    dataset: Dataset,
    notes: Sequence[str],
    verdicts: Mapping[Column, Verdict],
    more_doubts: Sequence[str] = (),
) -> str:
    at, rows, questions = _inputs_at(study, table), [], list(more_doubts)
    first_tests = np.unique(dataset.rows, return_index=True)[1]
    columns = list(verdicts)
    columns = only_rows(columns, np.isin(columns[0].rows, dataset.rows))
    for column, verdict in zip(columns, verdicts.values(), strict=True):
        item, header = at.get(column.position), column.header or f"(column {column.position + 1})"
        questions += about_column(column, verdict, item)
        if item:
            values = dataset.X[first_tests, study.inputs.index(item)]
            rows.append((header, *_input_cells(column, verdict, item, values)))
        elif column.header or column.kind != "empty":
            rows.append((header, *_other_cells(column, verdict, study)))
    remarks = [note for note in notes if not isinstance(note, BlankNote)]
    sections = [
        "\n".join(_facts(study, table, dataset)),
        _table([_HEADINGS, *rows]),
        _section("How it was read", remarks),
        _section("Please check", [*questions, *doubts(study, table, dataset)]),
    ]
    return "\n\n".join(filter(None, sections))


def _inputs_at(study: Study, table: Table) -> dict[int, Input]:
    inputs = [item for item in study.inputs if not (study.target.ages and item.role == "age")]
    return dict(zip(table.locate(inputs), inputs, strict=True))


def _facts(study: Study, table: Table, dataset: Dataset) -> Iterator[str]:
    rule = f"named by {quoted(study.group)}" if study.group else "by equal inputs"
    rule += ", or with equal inputs" if study.group and study.join_equal else ""
    rows, mixes = len(np.unique(dataset.rows)), counted(dataset.groups.max() + 1, "mix")
    yield text_of(study.title)
    yield f"Data: {table.origin}" + " (synthetic)" * study.data.synthetic
    yield f"Rows: {rows:,} used of {len(table.rows):,}, in {mixes} ({rule})"
    if study.target.ages:
        days = listed([f"{age:g}" for age in sorted(set(study.target.ages.values()))], 20)
        usual = f"a case without an age gets {study.named_age:g}"
        yield f"Tests: {len(dataset):,}, at {days} days; {usual}"
    if dataset.sources is not None:
        yield f"Sources: {dataset.sources.max() + 1:,}, named by {quoted(study.source)}"
    span = f"{_span(dataset.y)} {text_of(study.target.unit)}".rstrip()
    yield f"Target: {quoted(study.target.column)}, {span}"
    if np.isfinite(ratios := water_binder(dataset.X, dataset.schema.roles)).any():
        yield f"Water/binder: {np.nanmin(ratios):.2f} to {np.nanmax(ratios):.2f}"


def _input_cells(
    column: Column, verdict: Verdict, item: Input, values: np.ndarray
) -> tuple[str, ...]:
    use = item.role or ("category" if item.levels else "input")
    unknown = np.isnan(values)
    known = "a level" if item.levels else "zero"
    counts = {known: (np.isnan(column.values) & ~unknown).sum(), "imputed": unknown.sum()}
    blanks = ", ".join(f"{count:,} {fate}" for fate, count in counts.items() if count)
    agreed = verdict.use == "input" and verdict.role == item.role
    why = [verdict.why if agreed else "as the study says", "varies within a mix" * item.measured]
    why.append(
        listed([quoted(name) for name in item.levels.values()], 8) if item.levels else _span(values)
    )
    return use, text_of(item.unit), blanks, "; ".join(filter(None, why))


def _other_cells(column: Column, verdict: Verdict, study: Study) -> tuple[str, ...]:
    fate = {"target": "no test", "source": "as above", "group": "by inputs"}.get(verdict.use)
    count = np.isnan(column.values).sum()
    unit = study.target.unit if verdict.use == "target" else column.unit
    return verdict.use, text_of(unit), f"{count:,} {fate}" if count and fate else "", verdict.why


def _span(values: np.ndarray) -> str:
    low, high = np.nanmin(values), np.nanmax(values)
    return f"always {low:.6g}" if low == high else f"{low:.6g} to {high:.6g}"


def _table(rows: Sequence[Sequence[str]]) -> str:
    """Only the last cell is wrapped, so that a header can be searched for and copied."""
    widths = [min(max(map(cell_len, cells)), _WIDEST_CELL) for cells in zip(*rows, strict=True)][
        :-1
    ]
    margin = "\n" + " " * (sum(widths) + 2 * len(widths))
    lines = [
        "".join(
            cell + " " * max(2, width + 2 - cell_len(cell))
            for cell, width in zip(row, widths, strict=False)
        )
        + margin.join(
            textwrap.wrap(row[-1], _WHY_WIDTH, break_on_hyphens=False, break_long_words=False)
        )
        for row in rows
    ]
    return "\n".join(line.rstrip() for line in lines)


def _section(title: str, lines: Iterable[str]) -> str:
    wrapped = [
        textwrap.fill(
            line, _WIDTH, initial_indent="  ", subsequent_indent="      ", break_on_hyphens=False
        )
        for line in lines
    ]
    return "\n".join([title, *wrapped]) if wrapped else ""
