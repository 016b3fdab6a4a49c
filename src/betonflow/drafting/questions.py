"""The readings that are not sure, grouped into a few questions."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from betonflow.config.study import Unconfirmed
from betonflow.drafting.columns import Column
from betonflow.drafting.options import Answer
from betonflow.drafting.readings import Reading, Topic, Use
from betonflow.mix.roles import Role
from betonflow.reading.text import listed, quoted

_INPUT, _LEFT_OUT = Answer(Use.INPUT), Answer(Use.LEFT_OUT)
_ROLE_NAMES: dict[Role, str] = {
    "cement": "cement",
    "slag": "slag",
    "fly_ash": "fly ash",
    "silica_fume": "silica fume",
    "other_binder": "another binder",
    "water": "the water",
    "superplasticizer": "superplasticiser",
    "coarse_aggregate": "coarse aggregate",
    "fine_aggregate": "fine aggregate",
    "other_ingredient": "another ingredient",
    "water_binder_ratio": "the water/binder ratio",
    "age": "the age at testing",
}
_ANSWER_NAMES = {Answer(Use.INPUT, role): name for role, name in _ROLE_NAMES.items()} | {
    _INPUT: "an ordinary input",
    _LEFT_OUT: "left out",
    Answer(Use.INPUT, is_category=True): "a category",
    Answer(Use.TARGET): "a result of the same test",
    Answer(Use.SOURCE): "the paper or laboratory",
    Answer(Use.MIX): "the name of the mix",
    Answer(Use.BATCH): "the batch or ticket",
    Answer(Use.DATE): "the casting date",
    Answer(Use.CLASS): "the strength class",
}
_LABELS = [Answer(use) for use in (Use.SOURCE, Use.MIX, Use.BATCH, Use.DATE, Use.CLASS)]
# Each topic's question, and the answers that it offers for a column.
_TOPICS = {
    Topic.INGREDIENT: (
        "What are these in the mix?",
        [*(Answer(Use.INPUT, role) for role in _ROLE_NAMES), _INPUT, _LEFT_OUT],
    ),
    Topic.AGE: (
        "Which of these is the age at testing?",
        [Answer(Use.INPUT, "age"), _INPUT, _LEFT_OUT],
    ),
    Topic.SAME_TEST: (
        "Are these the same test as the target?",
        [Answer(Use.TARGET), _INPUT, _LEFT_OUT],
    ),
    Topic.KNOWN_BEFORE: (
        "Would you know these before the test? Only then can they be inputs.",
        [_INPUT, _LEFT_OUT],
    ),
    Topic.LABEL: ("What do these name?", [*_LABELS, _INPUT, _LEFT_OUT]),
    Topic.CODES: (
        "Are these numbers quantities, or codes for categories?",
        [_INPUT, Answer(Use.INPUT, is_category=True), _LEFT_OUT],
    ),
}


@dataclass(frozen=True)
class Question:
    """`defaults` has what each column is taken for, and `choices` what else it could be.

    `others` are the remaining answers, which are offered only on request. `problem` says why the
    user's last answer to it could not be used.
    """

    topic: Topic | None
    text: str
    defaults: Mapping[Column, Answer]
    choices: list[Answer]
    others: Sequence[Answer] = ()
    problem: str = ""

    def for_study(self) -> Unconfirmed:
        """Word the question for the study file, with what was assumed."""
        by_answer: dict[Answer, list[str]] = {}
        for column, answer in self.defaults.items():
            by_answer.setdefault(answer, []).append(quoted(column.header))
        assumed = [f"{listed(names, 30)}: {name_of(answer)}" for answer, names in by_answer.items()]
        headers = tuple(column.header for column in self.defaults)
        text = f"{self.text} Assumed: {'; '.join(assumed)}."
        return Unconfirmed(columns=headers, question=text, topic=str(self.topic or ""))


# Puts a question to the user. Returns an answer for each column, or None if she does not know.
Ask = Callable[[Question], Mapping[Column, Answer] | None]


def name_of(answer: Answer) -> str:
    return _ANSWER_NAMES[answer]


def answer_of(reading: Reading) -> Answer:
    return Answer(reading.use, reading.role, reading.is_category)


def open_questions(
    readings: Mapping[Column, Reading], confirmed: Collection[str], has_age: bool
) -> list[Question]:
    questions = []
    for topic in _TOPICS:
        defaults = {
            column: answer_of(reading)
            for column, reading in readings.items()
            if reading.is_open and reading.topic is topic and column.header not in confirmed
        }
        if defaults:
            questions.append(_question(topic, defaults, has_age))
    return questions


def question_about(
    defaults: Mapping[Column, Answer], entry: Unconfirmed, has_age: bool
) -> Question:
    """Rebuild a question from its entry in a study file, which the user may have written."""
    if entry.topic in _TOPICS:
        return _question(Topic(entry.topic), defaults, has_age)
    choices = [answer for answer in _ANSWER_NAMES if answer.use is not Use.TARGET]
    return Question(None, entry.question, defaults, choices)


def _question(topic: Topic, defaults: Mapping[Column, Answer], has_age: bool) -> Question:
    """`has_age` says that the age comes with the results, so that no column can be it."""
    text, likely = _TOPICS[topic]
    possible = [answer for answer in _ANSWER_NAMES if not (has_age and answer.role == "age")]
    others = [
        answer for answer in possible if answer not in likely and answer.use is not Use.TARGET
    ]
    return Question(
        topic, text, defaults, [answer for answer in likely if answer in possible], others
    )
