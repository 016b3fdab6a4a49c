"""A first study for a table: the readings of its columns, as the keys of a study file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from betonflow.config.study import FORMAT, Data, DateOrder, Study, Target
from betonflow.data.ingest import CleanTable, clean_table, refuse_few_tests
from betonflow.drafting.age import testing_date
from betonflow.drafting.columns import FEW_LEVELS, Column, Kind, only_rows, profile, profile_column
from betonflow.drafting.decide import Decisions, decide
from betonflow.drafting.options import InitOptions, UserChoices, find_choices
from betonflow.drafting.questions import Ask, Question, open_questions
from betonflow.drafting.readings import Reading, Topic, Use, values_show
from betonflow.drafting.study_inputs import inputs_and_levels
from betonflow.drafting.study_target import target_for
from betonflow.drafting.target import TargetColumns, find_target_columns
from betonflow.errors import CellError, NegativeCellError, UserError
from betonflow.reading.dates import days_between, read_dates, with_day_count
from betonflow.reading.measurements import read_results
from betonflow.reading.quantities import names_casting_date
from betonflow.reading.results import parse_result_header
from betonflow.reading.table import Table
from betonflow.reading.text import key_of, listed, quoted, text_of
from betonflow.reading.vocabulary import Vocabulary


@dataclass(frozen=True)
class Draft:
    """`table` is the one that was given, with an age added if it had only dates."""

    table: Table
    study: Study
    readings: dict[Column, Reading]
    questions: list[Question]
    remarks: list[str]

    def clean(self) -> CleanTable:
        """Read the table as the study says. Errors name options, as there is no file to edit."""
        try:
            return clean_table(self.study, self.table)
        except CellError as error:
            reading = list(self.readings.values())[error.column]
            advice = ""
            if reading.use is Use.INPUT and not reading.role:
                advice = " To leave the column out, use --ignore."
                if isinstance(error, NegativeCellError):
                    advice += " To allow negative values, use --keep."
            raise UserError(f"{error}{advice}") from None


class Drafter:
    """Drafts studies of one table. `data` says where the project keeps it, and `title` names it."""

    def __init__(self, table: Table, data: Data, title: str, vocabulary: Vocabulary) -> None:
        self._table, self._data, self._title, self._vocabulary = table, data, title, vocabulary
        self.columns = profile(table, vocabulary)

    def draft_with_answers(self, options: InitOptions, ask: Ask | None) -> Draft:
        """Draft a study, and draft it again after each answer, until no question is left to put."""
        draft, passed_over = self.draft(options), set[str]()
        problem = ""
        while ask:
            waiting = [
                q for q in draft.questions if not {c.header for c in q.defaults} <= passed_over
            ]
            if not waiting:
                break
            question, answers = waiting[0], ask(replace(waiting[0], problem=problem))
            if answers is None:
                problem = ""
                passed_over |= {column.header for column in question.defaults}
                continue
            changes = {
                c.header: None if a == question.defaults[c] else a for c, a in answers.items()
            }
            try:
                answered = options.with_answers(changes)
                draft, options, problem = self.draft(answered), answered, ""
            except UserError as error:
                problem = str(error)
        return draft

    def readings(self, options: InitOptions) -> dict[Column, Reading]:
        """Return the reading of each column of the table as it is."""
        return self._decide(self._table, self.columns, options)[0].readings

    def _decide(
        self, table: Table, columns: Sequence[Column], options: InitOptions
    ) -> tuple[Decisions, UserChoices, TargetColumns, np.ndarray]:
        """Also returns the results, with a row for each of the table's."""
        target_columns = self._target_columns(
            table, columns, find_choices(table, columns, options), options
        )
        unchecked = Target(column=options.target, strength=False)
        Y = read_results(table, target_columns.results, unchecked)[0]
        refuse_few_tests(table, options.target, Y[~np.isnan(Y)])

        # Only the rows that have a result say what a column is.
        tested = ~np.isnan(Y).all(axis=1)
        columns = only_rows(columns, tested)
        choices = find_choices(table, columns, options)
        by_position = {c.position: reading for c, reading in target_columns.readings.items()}
        target_columns = replace(
            target_columns, readings={columns[j]: r for j, r in by_position.items()}
        )
        decisions = decide(columns, choices, target_columns, self._vocabulary)
        return decisions, choices, target_columns, Y

    def draft(self, options: InitOptions) -> Draft:
        _refuse_classes(self._table, find_choices(self._table, self.columns, options).target)
        table, columns = self._with_age_from_dates(options)
        decisions, choices, target_columns, Y = self._decide(table, columns, options)
        tested, columns = ~np.isnan(Y).all(axis=1), list(decisions.readings)
        decisions, dates = _settle_dates(table, decisions)
        decisions, keys, remarks = inputs_and_levels(
            table, tested, decisions, choices, target_columns, options
        )
        target = target_for(columns, Y[tested], decisions, target_columns, options.unit)
        if options.specimen and target_columns.shape not in (None, options.specimen):
            raise UserError(
                f"{table.origin}: the headers say {target_columns.shape}s, and --specimen says "
                f"{options.specimen}s. Nothing is converted, so leave out --specimen or correct "
                "them."
            )
        readings = decisions.readings
        questions = open_questions(readings, options.confirmed, target.gives_age)
        study = Study(
            format=FORMAT,
            title=f"{target.name} from {self._title}",
            data=self._data.model_copy(update={"dates": dates}),
            target=target,
            specimen=options.specimen or target_columns.shape,
            left_out={
                column.header or f"(column {column.position + 1})": reading.reason
                for column, reading in readings.items()
                if reading.use is Use.LEFT_OUT and (column.header or column.kind is not Kind.EMPTY)
            },
            unconfirmed=tuple(question.for_study() for question in questions),
            **keys,
        )
        return Draft(table, study, readings, questions, remarks)

    def _with_age_from_dates(self, options: InitOptions) -> tuple[Table, list[Column]]:
        """Add the days from casting to testing, if the table has those dates and no age."""
        table, columns = self._table, self.columns
        choices = find_choices(table, columns, options)
        free = [
            c for c in columns if c not in choices.readings or choices.readings[c].use is Use.DATE
        ]
        tested = testing_date(free)
        dates = [column for column in free if column.kind is Kind.DATE and column is not tested]
        cast = [c for c in dates if c is choices.used_as(Use.DATE) or names_casting_date(c.meaning)]
        cast = cast or [column for column in dates if column.meaning.only("date")]
        has_age = bool(
            options.age
            or any(column.says("age") and column.is_number for column in columns)
            or parse_result_header(choices.target.header, self._vocabulary).days
        )
        if has_age or not tested or len(cast) != 1 or choices.target.says("fresh"):
            return table, columns
        header = days_between(cast[0].header, tested.header).column
        try:
            table = with_day_count(table, header, [cast[0].position, tested.position])
        except UserError as error:
            raise UserError(
                f"{error} To do without the age, give that column to --ignore."
            ) from None
        age = profile_column(table, len(columns), self._vocabulary, header)
        return table, [*columns, replace(age, meaning=self._vocabulary.read("age"))]

    def _target_columns(
        self, table: Table, columns: Sequence[Column], choices: UserChoices, options: InitOptions
    ) -> TargetColumns:
        def find(excluded: Sequence[Column], *, may_stack: bool) -> TargetColumns:
            return find_target_columns(
                table,
                columns,
                choices.target,
                self._vocabulary,
                excluded=excluded,
                may_stack=may_stack,
            )

        # Ages are not stacked if the user wants one of them as an input, or as another target.
        wanted_apart = {
            *choices.kept,
            *(c for c, r in choices.readings.items() if r.use is Use.INPUT),
        }
        wanted_apart |= {
            c for c in columns if key_of(c.header) in map(key_of, options.other_targets)
        }
        wanted_apart.discard(choices.target)
        has_age = any(reading.role == "age" for reading in choices.readings.values())
        may_stack = not has_age and not wanted_apart & set(find([], may_stack=True).readings)
        excluded = [c for c, r in choices.readings.items() if r.use is not Use.TARGET]
        return find([*excluded, *wanted_apart], may_stack=may_stack)


def _settle_dates(table: Table, decisions: Decisions) -> tuple[Decisions, DateOrder | None]:
    """Read the casting dates. Also return their order of day and month, for use on later files.

    A register needs its dates. Any other table does without those that cannot be read.
    """
    if not (column := decisions.used_as(Use.DATE)):
        return decisions, table.date_order
    try:
        return decisions, read_dates(table, [column.position]).order
    except UserError as error:
        if decisions.readings[column].is_by_user or decisions.used_as(Use.BATCH):
            advice = "To do without dates, give that column to --ignore."
            raise UserError(f"{error} {advice}") from None
        evidence = values_show("its dates are unclear: see --dates, or name it with --date")
        return decisions.changed(
            {column: Reading(Use.LEFT_OUT, evidence, Topic.LABEL)}
        ), table.date_order


def _refuse_classes(table: Table, target: Column) -> None:
    is_coded = target.is_whole and not target.unit and target.says("coded", "verdict")
    if target.distinct <= FEW_LEVELS and (is_coded or target.kind is Kind.TEXT):
        shown = target.levels or [text_of(value) for value in np.unique(target.filled)]
        raise UserError(
            f"{table.origin}: {quoted(target.header)} holds classes ({listed(shown)}), not a "
            "quantity. betonflow predicts quantities; if this is one, put its unit in its header."
        )
