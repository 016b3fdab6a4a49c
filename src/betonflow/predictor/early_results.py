"""Reading the early results of cases, and what there is to say about them."""

from collections.abc import Mapping

import numpy as np

from betonflow.config.study import Variable
from betonflow.errors import UserError
from betonflow.models.hierarchy.early import FLAGGED_SDS, Early
from betonflow.models.hierarchy.model import Labels, Moments
from betonflow.predictor.cautions import tested_range
from betonflow.predictor.forecaster import Forecaster
from betonflow.predictor.kept_tests import UNNAMED, KeptTests, digests_of, same_test
from betonflow.reading.inputs import check_unit
from betonflow.reading.labels import label_keys
from betonflow.reading.matching import ColumnFinder
from betonflow.reading.measurements import read_targets
from betonflow.reading.results import parse_result_header
from betonflow.reading.text import quoted
from betonflow.reading.vocabulary import bundled_vocabulary

SURPRISE = (
    "The result at age {age}, {found}, is far from the {expected} that was expected. The forecast "
    "follows it: check the specimen and the batch."
)
UNTESTED_AGE = "The early result at age {age} is outside the tested ages, {tested}."
# A result this many times what was expected, and above any tested, is no strength of this mix.
UNBELIEVABLE = 4
TOO_STRONG = "No prediction: an early result of {found} cannot be. Check its unit and decimal mark."


def read_early(
    model: Forecaster,
    finder: ColumnFinder,
    X: np.ndarray,
    labels: Labels,
    asked: Mapping[float, str | float],
) -> Early | None:
    """`asked` maps an age to the header of the results at it, or to one result for all cases."""
    if not asked:
        return None
    target, table, columns = (
        model.card.target.model_copy(update={"possible": None}),
        finder.table,
        [],
    )
    for age, given in asked.items():
        if isinstance(given, str):
            (j,) = table.locate([Variable(column=given)])
            days = parse_result_header(table.headers[j], bundled_vocabulary()).days
            if days is not None and not np.isclose(days, age * model.columns.age_unit, rtol=0.2):
                raise UserError(
                    f"{quoted(given)} is given as the result at age {age:g}, but names {days:g} "
                    "days."
                )
            check_unit(table, finder.use(j, f"the result at age {age:g}"), target)
            columns.append(read_targets(table, [j], target)[0][:, 0])
        elif np.isinf(given) or (given < 0 and target.strength):
            raise UserError(f"An early result cannot be {given:g}.")
        else:
            columns.append(np.full(len(table.rows), float(given)))
    early = Early(np.array(list(asked), float), np.column_stack(columns))
    if (model.all_tests.batch_names == UNNAMED).all():
        return early
    names = digests_of(label_keys(finder, "batch", model.card.batch))
    return early._replace(weights=learnt_weights(model, X, labels, names, early))


def learnt_weights(
    model: Forecaster, X: np.ndarray, labels: Labels, batch_names: np.ndarray, early: Early
) -> np.ndarray:
    """Return the weight with which the model has already learnt each early result, or 0."""
    kept, j, weights = model.all_tests, model.card.age_position, np.zeros(early.values.shape)
    mixes = model.locate(X, labels).mixes
    for k, (age, values) in enumerate(zip(early.ages, early.values.T, strict=True)):
        aged = X.copy()
        aged[:, j] = age
        found = same_test(
            kept,
            KeptTests.of(aged, values, mixes=mixes, batch_names=batch_names, dates=labels.dates),
            j,
        )
        weights[:, k] = np.where((found >= 0) & ~np.isnan(values), kept.weights[found], 0)
    return weights


def refusals(model: Forecaster, X: np.ndarray, early: Early) -> np.ndarray:
    """Return, for each case, why one of its early results cannot be right; "" if all can."""
    said, X = np.full(len(X), "", object), X.copy()
    for age, values in zip(early.ages, early.values.T, strict=True):
        X[:, model.card.age_position] = age
        high = np.flatnonzero((values > model.all_tests.y.max()) & model.card.target.strength)
        for row in high[values[high] > UNBELIEVABLE * model.values(X[high])]:
            said[row] = TOO_STRONG.format(found=model.card.amount(values[row]))
    return said


def warnings(model: Forecaster, early: Early, moments: Moments) -> np.ndarray:
    card, said = model.card, np.full(len(early.values), "", object)
    assert card.age
    low, high = (float(ends[card.age_position]) for ends in (model.domain.low, model.domain.high))
    for k, age in enumerate(early.ages):
        if not low <= age <= high:
            tested = tested_range(card.age, low, high)
            said[~np.isnan(early.values[:, k])] += " " + UNTESTED_AGE.format(
                age=f"{age:g}", tested=tested
            )
        for row in np.flatnonzero(np.abs(moments.scores[:, k]) > FLAGGED_SDS):
            found, expected = (
                card.amount(values[row, k]) for values in (early.values, moments.expected)
            )
            said[row] += " " + SURPRISE.format(age=f"{age:g}", found=found, expected=expected)
    return said
