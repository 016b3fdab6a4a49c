"""How a saved model does on tests that were measured."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from betonflow.config.study import CaseLayout
from betonflow.errors import UserError
from betonflow.evaluation.held_out import covered
from betonflow.evaluation.metrics import scores
from betonflow.files import mark_synthetic
from betonflow.predictor.answers import Questions, answer, sources_of, unknown_ingredients
from betonflow.predictor.forecaster import Forecaster
from betonflow.predictor.measured import KeptTests
from betonflow.reading.cases import Rows
from betonflow.reading.new_tests import read_new_tests
from betonflow.reading.table import Table
from betonflow.reading.text import counted, listed, rows_named, text_of

_WORST, _MOST_AGES = 5, 10
# No laboratory is this many times stronger or weaker than another; psi are 145 times MPa.
_OTHER_UNIT, _SLIP = 5, 4


@dataclass(frozen=True)
class Tested:
    """`answers` has each test's `row` in the file, and `measured`, with what `predict` adds."""

    table: Table
    tests: KeptTests
    answers: pd.DataFrame
    notes: list[str]


@dataclass(frozen=True)
class ScoreReport:
    table: Table
    scores: pd.DataFrame
    remarks: list[str]


def read_tests(model: Forecaster, rows: Rows, layout: CaseLayout | None) -> Tested:
    """As training data is read. Results that cannot be in the model's unit are refused."""
    card, read = model.card, read_new_tests(rows, model.card, layout)
    table, found = read.finder.table, read.measurements
    answers = answer(model, found.X, Questions(), sources_of(model, read.finder)[found.at])
    answers["warning"] += unknown_ingredients(read.finder)[found.at]
    answers = answers.assign(row=table.rows[found.at], measured=found.y)
    answers["age"] = found.X[:, card.roles.index("age")] if card.age else np.nan
    if answers["prediction"].isna().all():
        raise UserError(f"{table.origin}, row {answers['row'][0]}: {answers['warning'][0]}")
    ratio = answers["measured"].median() / answers["prediction"].median()
    if card.target.strength and not 1 / _OTHER_UNIT < ratio < _OTHER_UNIT:
        raise UserError(
            f"{table.origin}: its results are about {ratio:.3g} times what the model expects. Are "
            f"they in {text_of(card.target.unit) or 'the same unit'}? Nothing is converted."
        )
    return Tested(
        table,
        KeptTests(found.X, found.y),
        answers,
        [*table.notes, *found.notes, *read.finder.remarks()],
    )


def score_on(model: Forecaster, rows: Rows, layout: CaseLayout | None = None) -> ScoreReport:
    tested = read_tests(model, rows, layout)
    answers = tested.answers.assign(seen=model.recognises(tested.tests))
    refused, answers = answers[answers["prediction"].isna()], answers.dropna(subset="prediction")
    flagged = answers["warning"] != ""
    parts = {"all": answers, "not flagged": answers[~flagged], "flagged": answers[flagged]}
    if answers["seen"].any():
        parts |= {
            "trained on": answers[answers["seen"]],
            "not trained on": answers[~answers["seen"]],
        }
    if 1 < answers["age"].nunique() <= _MOST_AGES:
        parts |= {f"age {age:g}": part for age, part in answers.groupby("age")}
    table = pd.DataFrame(
        {"rows": name} | _scores(part) for name, part in parts.items() if len(part)
    )
    remarks = [*tested.notes, *_seen(model, answers)]
    if len(refused):
        remarks.append(
            f"Not scored, {rows_named(refused['row'].unique())}. {refused['warning'].iloc[0]}"
        )
    if len(new := answers[~answers["seen"]]):
        order = np.argsort(-np.abs(new["prediction"] - new["measured"]).to_numpy(), kind="stable")
        remarks += [
            verdict(model, new),
            f"The worst: {described(model, new.iloc[order[:_WORST]])}.",
        ]
    return ScoreReport(tested.table, mark_synthetic(table, synthetic=model.card.synthetic), remarks)


def _scores(rows: pd.DataFrame) -> dict[str, float]:
    found = scores(rows["measured"], rows["prediction"], ["rmse", "mae", "r2"])
    bias = (rows["prediction"] - rows["measured"]).mean()
    return {"tests": len(rows), **found, "bias": bias, "coverage": covered(rows).mean()}


def _seen(model: Forecaster, answers: pd.DataFrame) -> list[str]:
    if model.digests is None:
        return ["A model of format 1 cannot tell whether it was trained on these tests."]
    if answers["seen"].all():
        return [
            "The model was trained on all of these tests, so these scores say nothing of new ones."
        ]
    seen = answers["seen"].sum()
    return [
        f"The model was trained on {seen:,} of these tests; the verdict is on the others."
    ] * bool(seen)


def verdict(model: Forecaster, rows: pd.DataFrame) -> str:
    card, found, count = model.card, _scores(rows), len(rows)
    level = card.accuracy.level
    usual = (card.adaptation and card.adaptation.after) or card.accuracy.rmse
    side = "high" if found["bias"] > 0 else "low"
    text = (
        f"On {counted(count, 'test')} the RMSE is {card.amount(found['rmse'])}, against "
        f"{card.amount(usual)} in validation. Predictions are "
        f"{card.amount(abs(found['bias']))} too {side} on average, and the {100 * level:g}% "
        f"intervals held {found['coverage']:.0%}."
    )
    # Two standard errors, for tests that come about three to a mix.
    if found["coverage"] < level - 2 * (level * (1 - level) / max(count / 3, 3)) ** 0.5:
        return (
            f"{text} The model does not hold for these tests. `betonflow adapt` can fit it to them."
        )
    if len(slips := suspects(model, rows)):
        return f"{text} Check {rows_named(slips['row'].unique())} for a typing error first."
    if found["rmse"] > 1.5 * usual:
        return f"{text} The intervals hold, but the error is far larger than in validation."
    if count < 10:
        return f"{text} That is too few tests for a verdict."
    if abs(found["bias"]) > 0.6 * found["rmse"]:
        return f"{text} The intervals hold, but `betonflow adapt` would remove much of the error."
    return f"{text} The model holds for these tests."


def suspects(model: Forecaster, rows: pd.DataFrame) -> pd.DataFrame:
    """Results that a slipped decimal mark, or a 0 for "not tested", would explain."""
    ratios = rows["measured"] / rows["prediction"]
    level = ratios.median() if len(rows) > 2 else 1
    large = (
        rows["measured"] - level * rows["prediction"]
    ).abs() > 2 * level * model.card.accuracy.rmse
    return rows[large & ~ratios.between(level / _SLIP, level * _SLIP) & model.card.target.strength]


def described(model: Forecaster, rows: pd.DataFrame) -> str:
    amount = model.card.amount
    return listed(
        [
            f"row {row.row} ({amount(row.measured)}{f' at age {row.age:g}' * (row.age >= 0)}, "
            f"predicted {amount(row.prediction)})"
            for row in rows.itertuples()
        ]
    )
