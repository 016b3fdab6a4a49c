"""Reading a laboratory's own tests for a saved model: their mixes, batches, dates and specimens."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from betonflow.config.study import Layout, Shape, Variable
from betonflow.data.groups import group_equal_rows, label_rows
from betonflow.data.levels import label_batches
from betonflow.errors import UserError
from betonflow.mix.roles import WATERS
from betonflow.models.blend.features import NO_SOURCE
from betonflow.models.hierarchy.known_mixes import NAMED_TOLERANCES, UNKNOWN_MIX, WEIGHING
from betonflow.models.hierarchy.model import Hierarchy, Labels
from betonflow.predictor.answers import Questions, answer, unknown_ingredients
from betonflow.predictor.case_labels import labels_of, optional_inputs, with_recipes
from betonflow.predictor.forecaster import Forecaster
from betonflow.predictor.kept_tests import UNNAMED, KeptTests, digests_of
from betonflow.predictor.specified import shape_named
from betonflow.reading.cases import Rows
from betonflow.reading.labels import casting_dates, label_column, label_keys
from betonflow.reading.measurements import Measurements, merge_specimens
from betonflow.reading.new_tests import read_new_tests
from betonflow.reading.table import Table
from betonflow.reading.text import key_of, listed, text_of

# No laboratory is this many times stronger or weaker than another; psi are 145 times MPa.
_OTHER_UNIT = 5


@dataclass(frozen=True)
class OwnTests:
    """A file's tests, as a model reads them.

    `answers` has each test's `row` in the file, its `age` and `measured`, and what `predict` adds.

    `mix_names` are the file's mix codes by their digests, and `shape` that which its headers name.
    """

    table: Table
    tests: KeptTests
    answers: pd.DataFrame
    mix_names: dict[int, str]
    shape: Shape | None
    notes: list[str]


def read_own_tests(
    model: Forecaster, rows: Rows, layout: Layout | None, specimen: Shape | None = None
) -> OwnTests:
    """Read tests as training data is read, and refuse results that are in another unit."""
    card = model.card
    read = read_new_tests(
        rows, card, layout, lambda finder: optional_inputs(model, finder), _sheet_columns(model)
    )
    finder, found = read.finder, read.measurements
    table, labels = finder.table, labels_of(model, finder).take(found.at)
    found = replace(found, X=with_recipes(model, found.X, labels))
    mix_column = label_column(finder, "mix", card.group) if not _code_is_input(model) else None
    codes = np.array(
        [""] * len(table.rows)
        if mix_column is None
        else list(map(text_of, table.cells[:, mix_column])),
        object,
    )[found.at]
    code_digests = digests_of(map(key_of, codes))
    names, dates = (
        label_keys(finder, "batch", card.batch)[found.at],
        casting_dates(finder, card)[found.at],
    )

    unnamed, assumed = _unnamed_batches(model, found, dates, by_row=read.results[0].has_age)
    recipes = found.X[:, [item.defines_mix for item in card.inputs]]
    batches = label_batches(names, dates, label_rows([code_digests, *recipes.T]), unnamed)
    has_named_specimens = (names != "").any() and found.specimens.shape[1] == 1
    specimen_keys = (
        label_keys(finder, "specimen", None)[found.at]
        if has_named_specimens
        else np.full(len(names), "")
    )
    found, first, specimen_names = merge_specimens(
        found, batches, table, digests_of(specimen_keys), strength=card.target.strength
    )

    labels = labels.take(first)
    tests = KeptTests.of(
        found.X,
        found.y,
        sources=_sources(model, found.X, labels),
        codes=code_digests[first],
        batch_names=digests_of(names[first]),
        batches=batches[first],
        dates=dates[first],
        specimens=found.specimens,
        specimen_names=specimen_names,
    )
    answers = answer(model, tests.X, Questions(), labels)
    answers["warning"] += unknown_ingredients(finder)[found.at]
    answers = answers.assign(row=table.rows[found.at], measured=tests.y)
    answers["age"] = tests.X[:, card.age_position] if card.age else np.nan
    _require_models_unit(model, table, answers)
    notes = [*table.notes, *found.notes, *finder.remarks()]
    if (names == "").any():
        notes.append(f"Without batch names, {assumed}.")
    shape = specimen or shape_named(finder, finder.uses)
    if shape and card.specimen not in (None, shape):
        notes.append(
            f"These tests are of {shape}s and the model's of {card.specimen}s. Nothing is "
            "converted."
        )
    mix_names = {
        int(digest): code for digest, code in zip(code_digests, codes, strict=True) if code
    }
    return OwnTests(table, tests, answers, mix_names, shape, notes)


def _unnamed_batches(
    model: Forecaster, tests: Measurements, dates: np.ndarray, *, by_row: bool
) -> tuple[np.ndarray, str]:
    """Label the batches as if none had a name, and say how. `by_row`: a row has all ages."""
    if by_row:
        return tests.at, "each row is taken for one batch"
    recipes = label_rows([0 * tests.at, *tests.X[:, [i.defines_mix for i in model.card.inputs]].T])
    age = model.card.age_position
    cells = label_rows([recipes, 0 * recipes if age is None else tests.X[:, age]])
    is_repeated = np.isin(recipes, recipes[np.bincount(cells)[cells] > 1])
    labels = label_rows([recipes, np.where(is_repeated & np.isnan(dates), tests.at, -1)])
    if np.isfinite(dates).any():
        return labels, "the tests of one recipe and casting date are taken for one batch"
    return labels, (
        "a recipe with one result at each age is taken for one batch, and any other result for a "
        "batch of its own"
    )


def number_mixes(model: Forecaster, tests: KeptTests) -> np.ndarray:
    """Number the tests' mixes. Those of a plant that the model was trained on keep their numbers.

    Other tests are of one mix if they have the same code and similar amounts, or else the same
    amounts. Batch weights may differ by weighing, if that makes far fewer mixes.
    """
    mixes, first_free = np.full(len(tests), UNKNOWN_MIX), 0
    if isinstance(model.predictor, Hierarchy) and (trained := model.predictor.mixes):
        first_free = len(trained.recipes)
        names = [
            (key_of(name), k)
            for k, own in enumerate(model.card.trained_mix_names[:first_free])
            for name in own
        ]
        numbers = dict(zip(digests_of(key for key, _ in names), (k for _, k in names), strict=True))
        named = np.array([numbers.get(code, UNKNOWN_MIX) for code in tests.codes], int)
        found = trained.recognise(tests.X, named)
        has_new_code = (tests.codes != UNNAMED) & (named < 0) & bool(numbers)
        mixes = np.where(found.is_batch & ~has_new_code, found.mixes, UNKNOWN_MIX)
    if len(rest := np.flatnonzero(mixes < 0)):
        inputs = [(j, item) for j, item in enumerate(model.card.inputs) if item.defines_mix]
        amounts, codes = tests.X[rest][:, [j for j, _ in inputs]], tests.codes[rest]
        shares = np.array(
            [
                0.04 if item.role in WATERS else WEIGHING.get(item.role or "", 0)
                for _, item in inputs
            ]
        )
        tolerances = shares * np.nan_to_num(np.abs(amounts)).max(axis=0)
        exact, weighed, similar = (
            group_equal_rows(amounts, factor * tolerances) if inputs else np.zeros(len(rest), int)
            for factor in (0, 0.5, NAMED_TOLERANCES / 2)
        )
        uncoded = weighed if weighed.max() + 1 <= (exact.max() + 1) / 3 else exact
        own = label_rows([codes, np.where(codes == UNNAMED, uncoded, similar)])
        # Ranking by the mean result makes the numbers independent of the rows' order.
        means = pd.Series(tests.y[rest]).groupby(own).mean().round(9).to_numpy()
        mixes[rest] = first_free + means.argsort(kind="stable").argsort()[own]
    return mixes


def described(model: Forecaster, answers: pd.DataFrame) -> str:
    """List tests by their rows, each with its result and its prediction."""
    amount = model.card.amount
    return listed(
        [
            f"row {row.row} ({amount(row.measured)}{f' at age {row.age:g}' * (row.age >= 0)}"
            f"{f', predicted {amount(row.prediction)}' * (row.prediction == row.prediction)})"
            for row in answers.itertuples()
        ]
    )


def _sheet_columns(model: Forecaster) -> list[Variable]:
    """Return the columns that mark a plant's sheet of tests, as against its sheet of recipes."""
    card = model.card
    headers = [*card.target.headers[1:], card.group, card.batch, card.date]
    columns = [card.target, *(Variable(column=header) for header in headers if header)]
    return columns if model.is_of_plant else []


def _code_is_input(model: Forecaster) -> bool:
    return any(item.column == model.card.group for item in model.card.inputs)


def _sources(model: Forecaster, X: np.ndarray, labels: Labels) -> np.ndarray:
    """Return the source that each test would be learnt under."""
    new = len(model.card.source_names)
    if not model.is_of_plant:
        return np.full(len(X), new)
    sources = model.locate(X, labels).sources
    return np.where(sources < 0, new or NO_SOURCE, sources)


def _require_models_unit(model: Forecaster, table: Table, answers: pd.DataFrame) -> None:
    if answers["prediction"].isna().all() and not model.card.only_known_mixes:
        raise UserError(f"{table.origin}, row {answers['row'][0]}: {answers['warning'][0]}")
    ratio = (answers["measured"] / answers["prediction"]).median()
    if model.card.target.strength and (ratio < 1 / _OTHER_UNIT or ratio > _OTHER_UNIT):
        raise UserError(
            f"{table.origin}: its results are about {ratio:.3g} times what the model expects. Are "
            f"they in {text_of(model.card.target.unit) or 'the same unit'}? Nothing is converted."
        )
