"""The front, the tested mixes under it, and the back-test. All are empty if none is possible."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.design.asking import pose
from betonflow.design.choosing import round_strengths
from betonflow.design.problem import Problem
from betonflow.design.proposals import design, results_at
from betonflow.errors import UserError
from betonflow.evaluation.held_out import inner_calibration
from betonflow.predictor.model import load_model
from betonflow.predictor.selection import selection_adjusted_forecast, without_mix_effects
from betonflow.training.records import Fit, FittedEstimator


def designs(model: Path) -> pd.DataFrame:
    try:
        table = design(load_model(model), None, front=True).table
    except UserError as reason:
        return pd.DataFrame({"note": [str(reason)]})
    return table.drop(columns="data", errors="ignore")


def _posed(model: Path) -> Problem | None:
    try:
        return pose(load_model(model), 1)
    except UserError:
        return None


def _at_the_age(problem: Problem, X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    """The tests at the design's age whose mixes have a usual yield, by their positions."""
    amounts, roles = problem.ingredients.amounts(X), problem.model.card.roles
    volumes, usual = (
        amounts @ problem.ingredients.volumes,
        np.median(problem.tested @ problem.ingredients.volumes),
    )
    aged = X[:, roles.index("age")] == max(problem.strengths) if "age" in roles else True
    tests = pd.DataFrame({"measured": y, "co2": problem.ingredients.totals(amounts, "co2")})
    return tests[aged & (np.abs(volumes - usual) < 0.05)]


def tested_mixes(model: Path) -> pd.DataFrame:
    if not (problem := _posed(model)):
        return pd.DataFrame(columns=["measured", "co2"])
    return _at_the_age(problem, problem.model.all_tests.X, problem.model.all_tests.y)


def backtest(
    data: Dataset, model: Path, fits: Sequence[Fit], blends: Sequence[FittedEstimator], level: float
) -> pd.DataFrame:
    """The saved model only names the age and the strengths.

    A mix is chosen without what was measured on it, and judged by its first test.
    """
    choices, problem = [], _posed(model)
    for fit, blend in zip(fits, blends, strict=True):
        if not (problem and (calibration := inner_calibration(data, fit, level))):
            continue
        held = data.take(np.isin(data.ids, fit.part("test")["id"]))
        tests = _at_the_age(problem, held.X, held.y)
        tests = tests[~pd.Series(held.groups[tests.index]).duplicated().to_numpy()]
        held = held.take(tests.index.to_numpy())
        sources = blend.source_numbers(held.sources, len(held))
        X = np.where([item.measured for item in problem.model.card.inputs], np.nan, held.X)
        forecast = selection_adjusted_forecast(
            without_mix_effects(blend.model_), calibration, X, sources
        )[0]
        assured = forecast.quantile(problem.risk)
        for strength in round_strengths(results_at(problem)):
            if len(safe := tests[assured >= strength]):
                chosen = safe.loc[safe["co2"].idxmin()]
                usual = tests["co2"][tests["measured"] >= strength].median()
                choices.append(
                    (strength, chosen["measured"] >= strength, 1 - chosen["co2"] / usual)
                )
    by_strength = pd.DataFrame(choices, columns=["specified", "passed", "saving"]).groupby(
        "specified"
    )
    return by_strength.agg(
        choices=("passed", "size"), passed=("passed", "sum"), saving=("saving", "mean")
    ).reset_index()
