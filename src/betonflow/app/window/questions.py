"""The bar of further questions: the interval's level, a specified value, and early results."""

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk

import numpy as np

from betonflow.app.window.form import read_number
from betonflow.app.window.look import em
from betonflow.config.study import Input
from betonflow.errors import UserError
from betonflow.predictor.answers import Questions
from betonflow.predictor.model import SavedModel

_EARLY_DAYS = (3, 7)


class QuestionBar(ttk.Frame):
    def __init__(self, parent: tk.Misc, model: SavedModel, on_change: Callable[[], None]) -> None:
        super().__init__(parent)
        card = model.card
        self._model = model
        self._on_change = on_change
        # A Tk variable stops working once nothing in Python refers to it.
        self._texts: list[tk.StringVar] = []
        self._mix, self._early_of_mix = b"", dict[bytes, list[str]]()
        self.level = self._box("Level (%)", f"{100 * card.accuracy.level:g}", 4)
        self.specified = self._box("Specified", "", 6)
        self.early = [
            (self._box(label, f"{age}", 3), self._box("=", "", 6))
            for label, age in zip(("Result at age", "and at"), _EARLY_DAYS, strict=True)
            if card.age and model.has_posterior
        ]

    def read(self) -> Questions:
        """Return what was entered. Raise `UserError` if an entry is invalid."""
        level = self._number(self.level, "Level")
        specified = self._number(self.specified, "Specified")
        early: dict[float, str | float] = {}
        for boxes in self.early:
            age, value = (self._number(box, "Early result") for box in boxes)
            if value is not None:
                if age is None or age in early:
                    raise UserError("Each early result needs an age of its own.")
                early[age] = value
        if level is not None and not 50 <= level <= 99.9:
            raise UserError("The level is from 50 to 99.9 per cent.")
        questions = Questions(level and level / 100, specified, None, early)
        questions.check(self._model)
        return questions

    def follow_mix(self, mix: bytes) -> None:
        """Show the early results that were entered for this mix, and keep those of the last one."""
        if mix == self._mix:
            return
        boxes = [box for pair in self.early for box in pair]
        self._early_of_mix.pop(self._mix, None)
        if any(result.get() for _, result in self.early):
            self._early_of_mix[self._mix] = [box.get() for box in boxes]
        self._mix = mix
        blank = [text for age, _ in self.early for text in (age.get(), "")]
        for box, text in zip(boxes, self._early_of_mix.get(mix, blank), strict=True):
            if box.get() != text:
                box.delete(0, "end")
                box.insert(0, text)

    def _box(self, label: str, text: str, width: int) -> ttk.Entry:
        self._texts.append(variable := tk.StringVar(self, text))
        variable.trace_add("write", lambda *_: self._on_change())
        ttk.Label(self, text=label).pack(side="left", padx=(0, em(self, 0.4)))
        box = ttk.Entry(self, textvariable=variable, width=width, justify="right")
        box.pack(side="left", padx=(0, em(self, 0.8)))
        return box

    def _number(self, box: ttk.Entry, name: str) -> float | None:
        try:
            value = read_number(box.get(), Input(column=name, signed=True))
        except UserError as fault:
            raise UserError(f"{name}: {str(fault).lower()}.") from None
        return None if np.isnan(value) else value
