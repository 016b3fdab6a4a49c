"""One model's page: the form on the left, and the prediction and charts on the right."""

import tkinter as tk
from functools import partial
from tkinter import ttk

import numpy as np

from betonflow.app.window import answers
from betonflow.app.window.charts import Chart, draw_contributions, draw_curve
from betonflow.app.window.form import Form
from betonflow.app.window.look import em, paragraph, shortened
from betonflow.app.window.questions import QuestionBar
from betonflow.app.window.worker import Worker
from betonflow.errors import UserError
from betonflow.explain.shap_values import Contributions
from betonflow.predictor.answers import Questions
from betonflow.predictor.card import with_unit
from betonflow.predictor.model import SavedModel
from betonflow.reading.text import listed, text_of
from betonflow.reports.wording import percent

# Wait this long after a keystroke, so that typing 350 does not first predict for 3 and 35.
_PAUSE_MS = 150
NO_NUMBER, WORKING = "–", "Working…"


class Page(ttk.Frame):
    """Shows the form and its results.

    Any edit clears all results at once. The prediction and the two charts are then computed in the
    background, and each appears when it is ready.
    """

    def __init__(self, parent: tk.Misc, model: SavedModel) -> None:
        super().__init__(parent)
        self.model = model
        self.form = Form(self, model, self._changed)
        self.form.pack(side="left", fill="y")
        results = ttk.Frame(self, padding=(em(self, 1.5), em(self, 0.8), em(self, 1.2), 0))
        results.pack(side="left", fill="both", expand=True)
        self._build_answer(results)
        self._build_charts(results)
        self._predicting = Worker(self, lambda error: self._clear(text_of(error), fault=True))
        self._varying = Worker(self, partial(self._chart_failed, self.curve))
        self._explaining = Worker(self, partial(self._chart_failed, self.shap))
        self._answered: tuple[np.ndarray, Questions] | None = None
        self._pause = ""
        self.reset()

    def reset(self) -> None:
        """Fill the form with a typical tested case."""
        self.form.fill(self.model.typical_case)

    def stop(self) -> None:
        self._clear("", fault=False)
        for worker in (self._predicting, self._varying, self._explaining):
            worker.stop()

    def _build_answer(self, parent: ttk.Frame) -> None:
        card = self.model.card
        heading = shortened(text_of(card.target.name), 120)
        heading += ", predicted from synthetic data" if card.synthetic else ", predicted"
        paragraph(parent, heading, "Heading.TLabel").pack(fill="x")
        line = ttk.Frame(parent)
        line.pack(fill="x")
        self.number = ttk.Label(line, style="Number.TLabel")
        self.interval = ttk.Label(line, style="Interval.TLabel")
        self.number.pack(side="left")
        self.interval.pack(side="left", anchor="s", padx=em(self, 1.5), pady=em(self, 0.45))
        self.details = paragraph(parent, "", "TLabel")
        self.details.pack(fill="x")
        self.questions = QuestionBar(parent, self.model, self._changed)
        self.questions.pack(fill="x", pady=em(self, 0.4))
        self.warning = paragraph(parent, "", "Calm.TLabel")
        self.warning.pack(fill="x", pady=(em(self, 0.4), em(self)))

    def _build_charts(self, parent: ttk.Frame) -> None:
        card = self.model.card
        charts = ttk.Frame(parent)
        charts.pack(fill="both", expand=True)
        charts.columnconfigure((0, 1), weight=1, uniform="charts")
        charts.rowconfigure(1, weight=1)
        self.shap_heading = ttk.Label(charts, text="What moves it (SHAP)", style="Heading.TLabel")
        self.shap_heading.grid(row=0, column=0, sticky="w")
        chooser = ttk.Frame(charts)
        chooser.grid(row=0, column=1, sticky="ew")
        label = ttk.Label(chooser, text="What if I change", underline=0, style="Heading.TLabel")
        label.pack(side="left", padx=(0, em(self, 0.6)))
        names = [shortened(text_of(item.name), 90) for item in card.inputs]
        style = "Wide.TCombobox" if max(map(len, names)) > 24 else "TCombobox"
        self.chosen = ttk.Combobox(chooser, values=names, state="readonly", width=1, style=style)
        self.chosen.current(card.inputs.index(card.age) if card.age else 0)
        self.chosen.bind("<<ComboboxSelected>>", lambda _: self._update_curve())
        self.chosen.pack(side="left", fill="x", expand=True)
        self.shap, self.curve = Chart(charts), Chart(charts)
        self.shap.frame.grid(row=1, column=0, sticky="nsew", pady=em(self, 0.4), padx=(0, em(self)))
        self.curve.frame.grid(row=1, column=1, sticky="nsew", pady=em(self, 0.4))

    def _clear(self, message: str, *, fault: bool) -> None:
        """Cancel pending work, blank every result, and show `message` (as an error if `fault`)."""
        if self._pause:
            self.after_cancel(self._pause)
        self._pause, self._answered = "", None
        for worker in (self._predicting, self._varying, self._explaining):
            worker.cancel()
        self.number.configure(text=NO_NUMBER)
        self.interval.configure(text="")
        self.details.configure(text="")
        self.warning.configure(text=message, style="Fault.Calm.TLabel" if fault else "Calm.TLabel")
        for chart in (self.shap, self.curve):
            chart.hide("" if fault else WORKING)

    def _changed(self) -> None:
        """Validate the form after an edit, and schedule a new prediction."""
        if (case := self.form.case()) is None:
            names = listed([text_of(item.name) for item in self.form.faulty()], 3)
            self._clear(f"Correct {names} to get a prediction.", fault=True)
            return
        # An early result is of one batch, at whatever age, and says nothing about another mix.
        self.questions.follow_mix(case[self.model.domain.mix].tobytes())
        try:
            questions = self.questions.read()
        except UserError as fault:
            self._clear(str(fault), fault=True)
            return
        self._clear(WORKING, fault=False)
        job = partial(answers.answer_case, self.model, case, questions)
        show = partial(self._show_answer, case, questions)
        self._pause = self.after(_PAUSE_MS, self._predicting.start, job, show)

    def _show_answer(self, case: np.ndarray, questions: Questions, answer: answers.Answer) -> None:
        if np.isnan(answer.prediction):
            self._clear(answer.warning, fault=True)
            return
        card = self.model.card
        details = answers.proportions(self.model, case)
        if isinstance(questions.specified, float):
            chance = percent(float(np.clip(answer.chance_below, 0.001, 0.999)))
            details.insert(
                0, f"Chance of a test below {card.amount(questions.specified)}: {chance}"
            )
        details += [f"Given {result:g} at age {age:g}" for age, result in questions.early.items()]
        self.details.configure(text="  ·  ".join(details))
        value, lower, upper = (
            f"{number:z.{card.places}f}"
            for number in (answer.prediction, answer.lower, answer.upper)
        )
        span = with_unit(f"{lower} to {upper}", card.target.unit)
        self.number.configure(text=with_unit(value, card.target.unit))
        kind = f" for a {answer.kind}" if answer.kind else ""
        level = 100 * (questions.level or card.accuracy.level)
        self.interval.configure(text=f"{level:g}% interval{kind}: {span}")
        if answer.warning:
            self.warning.configure(text=shortened(answer.warning, 500), style="Caution.Calm.TLabel")
        else:
            self.warning.configure(text="Inside the tested ranges, and near a tested mix.")
        self._answered = case, questions
        self._update_curve()
        job = partial(answers.contributions, self.model, case)
        self._explaining.start(job, partial(self._show_contributions, case))

    def _update_curve(self) -> None:
        """Start computing the what-if curve for the input that is selected in the drop-down."""
        if self._answered is None:
            return
        case, questions = self._answered
        j = self.chosen.current()

        def show(curve: answers.Curve) -> None:
            if len(curve.values) < 2:
                self.curve.hide("This input did not vary in the tests.")
                return
            self.curve.show(lambda axes: draw_curve(axes, self.model, j, case[j], curve))

        self.curve.hide(WORKING)
        self._varying.start(partial(answers.what_if, self.model, case, j, questions), show)

    def _show_contributions(self, case: np.ndarray, found: Contributions) -> None:
        kind = "SHAP, sampled" if found.permutations else "SHAP"
        self.shap_heading.configure(text=f"What moves it ({kind})")
        card, values = self.model.card, found.values[0]
        self.shap.show(lambda axes: draw_contributions(axes, card, case, found.base, values))

    @staticmethod
    def _chart_failed(chart: Chart, error: BaseException) -> None:
        chart.hide(f"This chart could not be made: {text_of(error)}")
