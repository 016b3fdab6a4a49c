"""Reading a table of further tests for a trained model, in whatever layout it has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from betonflow.config.study import Columns, Layout, Variable
from betonflow.errors import UserError
from betonflow.reading.cases import OptionalInputs, Rows, column_finder
from betonflow.reading.headers import expected_unit
from betonflow.reading.inputs import check_unit
from betonflow.reading.matching import ColumnFinder
from betonflow.reading.measurements import Measurements, read_measurements
from betonflow.reading.numbers import scan_numbers
from betonflow.reading.results import (
    Result,
    ResultHeader,
    group_by_age,
    numbered_pairs,
    parse_result_header,
    result_of,
    with_bare_ages,
)
from betonflow.reading.text import quoted
from betonflow.reading.units import FORCES
from betonflow.reading.vocabulary import bundled_vocabulary


@dataclass(frozen=True)
class NewTests:
    """`finder` has the table, and knows which of its columns were used."""

    measurements: Measurements
    finder: ColumnFinder
    results: list[Result]


def read_new_tests(
    rows: Rows,
    study: Columns,
    layout: Layout | None = None,
    optional: OptionalInputs = lambda finder: (),
    wanted: Sequence[Variable] = (),
) -> NewTests:
    """Read tests as a study reads its own, but find the columns by their meaning too.

    `wanted` are the columns by which a workbook's sheet is chosen; by default all the study's.
    """
    # A result that was impossible in the study's own table may be real in this one.
    study = study.model_copy(update={"target": study.target.model_copy(update={"possible": None})})
    finder = column_finder(rows, wanted or study.variables, layout)
    finder.check_names(study.variables)
    others = [item for item in study.inputs if item.role != "age"]
    columns = dict(
        zip((item.column for item in others), finder.inputs(others, optional(finder)), strict=True)
    )
    results = find_results(finder, study)
    has_own_ages = study.age and not study.target.gives_age and finder.named(study.age)
    if has_own_ages and len(results) == 1 and results[0].age_column is None:
        # The study's own header, such as 'fc28', may name an age that not all its rows have.
        is_studys = results[0].position in finder.named(study.target)
        results = [replace(results[0], days=None)] if is_studys else results
    if study.age and not results[0].has_age:
        (columns[study.age.column],) = finder.inputs([study.age])
    in_order = [columns[item.column] for item in study.inputs if item.column in columns]
    tests = read_measurements(finder.table, study, results, in_order)
    if not len(tests.y):
        raise UserError(f"{finder.table.origin} has no value of {quoted(study.target.column)}.")
    return NewTests(tests, finder, results)


def find_results(finder: ColumnFinder, study: Columns) -> list[Result]:
    """Find all the columns that hold the study's target: one, or one for each age or specimen."""
    target, table, vocabulary = study.target, finder.table, bundled_vocabulary()
    plain = Variable(column=target.name, aliases=(target.column,), unit=target.unit)
    wanted = replace(parse_result_header(target.column, vocabulary), unit=expected_unit(target))
    chosen = finder.chosen(plain)
    parsed = {j: parse_result_header(table.headers[j], vocabulary) for j in chosen or finder.free()}
    if chosen is None:
        by_header = finder.named(target) or finder.named(plain)
        parsed = {
            j: own for j, own in parsed.items() if j in by_header or _is_like(own, wanted, study)
        }
        if wanted.shape and any(own.shape == wanted.shape for own in parsed.values()):
            parsed = {j: own for j, own in parsed.items() if own.shape in (None, wanted.shape)}
        if by_header and _is_only_result(by_header, parsed, study):
            parsed = {j: parsed[j] for j in by_header}
        # Beside "Result" or "Actual", a column called "Strength" or "f'c" may be the specified one.
        rivals = [
            j for j in finder.free() if j not in parsed and _may_be_the_result(finder, j, wanted)
        ]
        if rivals:
            raise finder.ambiguous(target.name, [*parsed, *rivals])
    if not parsed:
        raise finder.missing([plain])

    results = numbered_pairs(parsed, table.headers, vocabulary) if study.age else []
    results = results or _by_age(finder, with_bare_ages(parsed), study, is_chosen=bool(chosen))
    for result in results:
        at_age = f" at {result.days:g} days" if result.days is not None else ""
        for j in result.columns:
            check_unit(table, j, target)
            finder.use(j, target.name + at_age)
        if result.age_column is not None:
            finder.use(result.age_column, "age")
    return results


def _may_be_the_result(finder: ColumnFinder, column: int, wanted: ResultHeader) -> bool:
    is_named = finder.meaning(column).only("actual", "measured", "strength")
    has_numbers = scan_numbers(finder.table, column).are("number").mean() > 0.5
    return bool(is_named and has_numbers and finder.table.unit(column) in ("", wanted.unit))


def _is_like(own: ResultHeader, wanted: ResultHeader, study: Columns) -> bool:
    """Return whether a header names the target. A mere 'No.' or 'Sample 1' names nothing."""
    says_something = own.kind or own.rest or own.days is not None or (own.shape and own.unit)
    in_any_unit = replace(own, unit="")
    label = parse_result_header(study.target.name, bundled_vocabulary())
    # A target whose header is only '28 d' is a strength if it has no other words.
    same = in_any_unit.names_same_quantity(wanted) or in_any_unit.names_same_quantity(label)
    # A cube's crushing load or its mass is often headed like its strength.
    is_load_or_mass = own.unit in (*FORCES, "kg", "g") and own.unit != wanted.unit
    return bool(says_something) and same and not is_load_or_mass


def _is_only_result(
    by_header: list[int], parsed: Mapping[int, ResultHeader], study: Columns
) -> bool:
    """Return whether the column with the target's header is neither one age nor one specimen."""
    own = parsed[by_header[0]]
    return not (study.target.gives_age or own.numbers or own.is_mean or own.days is not None)


def _by_age(
    finder: ColumnFinder, parsed: Mapping[int, ResultHeader], study: Columns, *, is_chosen: bool
) -> list[Result]:
    by_age, name = group_by_age(parsed), study.target.name
    if not study.age:
        # A model without an age is of one age, which its target's header may give.
        own = with_bare_ages({0: parse_result_header(study.target.column, bundled_vocabulary())})[0]
        if own.days in by_age:
            by_age = {own.days: by_age[own.days]}
        elif not is_chosen and set(by_age) != {None}:
            raise finder.ambiguous(name, list(parsed))
    if len(by_age) > 1 and (None in by_age or not study.age):
        raise finder.ambiguous(name, list(parsed))
    results = []
    for days, columns in by_age.items():
        result = result_of(columns, finder.table.headers)
        if result is None and not is_chosen:
            raise finder.ambiguous(name, list(columns))
        result = result or Result(next(iter(columns)), tuple(columns), days)
        results.append(result if study.age else replace(result, days=None))
    return results
