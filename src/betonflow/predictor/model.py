"""The saved model as users meet it: tables go in, and tables come out."""

from collections.abc import Mapping, Sequence

import pandas as pd

from betonflow.config.study import CaseLayout, Layout
from betonflow.files import StrPath
from betonflow.predictor.adapt import adapt_to
from betonflow.predictor.answers import Questions, complete
from betonflow.predictor.forecaster import Forecaster
from betonflow.predictor.format.file import read_model, write_model
from betonflow.predictor.score import score_on
from betonflow.reading.cases import Rows, read_cases

Headers = Mapping[str, str | Sequence[str]]


class SavedModel(Forecaster):
    """A trained model with its validated error, which predicts, scores and adapts on tables.

    Each method finds the model's columns by their headers, and raises `UserError` where it cannot
    tell. `columns` then names them, as `--column` does: `{"cement": "CEM I"}`. The
    `attrs["remarks"]` of a returned table say which columns were used.
    """

    def predict(
        self,
        cases: Rows,
        layout: Layout | None = None,
        *,
        columns: Headers | None = None,
        level: float | None = None,
        specified: float | None = None,
        reach: float | None = None,
        early: Mapping[float, str | float] | None = None,
    ) -> pd.DataFrame:
        """A copy of `cases` with `prediction`, `lower`, `upper` and `warning` added.

        `cases` is a frame, one case as a mapping, or a file. Inputs are matched by name, and a
        category is given by its name or its code. `specified` adds `chance_below`, and `reach`
        adds `age_to_reach`. `early` maps an age to the column of results at it, or to one result.
        A column that already has an added name is kept as, say, `prediction_given`. A model of
        synthetic data also adds `data`.
        """
        questions = Questions(level, specified, reach, early or {})
        found = read_cases(cases, self.card.inputs, CaseLayout.of(layout, columns))
        table = complete(self, found, questions)
        table.attrs["remarks"] = [*found.notes, *found.finder.remarks()]
        return table

    def score(
        self, tests: Rows, layout: Layout | None = None, *, columns: Headers | None = None
    ) -> pd.DataFrame:
        """The errors on measured rows: on all, and on those with and without a warning."""
        report = score_on(self, tests, CaseLayout.of(layout, columns))
        report.scores.attrs["remarks"] = report.remarks
        return report.scores

    def adapt(
        self, tests: Rows, layout: Layout | None = None, *, columns: Headers | None = None
    ) -> "SavedModel":
        """A new model for the laboratory that made these tests."""
        return adapt_to(self, tests, CaseLayout.of(layout, columns))[0]

    def save(self, path: StrPath) -> None:
        write_model(self, path)


def load_model(path: StrPath) -> SavedModel:
    """Open a model file. Nothing in it is run as code; a faulty one raises `UserError`."""
    return read_model(path, SavedModel)
