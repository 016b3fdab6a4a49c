"""Questions to the user, as plain lines of text. They are put only in a terminal."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from betonflow.config.study import SHAPES, CaseLayout, Shape
from betonflow.errors import ColumnQuestion, UserError
from betonflow.reading.text import quoted, text_of

if TYPE_CHECKING:
    from betonflow.drafting.columns import Column
    from betonflow.drafting.options import Answer
    from betonflow.drafting.questions import Question

T = TypeVar("T")


def can_ask() -> bool:
    """Return whether somebody can see a question and answer it."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def ask_about_columns(question: Question) -> Mapping[Column, Answer] | None:
    """Show what the columns are taken for. If that is wrong, ask about each in turn."""
    from betonflow.drafting.questions import name_of

    if question.problem:
        _say(f"That answer cannot be used. {question.problem}")
    _say(f"\n{question.text}")
    for column, answer in question.defaults.items():
        _say(f"  {quoted(column.header)} ({text_of(column.examples)}): {name_of(answer)}")
    while (reply := _read("Is that right? [Y]es, [n]o, or [s]kip for now: ")[:1]) not in "yns":
        _say("Type y, n or s, or just press Enter.")
    if reply != "n":
        return None if reply == "s" else question.defaults
    answers = {}
    for column, default in question.defaults.items():
        choices = list(dict.fromkeys([*question.choices, default]))
        text = f"{quoted(column.header)} ({text_of(column.examples)}) is"
        names = [*map(name_of, choices), *["something else"] * bool(question.others)]
        if (chosen := choose(text, names, choices.index(default))) == len(choices):
            choices = list(dict.fromkeys([*question.others, default]))
            chosen = choose(text, list(map(name_of, choices)), choices.index(default))
        answers[column] = choices[chosen]
    return answers


def with_column_questions(work: Callable[[CaseLayout], T], layout: CaseLayout) -> T:
    """Do some work on a table. Whenever it cannot tell a column, ask, and start again."""
    while True:
        try:
            return work(layout)
        except ColumnQuestion as question:
            if not (can_ask() and question.choices) or question.name in layout.columns:
                raise
            _say(question.problem)
            together = [question.choices] if question.may_be_several else []
            answers = [*([header] for header in question.choices), *together, [""]]
            choices = [
                *map(quoted, question.choices),
                *["all of these, added up"] * len(together),
                "none of these",
            ]
            chosen = choose(f"Which column is {quoted(question.name)}?", choices, len(choices) - 1)
            headers = tuple(answers[chosen])
            layout = layout.model_copy(
                update={"columns": layout.columns | {question.name: headers}}
            )


def ask_shape() -> Shape | None:
    text = "A class such as C30/37 means 30 MPa on cylinders and 37 on cubes. The specimens are"
    return (*SHAPES, None)[
        choose(text, ["cubes", "cylinders", "not known: take the stricter value"], 2)
    ]


def choose(text: str, choices: Sequence[str], default: int) -> int:
    """Offer numbered choices, and return the position of the one that is chosen."""
    _say(text)
    for number, choice in enumerate(choices, 1):
        _say(f"  {number:2}  {choice}")
    while reply := _read(f"Number [{default + 1}]: "):
        if reply.isdecimal() and 1 <= int(reply) <= len(choices):
            return int(reply) - 1
        _say(f"Type a number from 1 to {len(choices)}, or just press Enter.")
    return default


def _say(text: str) -> None:
    print(text, file=sys.stderr)


def _read(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        raise UserError("The question was not answered.")
    return line.strip().lower()
