"""The saved model as users meet it: tables go in, and tables come out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from betonflow.config.study import CaseLayout, Layout, Shape
from betonflow.files import StrPath
from betonflow.predictor.adapt import adapt_to
from betonflow.predictor.answers import Questions, complete
from betonflow.predictor.case_labels import read_model_cases
from betonflow.predictor.forecaster import Forecaster
from betonflow.predictor.format.file import read_model, write_model
from betonflow.predictor.score import score_on
from betonflow.reading.cases import Rows

Headers = Mapping[str, str | Sequence[str]]


class SavedModel(Forecaster):
    """A trained model with its validated error, which predicts, scores and adapts on tables.

    Each method finds the model's columns by their headers, and raises `UserError` where it cannot
    tell. `columns` then names them, as `--column` does: `{"cement": "CEM I"}`. The
    `attrs["remarks"]` of a returned table say which columns were used.
    """

    remarks: Sequence[str] = ()

    def predict(
        self,
        cases: Rows,
        layout: Layout | None = None,
        *,
        columns: Headers | None = None,
        level: float | None = None,
        specified: float | str | None = None,
        reach: float | None = None,
        early: Mapping[float, str | float] | None = None,
        temperature: float | None = None,
        specimen: Shape | None = None,
    ) -> pd.DataFrame:
        """Return a copy of `cases` with `prediction`, `lower`, `upper` and `warning` added.

        `cases` is a frame, one case as a mapping, or a file. Inputs are matched by name, and a
        category is given by its name or its code. `specified`, which is a value, a class or a
        column of either, adds `chance_below`; `specimen` says which value of a class counts.
        `reach` adds `age_to_reach`. `early` maps an age to the column of results at it, or to one
        result. `temperature`, in °C, converts the cases' ages by maturity.

        A column that already has an added name is kept as, say, `prediction_given`. A model that
        knows sources or mixes adds `interval_for`, and one of synthetic data adds `data`.
        """
        questions = Questions(level, specified, reach, early or {}, temperature, specimen)
        found = read_model_cases(self, cases, CaseLayout.of(layout, columns))
        table, remarks = complete(self, found, questions)
        table.attrs["remarks"] = remarks
        return table

    def score(
        self, tests: Rows, layout: Layout | None = None, *, columns: Headers | None = None
    ) -> pd.DataFrame:
        """The errors on measured rows: on all, and on those with and without a warning."""
        report = score_on(self, tests, CaseLayout.of(layout, columns))
        report.scores.attrs["remarks"] = report.remarks
        return report.scores

    def adapt(
        self,
        tests: Rows,
        layout: Layout | None = None,
        *,
        columns: Headers | None = None,
        extend: bool = False,
        specimen: Shape | None = None,
    ) -> "SavedModel":
        """Return a new model for the laboratory that made these tests.

        `extend` accepts inputs far outside the tested range. Results that do not fit the others,
        and corrections of earlier ones, are named in the new model's `remarks`.
        """
        layout = CaseLayout.of(layout, columns)
        adapted, remarks = adapt_to(self, tests, layout, extend=extend, specimen=specimen)
        return adapted.with_remarks(remarks)

    def with_remarks(self, remarks: Sequence[str]) -> "SavedModel":
        """Return the same model, with `remarks` on how it was made. These are not saved."""
        model = replace(self)
        vars(model)["remarks"] = remarks
        return model

    def save(self, path: StrPath) -> None:
        write_model(self, path)


def load_model(path: StrPath) -> SavedModel:
    """Open a model file. Nothing in it is run as code; a faulty one raises `UserError`."""
    return read_model(path, SavedModel)
