"""What the user has said about a table, through options or answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from betonflow.config.study import Shape, Variable
from betonflow.drafting.columns import Column
from betonflow.drafting.readings import Reading, Use, column_used_as, user_says
from betonflow.errors import UserError
from betonflow.mix.roles import ROLES, Role
from betonflow.reading.headers import matches
from betonflow.reading.table import Table
from betonflow.reading.text import key_of, quoted

# The most levels of a category that the user asks to keep.
_MOST_KEPT_LEVELS = 200
_COMPATIBLE = [{"--age", "--keep"}, {"--role", "--keep"}, {"--group", "--source"}]


@dataclass(frozen=True)
class Answer:
    """What the user says that a column is."""

    use: Use
    role: Role | None = None
    is_category: bool = False


@dataclass(frozen=True)
class InitOptions:
    """The options of `init`, by header.

    `other_targets` are those of the project's other studies. `answers` are to the questions, and
    `confirmed` are the columns whose reading the user has accepted as it is.
    """

    target: str
    unit: str | None = None
    age: str | None = None
    group: str | None = None
    source: str | None = None
    batch: str | None = None
    date: str | None = None
    specimen: Shape | None = None
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    roles: Mapping[str, Role | None] = field(default_factory=dict)
    other_targets: Sequence[str] = ()
    answers: Mapping[str, Answer] = field(default_factory=dict)
    confirmed: frozenset[str] = frozenset()

    def with_answers(self, answers: Mapping[str, Answer | None]) -> Self:
        """Add answers by header. None confirms the column's present reading."""
        changed = {header: answer for header, answer in answers.items() if answer}
        return replace(
            self, answers={**self.answers, **changed}, confirmed=self.confirmed | set(answers)
        )


@dataclass(frozen=True)
class UserChoices:
    """The options as readings of columns. `kept` are the columns given to --keep."""

    target: Column
    readings: dict[Column, Reading]
    kept: list[Column]
    source_is_mix: bool

    def used_as(self, use: Use) -> Column | None:
        return column_used_as(use, self.readings)


def parse_roles(texts: Iterable[str]) -> dict[str, Role | None]:
    known: dict[str, Role | None] = {"none": None} | {role: role for role in ROLES}
    roles = {}
    for text in texts:
        column, _, role = text.rpartition("=")
        role = key_of(role).replace(" ", "_").replace("-", "_").replace("ciser", "cizer")
        if not column.strip() or role not in known:
            raise UserError(
                f"--role {quoted(text)} needs COLUMN=ROLE, with one of {', '.join(known)}."
            )
        roles[column.strip()] = known[role]
    return roles


def find_choices(table: Table, columns: Sequence[Column], options: InitOptions) -> UserChoices:
    """Find the columns that the options name, and refuse options that contradict each other."""
    first_option: dict[Column, str] = {}

    def find(header: str, option: str | None = None) -> Column:
        column = columns[table.locate([Variable(column=header)])[0]]
        earlier = first_option.setdefault(column, option) if option else None
        if earlier != option and {earlier, option} not in _COMPATIBLE:
            raise UserError(f"{quoted(column.header)} is given to both {earlier} and {option}.")
        return column

    target = find(options.target, "--target")
    # With several targets, --keep makes one of them an input of the others.
    kept = [
        find(header, "--keep")
        for header in options.keep
        if not (options.other_targets and find(header) is target)
    ]
    answers = dict.fromkeys(kept, Answer(Use.INPUT))
    for header, role in options.roles.items():
        answers[find(header, "--role")] = Answer(Use.INPUT, role)
    for option, given, answer in (
        ("--age", options.age, Answer(Use.INPUT, "age")),
        ("--group", options.group, Answer(Use.MIX)),
        ("--source", options.source, Answer(Use.SOURCE)),
        ("--batch", options.batch, Answer(Use.BATCH)),
        ("--date", options.date, Answer(Use.DATE)),
    ):
        if given:
            answers[find(given, option)] = answer
    answers |= {find(header, "--ignore"): Answer(Use.LEFT_OUT) for header in options.ignore}
    answers |= {find(header): answer for header, answer in options.answers.items()}
    _check_answers(answers)

    # A column that is only kept may still turn out to be an ingredient or the age.
    with_role = {find(header) for header in (*options.roles, *filter(None, [options.age]))}
    readings = {
        column: Reading(answer.use, user_says(), role=answer.role, is_category=answer.is_category)
        for column, answer in answers.items()
        if column not in kept or column in with_role
    }
    for header in options.other_targets:
        for j in matches(Variable(column=header), table.headers):
            if columns[j] not in (*answers, target):
                readings[columns[j]] = Reading(
                    Use.LEFT_OUT, user_says("the target of another study")
                )
    both = bool(options.group and options.source and find(options.group) is find(options.source))
    return UserChoices(target, readings, kept, both)


def _check_answers(answers: Mapping[Column, Answer]) -> None:
    for column, answer in answers.items():
        if answer.use is Use.INPUT and len(column.levels) > _MOST_KEPT_LEVELS:
            raise UserError(
                f"{quoted(column.header)} has {len(column.levels):,} different texts; a category "
                f"can have at most {_MOST_KEPT_LEVELS}."
            )
        if column.levels and answer.role not in (None, "age"):
            raise UserError(f"{quoted(column.header)} holds text, and a role needs numbers.")
    for role in ("age", "water_binder_ratio"):
        if sum(answer.role == role for answer in answers.values()) > 1:
            raise UserError(f"Only one column can have the role {role}.")
    for use in (Use.SOURCE, Use.MIX, Use.BATCH, Use.DATE):
        if sum(answer.use is use for answer in answers.values()) > 1:
            raise UserError(f"Only one column can be the {use}.")
