"""The form: one field for each of a model's inputs, in a panel that scrolls."""

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk

import numpy as np

from betonflow.app.window.look import PANEL, em, shortened
from betonflow.config.study import Input
from betonflow.errors import UserError
from betonflow.predictor.cautions import tested_range
from betonflow.predictor.model import SavedModel
from betonflow.reading.headers import expected_unit
from betonflow.reading.numbers import scan_numbers
from betonflow.reading.table import Table
from betonflow.reading.text import counted, text_of

NOT_KNOWN = "(not known)"
_HINT = "Hint.Panel.TLabel"


def read_number(text: str, item: Input) -> float:
    """Parse typed text by the same rules as a file's cell. NaN means a blank to be imputed."""
    cell = Table("", ("",), ("",), np.ones(1), np.array([[text.strip()]], object), separator=",")
    numbers = scan_numbers(cell, 0, expected_unit(item))
    kind, value = numbers.kinds[0], float(numbers.values[0])
    if kind == "ambiguous":
        whole, fraction = (text.strip().replace(",", mark) for mark in ("", "."))
        raise UserError(f"Write {whole} or {fraction}")
    if kind in ("text", "other unit", "error", "unsaved") or np.isinf(value):
        raise UserError("Not a number")
    if value < 0 and not item.signed:
        raise UserError("Cannot be negative")
    return 0 if kind in ("blank", "dash") and item.blank_is_zero else value


class Field:
    """The widgets for input `j`: its label, its entry box, and a hint with its range or error."""

    def __init__(self, parent: ttk.Frame, model: SavedModel, j: int) -> None:
        self.item = item = model.card.inputs[j]
        self.text = tk.StringVar(parent)
        self._low, self._high = model.domain.low[j], model.domain.high[j]
        columns, codes = model.domain.tested_levels.T
        self._tested = codes[columns == j]
        self._codes: dict[str, float] = {text_of(n): c for c, n in (item.levels or {}).items()}
        self._codes.setdefault(NOT_KNOWN, np.nan)
        self.row = ttk.Frame(parent, style="Panel.TFrame", padding=(em(parent), em(parent, 0.4)))
        self.row.columnconfigure(0, weight=1)
        name = shortened(text_of(item.name_with_unit), 120)
        label = ttk.Label(self.row, text=name, style="Panel.TLabel", wraplength=em(parent, 15))
        self.hint = ttk.Label(self.row, style=_HINT, wraplength=em(parent, 15))
        label.grid(row=0, column=0, sticky="w")
        self.hint.grid(row=1, column=0, sticky="w")
        self.box: ttk.Entry
        if item.levels:
            names = list(self._codes)
            self.box = ttk.Combobox(self.row, textvariable=self.text, values=names, width=1)
            self.box.state(["readonly"])
        else:
            self.box = ttk.Entry(self.row, textvariable=self.text, width=1, justify="right")
        if item.levels and max(map(len, names)) > 12:
            # Long level names get the panel's whole width.
            self.box.grid(row=2, column=0, columnspan=2, sticky="ew", pady=(2, 0))
        else:
            self.row.columnconfigure(1, minsize=em(parent, 9))
            self.box.grid(row=0, column=1, rowspan=2, sticky="ew")

    def show(self, value: float) -> None:
        levels = self.item.levels
        if np.isnan(value):
            self.text.set(NOT_KNOWN if levels else "")
        else:
            self.text.set(text_of(levels[int(value)] if levels else value))

    def read(self) -> float | None:
        """Update the hint and return the value, or None if the entry is invalid."""
        try:
            value, hint, doubtful = self._read_level() if self.item.levels else self._read_amount()
        except UserError as fault:
            self.box.state(["invalid"])
            self.hint.configure(text=str(fault), style=f"Fault.{_HINT}")
            return None
        self.box.state(["!invalid"])
        if np.isnan(value):
            hint, doubtful = "Blank: a typical value is imputed", True
        self.hint.configure(text=hint, style=f"Outside.{_HINT}" if doubtful else _HINT)
        return value

    def _read_level(self) -> tuple[float, str, bool]:
        code = self._codes[self.text.get()]
        if code not in self._tested:
            return code, "This level was never tested", True
        return code, f"{counted(len(self._tested), 'level')} tested", False

    def _read_amount(self) -> tuple[float, str, bool]:
        value = read_number(self.text.get(), self.item)
        span = tested_range(self.item, self._low, self._high)
        if value == 0 and not any(map(str.isdigit, self.text.get())):
            return value, "Blank: taken as 0", True
        inside = self._low <= value <= self._high
        return value, f"Tested: {span}" if inside else f"Outside {span}", not inside


class Form(ttk.Frame):
    """A scrolling panel with a field for each input. It calls `on_change` after every edit."""

    def __init__(self, parent: tk.Misc, model: SavedModel, on_change: Callable[[], None]) -> None:
        super().__init__(parent, style="Panel.TFrame")
        width = em(self, 27)
        self.canvas = tk.Canvas(
            self, width=width, height=1, background=PANEL, highlightthickness=0, takefocus=False
        )
        self._bar = ttk.Scrollbar(self, command=self.canvas.yview, takefocus=False)
        self._rows = ttk.Frame(self.canvas, style="Panel.TFrame", padding=(0, em(self, 0.6)))
        self.canvas.create_window(0, 0, window=self._rows, anchor="nw", width=width)
        self.canvas.configure(yscrollcommand=self._bar.set)
        self.canvas.pack(side="left", fill="y")
        self.fields = [Field(self._rows, model, j) for j in range(len(model.card.inputs))]
        self._values: dict[Field, float | None] = {}
        self._on_change = on_change
        for field in self.fields:
            self._attach(field)
        for widget in (self.canvas, self._rows):
            widget.bind("<Configure>", lambda _: self._fit())
        self._bind_wheel(self)

    def fill(self, case: np.ndarray) -> None:
        for field, value in zip(self.fields, case, strict=True):
            field.show(value)

    def case(self) -> np.ndarray | None:
        """Return the entered values in the model's order, or None if any is invalid."""
        return None if self.faulty() else np.array([self._values[f] for f in self.fields], float)

    def faulty(self) -> list[Input]:
        """Return the inputs whose entry is invalid."""
        return [field.item for field in self.fields if self._values.get(field) is None]

    def _attach(self, field: Field) -> None:
        def changed(*_: object) -> None:
            self._values[field] = field.read()
            self._on_change()

        field.row.pack(fill="x")
        field.text.trace_add("write", changed)
        field.box.bind("<FocusIn>", lambda _: self._reveal(field.row))
        for key in ("<Return>", "<KP_Enter>"):
            field.box.bind(key, lambda _: field.box.event_generate("<<NextWindow>>"))

    def _fit(self) -> None:
        """Update the scroll region, and show the scrollbar only if the fields do not all fit."""
        needed, shown = self._rows.winfo_reqheight(), self.canvas.winfo_height()
        self.canvas.configure(scrollregion=(0, 0, 0, max(needed, shown)))
        if needed > shown:
            self._bar.pack(side="right", fill="y")
        else:
            self._bar.pack_forget()

    def _reveal(self, row: ttk.Frame) -> None:
        """Scroll just far enough to bring `row` into view."""
        top, shown = self.canvas.canvasy(0), self.canvas.winfo_height()
        wanted = min(max(top, row.winfo_y() + row.winfo_height() - shown), row.winfo_y())
        self.canvas.yview_moveto(wanted / self._rows.winfo_reqheight())

    def _bind_wheel(self, widget: tk.Misc) -> None:
        def scroll(event: "tk.Event[tk.Misc]") -> None:
            self.canvas.yview_scroll(-1 if event.num == 4 or event.delta > 0 else 1, "units")

        for wheel in ("<MouseWheel>", "<Button-4>", "<Button-5>"):
            widget.bind(wheel, scroll)
        for child in widget.winfo_children():
            self._bind_wheel(child)
