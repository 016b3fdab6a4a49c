"""A register's batches as a model sees them, and how their results compare with its predictions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from betonflow.config.study import Layout
from betonflow.errors import UserError
from betonflow.models.hierarchy.model import Labels
from betonflow.models.hierarchy.variance_components import robust_variance
from betonflow.monitoring.records import Records
from betonflow.predictor.adapt import NoNewTestsError
from betonflow.predictor.case_labels import labels_of, optional_inputs, with_recipes
from betonflow.predictor.model import SavedModel
from betonflow.reading.cases import read_cases
from betonflow.reading.dates import date_in_words, iso_dates
from betonflow.reading.headers import expected_unit, matches
from betonflow.reading.inputs import level_key
from betonflow.reading.text import text_of

# With fewer batches, a mix's fitted mean absorbs its residuals, so the mix is left out.
_FEWEST_BATCHES = 3
_FIRST_BATCHES = 25


@dataclass(frozen=True)
class Forecasts:
    """`X` and `labels` have a row for each batch, at the age of acceptance.

    `is_readable` is false for a batch with a category that the model does not know, such as a new
    mix code in a register without amounts.
    """

    records: Records
    model: SavedModel
    X: np.ndarray
    labels: Labels
    is_readable: np.ndarray
    remarks: list[str]

    @cached_property
    def mixes(self) -> np.ndarray:
        """The name of each batch's mix: its code, or else its number in the model."""
        codes, cases = (
            self.records.batches["mix"].to_numpy(),
            self.model.locate(self.X, self.labels),
        )
        numbered = [
            f"mix {k + 1}" if k >= 0 else "" for k in np.where(cases.is_batch, cases.mixes, -1)
        ]
        return np.where(codes == "", numbered, codes)

    def at_ages(self, batches: np.ndarray, days: np.ndarray) -> np.ndarray:
        """Return the inputs of these batches at these ages."""
        X = self.X[batches]
        if (j := self.model.card.age_position) is not None:
            X[:, j] = days / self.model.columns.age_unit
        return X

    @cached_property
    def residuals(self) -> pd.DataFrame:
        """The logarithm of result over prediction, for the tests of mixes with several batches.

        `change` is against the prediction for today's production, and so shows the level in time.
        `residual` is against that for the plant's level on the day of casting.
        """
        records, batch = self.records, self.records.batch_of_test
        X, labels = self.at_ages(batch, records.days), self.labels.take(batch)
        now = labels._replace(dates=np.full(len(batch), records.today))
        with np.errstate(all="ignore"):
            change, residual = (
                np.log(records.data.y / self.model.values(X, each)) for each in (now, labels)
            )
        tests = pd.DataFrame(
            {"batch": batch, "mix": self.mixes[batch], "cast": labels.dates}
            | {"known": records.known_on, "change": change, "residual": residual}
        )
        is_usual = tests.groupby("mix")["batch"].transform("nunique") >= _FEWEST_BATCHES
        is_modelled = bool(self.model.card.age) or ~records.is_early
        # A batch of a recipe that has since been changed much is no longer recognised.
        is_usual &= self.model.locate(X, labels).is_batch | (labels.mixes < 0)
        tests = tests[is_usual & (tests["mix"] != "") & np.isfinite(change) & is_modelled]
        return tests.assign(change=tests["change"] - _first_levels(tests))


def _first_levels(tests: pd.DataFrame) -> pd.Series:
    """Return the median residual of each mix's first batches, where it is clearly not zero.

    The model has each mix at its current level. If that mix alone has changed, its first batches
    are the ones to compare with the other mixes.
    """
    batches = tests.groupby(["mix", "batch"])["residual"].mean()
    first = batches.groupby("mix").head(_FIRST_BATCHES).groupby("mix").agg(["median", "size"])
    is_clear = first["median"].abs() > 3 * residual_sd(tests) / np.sqrt(first["size"])
    return tests["mix"].map(first["median"].where(is_clear, 0))


def read_batches(records: Records, model: SavedModel, layout: Layout | None = None) -> Forecasts:
    """Read each batch's row with the model's own reader."""
    card, table = model.card, records.table
    is_readable = np.ones(len(table.rows), bool)
    for item, levels in ((item, item.levels) for item in card.inputs if item.levels):
        for j in matches(item, table.headers):
            known = {level_key(name) for pair in levels.items() for name in pair} | {""}
            is_known = np.array([level_key(cell) in known for cell in table.cells[:, j]])
            cells = table.cells.copy()
            cells[~is_known, j] = next(iter(levels.values()))
            table, is_readable = replace(table, cells=cells), is_readable & is_known
    ages = [card.age.column] if card.age else []
    cases = read_cases(
        table, card.inputs, layout, lambda finder: [*optional_inputs(model, finder), *ages]
    )
    labels = labels_of(model, cases.finder)._replace(dates=records.batches["cast"].to_numpy())
    found = Forecasts(
        records,
        model,
        with_recipes(model, cases.X, labels),
        labels,
        is_readable,
        cases.finder.remarks(),
    )
    everything = np.arange(len(table.rows))
    return replace(found, X=found.at_ages(everything, np.full(len(everything), records.age)))


def brought_up_to_date(
    records: Records, model: SavedModel, layout: Layout | None, *, extend: bool
) -> Forecasts:
    """Adapt a user's model to the register's tests. Those that it already has count once."""
    card, hierarchy = model.card, model.require_posterior("Monitoring")
    if len({records.unit, expected_unit(card.target)} - {""}) > 1:
        raise UserError(
            f"The register's results are in {text_of(records.unit)} and the model's in "
            f"{text_of(card.target.unit)}. Nothing is converted."
        )
    if hierarchy.today and hierarchy.today > records.today:
        raise UserError(
            f"The model has results up to {date_in_words(hierarchy.today)}, so it cannot show "
            f"{date_in_words(records.today)} as it was. Leave out --model."
        )
    found = read_batches(records, model, layout)
    try:
        adapted = model.adapt(_tests_for(found), extend=extend) if len(records.data) else model
    except NoNewTestsError:
        return found
    return replace(
        read_batches(records, adapted, layout), remarks=[*found.remarks, *adapted.remarks[1:]]
    )


def _tests_for(found: Forecasts) -> pd.DataFrame:
    """Return the register's tests under the model's own headers, indexed by their rows."""
    records, card = found.records, found.model.card
    batch, study = records.batch_of_test, records.study
    tests = pd.DataFrame(
        found.at_ages(batch, records.days), records.data.rows, [item.column for item in card.inputs]
    )
    about = records.batches.iloc[batch]
    if study.batch:
        tests[card.batch or "Batch"] = about["batch"].to_numpy()
    if study.group:
        tests[card.group or "Mix code"] = about["mix"].to_numpy()
    tests[card.date or "Cast date"] = iso_dates(about["cast"].to_numpy())
    tests[card.target.name_with_unit if card.target.gives_age else card.target.column] = (
        records.data.y
    )
    return tests[found.is_readable[batch] & (bool(card.age) | ~records.is_early)]


def successive_differences(tests: pd.DataFrame) -> pd.Series:
    """Return the differences between the residuals of each mix's successive batches, over √2.

    They have the SD of a residual, and are all but free of any step in the mix's level.
    """
    by_mix = tests.drop_duplicates("batch").sort_values("batch").groupby("mix")
    return by_mix["residual"].diff().dropna() / 2**0.5


def residual_sd(tests: pd.DataFrame) -> float:
    return robust_variance(successive_differences(tests).to_numpy()) ** 0.5
