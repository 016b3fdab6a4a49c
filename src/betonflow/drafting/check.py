"""A plain-text account of how a study reads its file. Nothing is trained."""

import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from betonflow.config.study import Input, Study, Variable
from betonflow.data.ingest import clean_table, open_study_table
from betonflow.drafting.doubts import doubts
from betonflow.reading.table import Table
from betonflow.reading.text import counted, key_of, listed, quoted, text_of

_WIDTH = 100


def check_study(study: Study, data_path: Path) -> str:
    """Read the study's file, at `data_path`, and say what was understood and what is doubtful."""
    return account_for(study, open_study_table(study, data_path))


def account_for(study: Study, table: Table, remarks: Sequence[str] = ()) -> str:
    """`remarks` are decisions that the study itself does not explain."""
    dataset, notes = clean_table(study, table)
    mixes = counted(dataset.groups.max() + 1, "mix")
    rule = f"named by {quoted(study.group)}" if study.group else "by equal inputs"
    rule += ", or with equal inputs" if study.group and study.join_equal else ""
    facts = [
        f"Data: {table.origin}" + " (synthetic)" * study.data.synthetic,
        f"Rows: {len(dataset):,} used of {len(table.rows):,}, in {mixes} ({rule})",
        f"Target: {quoted(study.target.column)}, {_span(dataset.y, study.target.unit)}",
    ]
    if dataset.sources is not None:
        facts.insert(2, f"Sources: {dataset.sources.max() + 1:,}, named by {quoted(study.source)}")
    inputs = [
        f"{quoted(item.column)}: {_describe(item, values)}"
        for item, values in zip(study.inputs, dataset.X.T, strict=True)
    ]
    sections = [
        "\n".join([text_of(study.title), *facts]),
        _section("Inputs", inputs),
        _section("Left out", _left_out(study, table)),
        _section("How it was read", [*notes, *remarks]),
        _section("Please check", doubts(study, table, dataset)),
    ]
    return "\n\n".join(filter(None, sections))


def _describe(item: Input, values: np.ndarray) -> str:
    if item.levels:
        parts = [f"category of {listed([quoted(name) for name in item.levels.values()], 8)}"]
    else:
        parts = [_span(values, item.unit)]
    parts += [f"role {item.role}"] if item.role else []
    parts += ["varies within a mix"] if item.measured else []
    return "; ".join(parts)


def _span(values: np.ndarray, unit: str) -> str:
    return f"{np.nanmin(values):.6g} to {np.nanmax(values):.6g} {text_of(unit)}".rstrip()


def _left_out(study: Study, table: Table) -> list[str]:
    labels = [Variable(column=name) for name in {study.group, study.source} if name]
    used = table.locate([study.target, *study.inputs, *labels])
    reasons = {key_of(header): text_of(reason) for header, reason in study.left_out.items()}
    others = [
        header or f"(column {j + 1})"
        for j, header in enumerate(table.headers)
        if j not in used and (header or (table.cells[:, j] != "").any())
    ]
    return [f"{quoted(h)}: {reasons.get(key_of(h), 'not in the study')}" for h in others]


def _section(title: str, lines: Iterable[str]) -> str:
    wrapped = [
        textwrap.fill(
            line, _WIDTH, initial_indent="  ", subsequent_indent="      ", break_on_hyphens=False
        )
        for line in lines
    ]
    return "\n".join([title, *wrapped]) if wrapped else ""
