"""Finding the compressive strength in a register, when the user has not named its column."""

from pathlib import Path

import pandas as pd

from betonflow.config.study import Layout
from betonflow.data.register import USUAL_TESTING_DAYS
from betonflow.errors import UserError
from betonflow.reading.cases import as_table
from betonflow.reading.results import ResultHeader, parse_result_header, with_bare_ages
from betonflow.reading.table import Table, tables_in
from betonflow.reading.text import distinct, listed, quoted
from betonflow.reading.units import STRESSES
from betonflow.reading.vocabulary import Vocabulary

_MOST_CLASSES = 15
_ADVICE = "Name the column of results with --target."


def find_strength_column(
    data: Path | pd.DataFrame, layout: Layout, vocabulary: Vocabulary
) -> tuple[str, Layout]:
    """Return the header of the 28-day strength, or of the only strength, and its sheet's layout."""
    tables = _tables(data, layout)
    found = [(table, own) for table in tables if (own := _strengths(table, vocabulary))]
    origin = str(data) if isinstance(data, Path) else "The table"
    if not found:
        headers = [quoted(header) for table in tables for header in table.headers if header]
        raise UserError(
            f"{origin} has no column that is clearly the 28-day strength. Its columns are "
            f"{listed(headers or ['none'], 30)}. {_ADVICE}"
        )
    if len(found) > 1:
        sheets = listed([quoted(table.sheet) for table, _ in found], 20)
        raise UserError(f"{origin}: the sheets {sheets} each have strengths. Choose with --sheet.")
    table, headers = found[0]
    if len(headers) > 1:
        names = listed([quoted(header) for header in headers], 12)
        raise UserError(f"{origin}: {names} could each be the result that counts. {_ADVICE}")
    return headers[0], layout.model_copy(update={"sheet": table.sheet})


def _tables(data: Path | pd.DataFrame, layout: Layout) -> list[Table]:
    """Open the table, or each sheet of a workbook that holds one."""
    if isinstance(data, pd.DataFrame):
        return [as_table(data, [], layout)]
    return list(tables_in(data, layout, name=str(data)))


def _strengths(table: Table, vocabulary: Vocabulary) -> list[str]:
    """Return the headers that could be meant. The specimens of one test count as one."""
    parsed = {
        j: own
        for j, header in enumerate(table.headers)
        if _is_strength(own := parse_result_header(header, vocabulary), table.unit(j))
        or vocabulary.read(header).only("actual", "measured", "strength")
    }
    parsed = with_bare_ages(parsed)
    at_usual_age = {j: own for j, own in parsed.items() if own.days == USUAL_TESTING_DAYS}
    # An earlier result is never taken for the one that counts.
    parsed = at_usual_age or {
        j: own for j, own in parsed.items() if not 0 < (own.days or 0) < USUAL_TESTING_DAYS
    }
    # A column with a few distinct values is the specified strength, if another has more.
    varied = [j for j in parsed if len(distinct(table.cells[:, j])[1]) > _MOST_CLASSES]
    parsed = {j: own for j, own in parsed.items() if j in varied or own.days or not varied}
    tests: dict[object, int] = {}
    for j, own in sorted(parsed.items(), key=lambda pair: not pair[1].is_mean):
        is_one_of_several = own.numbers or own.is_mean or own.days is not None
        tests.setdefault((own.days, own.shape == "cylinder") if is_one_of_several else j, j)
    return [table.headers[j] for j in tests.values()]


def _is_strength(header: ResultHeader, unit: str) -> bool:
    is_named = header.kind or header.days is not None or (header.shape and unit)
    has_other_words = any(not word.isdigit() for word in header.rest)
    is_compressive = header.kind in (None, "compressive") and unit in ("", *STRESSES)
    return bool(is_named) and is_compressive and not has_other_words
