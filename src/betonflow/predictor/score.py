"""Scoring a saved model on a laboratory's own tests, with a verdict in words."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from betonflow.config.study import Layout, Shape
from betonflow.data.groups import label_rows
from betonflow.errors import UserError
from betonflow.evaluation.held_out import covered
from betonflow.evaluation.metrics import scores
from betonflow.files import mark_synthetic
from betonflow.models.hierarchy.link import Link
from betonflow.predictor.forecaster import Forecaster, Novelty
from betonflow.predictor.own_tests import described, number_mixes, read_own_tests
from betonflow.predictor.shift import find_shifts
from betonflow.reading.cases import Rows
from betonflow.reading.table import Table
from betonflow.reading.text import counted, rows_named

_WORST, _MOST_AGES, _FEWEST_FOR_VERDICT = 5, 10, 10
# A result that is this many times off, beside the others of its file, is probably mistyped.
_SLIP = 2


@dataclass(frozen=True)
class ScoreReport:
    table: Table
    scores: pd.DataFrame
    on_reading: list[str]
    findings: list[str]

    @property
    def remarks(self) -> list[str]:
        return [*self.on_reading, *self.findings]


def score_on(
    model: Forecaster, rows: Rows, layout: Layout | None = None, *, specimen: Shape | None = None
) -> ScoreReport:
    read = read_own_tests(model, rows, layout, specimen)
    tests = replace(read.tests, mixes=number_mixes(model, read.tests))
    answers = read.answers.assign(seen=model.recognises(tests), date=tests.dates)
    answers["mix"] = [read.mix_names.get(int(code), "") for code in tests.codes]
    answers["is_batch"] = answers.get("interval_for") == Novelty.NEXT_BATCH.label
    # The tests of one batch err together, and so do all those of a mix that the model does not
    # know.
    answers["unit"] = label_rows(
        [tests.mixes, np.where(answers["is_batch"], tests.register.batches, -1)]
    )
    refused, answers = answers[answers["prediction"].isna()], answers.dropna(subset="prediction")
    if not len(answers):
        raise UserError(
            f"{read.table.origin}, row {refused['row'].iloc[0]}: {refused['warning'].iloc[0]}"
        )
    flagged, seen = answers["warning"] != "", answers["seen"]
    parts = {"all": answers, "not flagged": answers[~flagged], "flagged": answers[flagged]}
    if seen.any():
        parts |= {"trained on": answers[seen], "not trained on": answers[~seen]}
    if 1 < answers["age"].nunique() <= _MOST_AGES:
        parts |= {f"age {age:g}": part for age, part in answers.groupby("age")}
    table = pd.DataFrame(
        {"rows": name} | _scores(part) for name, part in parts.items() if len(part)
    )

    remarks = _on_seen_tests(model, seen)
    if len(refused):
        remarks.append(
            f"Not scored, {rows_named(refused['row'].unique())}. {refused['warning'].iloc[0]}"
        )
    if len(new := answers[~seen]):
        order = np.argsort(-np.abs(new["prediction"] - new["measured"]).to_numpy(), kind="stable")
        remarks += [
            verdict(model, new),
            f"The worst: {described(model, new.iloc[order[:_WORST]])}.",
        ]
    return ScoreReport(
        read.table, mark_synthetic(table, synthetic=model.card.synthetic), read.notes, remarks
    )


def _scores(rows: pd.DataFrame) -> dict[str, float]:
    found = scores(rows["measured"], rows["prediction"], ["rmse", "mae", "r2"])
    bias = (rows["prediction"] - rows["measured"]).mean()
    return {"tests": len(rows), **found, "bias": bias, "coverage": covered(rows).mean()}


def _on_seen_tests(model: Forecaster, seen: pd.Series) -> list[str]:
    if model.digests is None:
        return ["A model of format 1 cannot tell whether it was trained on these tests."]
    if seen.all():
        return [
            "The model was trained on all of these tests, so these scores say nothing of new ones."
        ]
    if seen.any():
        return [
            f"The model was trained on {seen.sum():,} of these tests; the verdict is on the others."
        ]
    return []


def verdict(model: Forecaster, rows: pd.DataFrame) -> str:
    card, found, count = model.card, _scores(rows), len(rows)
    level, accuracy = card.accuracy.level, card.accuracy
    usual = (card.adaptation and card.adaptation.after) or accuracy.rmse
    usual = (rows["is_batch"].mean() > 0.5 and accuracy.batch_rmse) or usual
    side = "high" if found["bias"] > 0 else "low"
    text = (
        f"On {counted(count, 'test')} the RMSE is {card.amount(found['rmse'])}, against "
        f"{card.amount(usual)} in validation. Predictions are "
        f"{card.amount(abs(found['bias']))} too {side} on average, and the {100 * level:g}% "
        f"intervals held {found['coverage']:.0%}."
    )
    if len(slips := _likely_slips(model, rows)):
        text += f" Check {rows_named(slips['row'].unique())} for a typing error first."
    shift = _shift_in_words(model, rows)
    # Two standard errors, for tests that come about three to a mix.
    if found["coverage"] < level - 2 * (level * (1 - level) / max(count / 3, 3)) ** 0.5:
        return (
            f"{text}{shift} The model does not hold for these tests. `betonflow adapt` can fit it "
            "to them."
        )
    if shift:
        return f"{text}{shift} `betonflow adapt` brings the model up to date."
    if len(slips):
        return text
    if found["rmse"] > 1.5 * usual:
        return f"{text} The intervals hold, but the error is far larger than in validation."
    if count < _FEWEST_FOR_VERDICT:
        return f"{text} That is too few tests for a verdict."
    if abs(found["bias"]) > 0.6 * found["rmse"]:
        return f"{text} The intervals hold, but `betonflow adapt` would remove much of the error."
    return f"{text} The model holds for these tests."


def _shift_in_words(model: Forecaster, rows: pd.DataFrame) -> str:
    """Say by how much the results are consistently off, and since when; "" if they are not."""
    link, sentences = Link(model.card.target.strength), ""
    for size, shown, where in find_shifts(link, rows)[:_WORST]:
        amount = f"{abs(np.expm1(size)):.0%}" if link.is_log else model.card.amount(abs(size))
        direction, side = ("lower", "below") if size < 0 else ("higher", "above")
        agree = ((rows["measured"] - rows["prediction"]) * size > 0)[shown]
        sentences += (
            f" Results have been consistently about {amount} {direction} than forecast{where}: "
            f"{agree.sum():,} of {len(agree):,} are {side} their forecast."
        )
    return sentences


def _likely_slips(model: Forecaster, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the results that a wrong digit or decimal mark, or 0 for "untested", would explain."""
    ratios = rows["measured"] / rows["prediction"]
    level = ratios.median() if len(rows) > 2 else 1
    is_large = (
        rows["measured"] - level * rows["prediction"]
    ).abs() > 3 * level * model.card.accuracy.rmse
    return rows[
        is_large & ~ratios.between(level / _SLIP, level * _SLIP) & model.card.target.strength
    ]
