"""Reading an existing study's table again, to describe it and to put its open questions."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from betonflow.config.settings import validate
from betonflow.config.study import Input, Study, Unconfirmed, Variable
from betonflow.data.ingest import clean_table, open_study_table
from betonflow.drafting.account import describe_study, uses_in
from betonflow.drafting.columns import Column
from betonflow.drafting.draft import Drafter
from betonflow.drafting.options import Answer, InitOptions
from betonflow.drafting.questions import Ask, question_about
from betonflow.drafting.readings import LABEL_KEYS, Reading, Use
from betonflow.errors import UserError
from betonflow.reading.headers import matches
from betonflow.reading.vocabulary import Vocabulary


class Review:
    """A study and its table. `project` is the folder that may add to the vocabulary."""

    def __init__(self, study: Study, file: Path, project: Path | None = None) -> None:
        self.study, self._table = study, open_study_table(study, file)
        self._drafter = Drafter(self._table, study.data, study.title, Vocabulary(project))

    def describe(self) -> str:
        """Describe the study, and warn of inputs that `init` would surely not take."""
        clean = clean_table(self.study, self._table)
        return describe_study(self.study, self._table, clean, self._readings())

    def ask_again(self, ask: Ask) -> Iterator[None]:
        """Put the open questions. After each answer, change the study and yield."""
        for entry in self.study.unconfirmed:
            present, problem = self._answers(), ""
            columns = [
                self._drafter.columns[j]
                for header in entry.columns
                for j in matches(Variable(column=header), self._table.headers)
            ]
            defaults = {column: present[column.header] for column in columns}
            question = question_about(defaults, entry, self.study.target.gives_age)
            # A question about columns that have left the table needs no answer.
            while (
                answers := ask(replace(question, problem=problem)) if defaults else {}
            ) is not None:
                changes = {c.header: own for c, own in answers.items() if own != defaults[c]}
                try:
                    answered = self._answered(entry, changes)
                    clean_table(answered, self._table)
                except UserError as error:
                    if not changes:
                        raise
                    problem = str(error)
                else:
                    self.study = answered
                    yield
                    break

    def _answers(self) -> dict[str, Answer]:
        """Return what the study now takes each column for, by header."""
        uses, answers = uses_in(self.study, self._table), {}
        for column in self._drafter.columns:
            use = uses.get(column.position, Use.LEFT_OUT)
            if isinstance(use, Input):
                answers[column.header] = Answer(
                    Use.INPUT, use.role, bool(use.levels) and column.is_number
                )
            elif column.header:
                answers[column.header] = Answer(use)
        return answers

    def _target_header(self) -> str:
        return self._drafter.columns[self._table.locate([self.study.target])[0]].header

    def _readings(self) -> Mapping[Column, Reading]:
        """Decide the study's inputs afresh, with all the other columns as the study has them."""
        others = {
            h: own for h, own in self._answers().items() if own.use not in (Use.INPUT, Use.TARGET)
        }
        return self._drafter.readings(InitOptions(self._target_header(), answers=others))

    def _answered(self, entry: Unconfirmed, changes: Mapping[str, Answer]) -> Study:
        """Apply the answers to their own columns, and leave the rest of the study as it is."""
        study = self.study
        keys: dict[str, Any] = dict(study) | {
            "unconfirmed": tuple(own for own in study.unconfirmed if own != entry)
        }
        if not changes:
            return validate(Study, keys, "That answer")
        answers = self._answers()
        # A column that takes a use which only one can have displaces the one that had it.
        for answer in changes.values():
            if answer.use in LABEL_KEYS or answer.role in ("age", "water_binder_ratio"):
                displaced = replace(answer, role=None) if answer.role else Answer(Use.LEFT_OUT)
                changes = {h: displaced for h, own in answers.items() if own == answer} | dict(
                    changes
                )
        target = self._target_header()
        answers = {h: own for h, own in (answers | dict(changes)).items() if h != target}
        fresh = self._drafter.draft(InitOptions(target, answers=answers)).study

        def is_changed(item: Variable) -> bool:
            return bool(matches(item, list(changes)))

        new = {item.column: item for item in fresh.inputs if is_changed(item)}
        inputs = [new.pop(item.column, None) if is_changed(item) else item for item in study.inputs]
        keys["inputs"] = (*filter(None, inputs), *new.values())
        keys["left_out"] = {h: why for h, why in study.left_out.items() if h not in changes}
        keys["left_out"] |= {h: "as asked" for h, own in changes.items() if own.use is Use.LEFT_OUT}
        for use, key in LABEL_KEYS.items():
            if keys[key] in changes or any(own.use is use for own in changes.values()):
                keys[key] = getattr(fresh, key)
        if set(changes) & set(study.target.headers):
            layout = {
                key: getattr(fresh.target, key) for key in ("ages", "age_columns", "specimens")
            }
            keys["target"] = study.target.model_copy(update=layout)
            if not fresh.target.gives_age and study.target.gives_age:
                keys["inputs"] = tuple(item for item in keys["inputs"] if item.role != "age")
        return validate(Study, keys, "That answer")
