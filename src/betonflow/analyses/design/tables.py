"""Tables of the designed mixes, the tested mixes to compare them with, and the back-test.

If no mix can be designed from a study's data, the tables hold no results, and the run goes on.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.design.choosing import round_strengths
from betonflow.design.problem import Problem
from betonflow.design.proposals import design, results_at
from betonflow.design.request import build_problem
from betonflow.errors import UserError
from betonflow.evaluation.held_out import inner_calibration
from betonflow.predictor.model import load_model
from betonflow.predictor.selection import without_mix_effects, without_search_bias
from betonflow.training.records import Fit, FittedEstimator


def designs(model: Path) -> pd.DataFrame:
    """Return the mix of least CO₂ for each strength, or a `note` that says why there is none."""
    try:
        table = design(load_model(model), None, front=True).table
    except UserError as reason:
        return pd.DataFrame({"note": [str(reason)]})
    return table.drop(columns="data", errors="ignore")


def _design_problem(model: Path) -> Problem | None:
    """Return the default design problem for a saved model, or None if it allows no design."""
    try:
        return build_problem(load_model(model), 1)
    except UserError:
        return None


def _comparable_tests(problem: Problem, X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    """Return the strength and CO₂ of the tests that a designed mix can be compared with.

    These are the tests at the design age whose ingredients add up to about the median volume. The
    index holds their row positions in `X`.
    """
    amounts = problem.ingredients.amounts(X)
    roles = problem.model.card.roles
    volumes = amounts @ problem.ingredients.volumes
    median_volume = np.median(problem.tested @ problem.ingredients.volumes)
    at_design_age = X[:, roles.index("age")] == max(problem.strengths) if "age" in roles else True
    tests = pd.DataFrame({"measured": y, "co2": problem.ingredients.totals(amounts, "co2")})
    return tests[at_design_age & (np.abs(volumes - median_volume) < 0.05)]


def tested_mixes(model: Path) -> pd.DataFrame:
    """Return the measured strength and the CO₂ of the tested mixes at the design age."""
    if not (problem := _design_problem(model)):
        return pd.DataFrame(columns=["measured", "co2"])
    return _comparable_tests(problem, problem.model.all_tests.X, problem.model.all_tests.y)


def backtest(
    data: Dataset, model: Path, fits: Sequence[Fit], blends: Sequence[FittedEstimator], level: float
) -> pd.DataFrame:
    """Test the design rule on the real mixes that each validation fold held out.

    For each strength, choose the mix of least CO₂ whose forecast meets it at the design's risk.
    Record whether the mix's first test reached that strength, and the CO₂ saved relative to the
    median mix that did. Inputs that were measured on the specimen are hidden from the forecast.

    The forecasts come from each fold's own blend. The saved `model` only defines the design
    problem: the age, the strengths, the risk and the ingredients.
    """
    choices = []
    problem = _design_problem(model)
    for fit, blend in zip(fits, blends, strict=True):
        if not (problem and (calibration := inner_calibration(data, fit, level))):
            continue
        held_out = data.take(np.isin(data.ids, fit.part("test")["id"]))
        tests = _comparable_tests(problem, held_out.X, held_out.y)
        # Keep the first test of each mix.
        tests = tests[~pd.Series(held_out.groups[tests.index]).duplicated().to_numpy()]
        held_out = held_out.take(tests.index.to_numpy())
        labels = blend.labels(len(held_out), held_out.sources)
        X = np.where([item.measured for item in problem.model.card.inputs], np.nan, held_out.X)
        selecting = without_mix_effects(blend.hierarchy_)
        moments = selecting.moments(selecting.locate(X, labels))
        forecast = calibration.forecast(moments.predicted, moments.spread)
        forecast = without_search_bias(forecast, calibration.unit * moments.model_spread)
        lower_bound = forecast.quantile(problem.risk)
        for strength in round_strengths(results_at(problem)):
            if len(qualifying := tests[lower_bound >= strength]):
                chosen = qualifying.loc[qualifying["co2"].idxmin()]
                median_co2 = tests["co2"][tests["measured"] >= strength].median()
                choices.append(
                    (strength, chosen["measured"] >= strength, 1 - chosen["co2"] / median_co2)
                )
    by_strength = pd.DataFrame(choices, columns=["specified", "passed", "saving"]).groupby(
        "specified"
    )
    return by_strength.agg(
        choices=("passed", "size"), passed=("passed", "sum"), saving=("saving", "mean")
    ).reset_index()
