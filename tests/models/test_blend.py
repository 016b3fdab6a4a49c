"""Tests of the whole blend. Apart from the concrete table, all rows here are synthetic."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plants import COLUMNS, Plant, plant_model
from sklearn.metrics import r2_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from betonflow.data.dataset import Schema
from betonflow.data.folds import fold_pairs
from betonflow.models import builders
from betonflow.models.blend import fitted as blend_model
from betonflow.models.blend.members import EFFORTS, PRIOR_WEIGHTS, Effort
from betonflow.models.blend.stacking import member_weights
from betonflow.models.hierarchy.estimator import BlendRegressor
from betonflow.models.law.estimator import AbramsRegressor

ROLES = ("cement", "slag", "water", None, None, "age")
CEMENT, SLAG, WATER, CURING, HEAT, AGE = range(6)
CONCRETE = Path(__file__).parents[2] / "data" / "concrete" / "concrete.csv"
TINY = Effort(2, 40, 0.3, likelihood_steps=5, tuning_rows=200, process_rows=400)


@pytest.fixture(autouse=True)
def tiny_effort(monkeypatch):
    monkeypatch.setitem(EFFORTS, "tiny", TINY)


def table(mixes=30, seed=0):
    """Return X, y and groups from Abrams's law and a maturity curve, at four ages for each mix."""
    rng = np.random.default_rng(seed)
    groups = np.arange(mixes).repeat(4)
    recipes = rng.uniform([200, 0, 140, 1, 5], [450, 150, 210, 4, 35], (mixes, 5))
    X = np.column_stack([recipes[groups], np.tile([3, 7, 28, 90], mixes)])
    X[:, CURING] = np.floor(X[:, CURING])
    y = 140 / 9 ** (X[:, WATER] / (X[:, CEMENT] + 0.7 * X[:, SLAG])) * X[:, AGE] / (4 + X[:, AGE])
    return X, y * np.where(X[:, CURING] == 2, 1.2, 1) * rng.lognormal(0, 0.03, len(y)), groups


def fit(X, y, groups=None, sources=None, **options):
    options = {"roles": ROLES, "categorical": (CURING,), "effort": "tiny"} | options
    return BlendRegressor(random_state=0, **options).fit(X, y, groups, sources)


def age_curves(model, mixes, ages):
    cases = mixes.repeat(len(ages), axis=0)
    cases[:, -1] = np.tile(ages, len(mixes))
    return model.predict(cases).reshape(len(mixes), -1)


def with_values(X, rows, columns, values):
    """Return a copy of `X` with these cells replaced."""
    X = X.copy()
    X[rows, columns] = values
    return X


ALL, SOME = slice(None), slice(None, None, 3)
EDGE_CASES = {
    "plain": lambda X, y, rng: (X, y),
    "twenty rows": lambda X, y, rng: (X[:20], y[:20]),
    "two rows": lambda X, y, rng: (X[:2], y[:2]),
    "one mix": lambda X, y, rng: (X[:4], y[:4]),
    "blanks": lambda X, y, rng: (np.where(rng.random(X.shape) < 0.2, np.nan, X), y),
    "an empty column": lambda X, y, rng: (with_values(X, ALL, HEAT, np.nan), y),
    "no age given": lambda X, y, rng: (with_values(X, ALL, AGE, np.nan), y),
    "some without cement": lambda X, y, rng: (with_values(X, SOME, CEMENT, 0), y),
    "some without binder": lambda X, y, rng: (with_values(X, SOME, slice(2), 0), y),
    "no binder at all": lambda X, y, rng: (with_values(X, ALL, slice(2), 0), y),
    "zero strengths": lambda X, y, rng: (X, np.where(X[:, AGE] == 3, 0, y)),
    "only zero strengths": lambda X, y, rng: (X, 0 * y),
    "constant inputs": lambda X, y, rng: (np.ones_like(X), y),
    "a single age": lambda X, y, rng: (with_values(X, ALL, AGE, 28), y),
    "age zero": lambda X, y, rng: (with_values(X, SOME, AGE, 0), y),
    "continuous ages": lambda X, y, rng: (
        with_values(X, ALL, AGE, rng.uniform(0.5, 400, len(y))),
        y,
    ),
    "strength that falls": lambda X, y, rng: (X, y[::-1]),
    "noise": lambda X, y, rng: (X, rng.exponential(size=len(y))),
}


@pytest.mark.parametrize("case", EDGE_CASES)
def test_guarantees_hold_on_degenerate_tables(case, monkeypatch):
    rng = np.random.default_rng(0)
    X, y = EDGE_CASES[case](*table()[:2], rng)
    model = fit(X, y)
    assert np.isfinite(model.oof_prediction_).all()

    extreme = table(10, seed=1)[0] * rng.choice([0, 0.1, 1, 1, 10, 1e6, np.nan], (40, 6))
    mixes = np.vstack([X[::4], extreme])
    ages = np.sort([0, 1e-9, 3, 7, 28, 90, 1e9, *rng.lognormal(3, 2, 40)])
    predicted = age_curves(model, mixes, ages)
    assert predicted.min() >= 0
    slack, directions = 1e-9 * predicted.max(), model.best_params_
    assert (directions["age"] * np.diff(predicted) >= -slack).all()
    waters = np.sort([0, 1e6, *rng.uniform(50, 400, 30)])
    wetter = with_values(mixes.repeat(len(waters), axis=0), ALL, WATER, np.tile(waters, len(mixes)))
    by_water = model.predict(wetter).reshape(len(mixes), -1)
    assert (directions["water"] * np.diff(by_water) >= -1e-9 * by_water[:, 1:]).all()
    assert np.isfinite(model.forecast(mixes)).all()

    together = model.predict(mixes)
    alone = [model.predict(row[None])[0] for row in mixes[::5]]
    np.testing.assert_allclose(alone, together[::5], rtol=1e-8)
    monkeypatch.setattr(blend_model, "_MIXES_AT_ONCE", 7)
    np.testing.assert_allclose(model.predict(mixes[::-1])[::-1], together, rtol=1e-8)


def test_no_concrete_mix_loses_strength_or_reaches_zero():
    values = np.loadtxt(CONCRETE, delimiter=",", skiprows=1)
    X, y = values[:, :-1], values[:, -1]
    roles = ("cement", "slag", "fly_ash", "water", "superplasticizer", "coarse_aggregate")
    model = fit(X, y, roles=(*roles, "fine_aggregate", "age"), categorical=(), effort="quick")
    predicted = age_curves(model, X, np.arange(1, 366))
    assert predicted.min() > 0
    assert (np.diff(predicted) >= 0).all()
    richer = model.predict(with_values(X, ALL, CEMENT, 1.15 * X[:, CEMENT]))
    assert np.mean(richer < model.predict(X) - 1) <= 0.05
    assert (model.predict(with_values(X, ALL, 3, X[:, 3] + 20)) <= model.predict(X) + 1e-9).all()
    assert r2_score(y, model.oof_prediction_) > 0.9


amounts = st.floats(0, 2000) | st.just(np.nan)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.tuples(amounts, amounts), *[st.lists(st.floats(0, 2000), min_size=2, max_size=2)] * 2)
def test_any_mix_is_monotone_in_age_and_water_and_independent_of_other_rows(binders, waters, ages):
    model, row = plant_model(), plant_model().background[0]

    def forecast(X):
        return model.hierarchy.moments(model.locate(X))[:2]

    X = np.array(
        [[*binders, row[2], w, *row[4:7], t] for w in sorted(waters) for t in sorted(ages)]
    )
    together = forecast(X)
    predicted = together[0].reshape(2, 2)
    assert (predicted[:, 0] <= predicted[:, 1] * (1 + 1e-9)).all()
    assert (predicted[1] <= predicted[0] * (1 + 1e-9)).all()
    np.testing.assert_allclose(np.ravel(forecast(X[2:3])), np.array(together)[:, 2], 1e-7, 1e-9)


def test_the_guaranteed_directions_follow_the_training_data():
    X, y, groups = table()
    assert fit(X, y, groups).best_params_ == {"age": 1, "water": -1}
    falling = fit(X, 4000 / y, groups)
    assert falling.best_params_ == {"age": -1, "water": 1}
    assert r2_score(4000 / y, falling.oof_prediction_) > 0.8
    peaked = y * np.where(X[:, AGE] == 90, 0.4, 1)
    assert fit(X, peaked, groups).best_params_["age"] == 0


def test_strength_extrapolates_to_zero_at_age_zero_and_the_sd_grows_away_from_the_data():
    X, y, groups = table()
    model = fit(X, y, groups)
    nothing, hours, days, year, oldest = age_curves(model, X[::4], [0, 0.5, 3, 365, 90]).T
    assert (nothing < 0.01).all() and (hours < 0.6 * days).all() and (year > oldest).all()
    far = with_values(X, ALL, SLAG, 400)
    assert (model.forecast(far)[1] > 1.5 * model.forecast(X)[1]).all()


def test_a_difference_between_laboratories_is_not_learned_as_an_effect_of_the_mix():
    X, y, groups = table(60)
    labs, rng = groups % 10, np.random.default_rng(0)
    levels = rng.lognormal(0, 0.25, 10)
    model = fit(X, y * levels[labs], groups, labs, effort="quick")
    new, truth, _ = table(40, seed=1)
    best = np.full(len(new), levels.argmax())
    assert np.std(np.log(model.predict(new) / truth)) < 0.1
    assert np.median(model.predict(new, best) / truth) == pytest.approx(levels.max(), rel=0.08)
    assert (model.forecast(new, best)[1] < model.forecast(new)[1]).all()


def test_the_law_finds_planted_efficiency_factors():
    X = Plant().tests(150, ages=(28,)).to_numpy()[:, :-1]
    share = X[:, 0] / X[:, :3].sum(axis=1)
    y = 18 * ((X[:, 0] + (1.1 * X[:, 1] + 0.25 * X[:, 2]) * (2 * share) ** 0.2) / X[:, 3]) ** 1.5
    found = AbramsRegressor(COLUMNS).fit(X, y).best_params_
    assert [found["exponent"], found["slag"][0], found["fly_ash"][0]] == pytest.approx(
        [1.5, 1.1, 0.25], abs=0.05
    )


def test_recovers_a_planted_law_on_new_mixes():
    X, y, _ = table(50, seed=1)
    assert r2_score(y, fit(*table(40), effort="quick").predict(X)) > 0.97


def test_psi_and_hours_give_the_same_model():
    X, y, groups = table()
    hours = with_values(X, ALL, AGE, X[:, AGE] * 24)
    converted = fit(hours, y * 145.04, groups, age_unit=1 / 24).predict(hours) / 145.04
    np.testing.assert_allclose(converted, fit(X, y, groups).predict(X), rtol=1e-4)


def test_without_arguments_it_learns_a_negative_target():
    X = np.random.default_rng(0).normal(size=(90, 2))
    y = 3 * X[:, 0] - 5
    assert r2_score(y[60:], BlendRegressor().fit(X[:60], y[:60]).predict(X[60:])) > 0.9


def test_a_target_that_is_no_strength_may_be_predicted_below_its_least_value():
    X, y, _ = table()
    model = fit(X, y - y.min(), strength=False)
    assert model.model_.target.roots(np.array([-10.0])) < 0


def test_a_held_out_prediction_hardly_depends_on_its_own_fold():
    """A fold's targets reach its own predictions only through the members' weights."""
    X, y, groups = table()
    _, test = fold_pairs(len(y), groups, TINY.folds, 0)[0]
    tripled = with_values(y[:, None], test, 0, 3 * y[test])[:, 0]
    before, after = (fit(X, values, groups).oof_prediction_[test] for values in (y, tripled))
    assert np.median(np.abs(after / before - 1)) < 0.05


def test_inner_folds_keep_groups_whole():
    X, _, groups = table(60)
    y = np.random.default_rng(0).uniform(10, 50, 60)[groups]
    assert r2_score(y, fit(X, y, effort="quick").oof_prediction_) > 0.5
    assert r2_score(y, fit(X, y, groups, effort="quick").oof_prediction_) < 0.1


@pytest.mark.parametrize("count", [2, 3])
def test_a_few_named_sources_are_enough(count):
    X, y, groups = table()
    model = fit(X, y, np.array(["a", "b", "c"])[groups % count])
    assert r2_score(y, model.oof_prediction_) > 0.6
    assert np.abs(model.weights_ - PRIOR_WEIGHTS).max() < 0.35


def test_one_group_has_no_held_out_predictions():
    X, y, _ = table()
    model = fit(X, y, np.zeros(len(y)))
    assert np.isnan(model.oof_prediction_).all()
    assert "one group" in model.notes_[0]
    assert r2_score(y, model.predict(X)) > 0.9


def test_weights_approach_inverse_variances_and_shrink_to_the_prior_with_few_groups():
    y, small, large = np.random.default_rng(0).normal(0, [[5], [1], [2]], (3, 6000))
    rows = np.arange(6000)
    # Independent errors are best weighted by their inverse variances: 1 and 1/4.
    predictions, even = np.column_stack([y + small, y + large]), np.full(2, 0.5)
    assert member_weights(predictions, y, rows, even) == pytest.approx([0.8, 0.2], abs=0.02)
    assert 0.5 < member_weights(predictions, y, rows % 2, even)[0] < 0.6


def test_a_large_table_is_sampled_and_says_so():
    X, y, groups = table(2500)
    model = fit(X, y, groups)
    assert len(model.model_.process.tests.mixes) == TINY.process_rows / 4
    assert ["10,000 training rows" in note for note in model.notes_] == [True, True]
    assert r2_score(y, model.oof_prediction_) > 0.97
    assert fit(*table()).notes_ == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"roles": ROLES[:2]}, "6 columns but 2 roles"),
        ({"roles": ("sand", *ROLES[1:])}, "not 'sand'"),
        ({"roles": ("age", *ROLES[1:])}, "Only one column"),
        ({"categorical": (6,)}, "positions of columns"),
        ({"categorical": (AGE,)}, "have no role"),
        ({"effort": "most"}, "not 'most'"),
        ({"strength": True}, "cannot be negative"),
        ({"groups": [1, 2]}, "120 rows"),
    ],
)
def test_the_error_message_names_the_bad_argument(options, message):
    X, y, _ = table()
    with pytest.raises(ValueError, match=message):
        fit(X, -y, **options)


def test_build_follows_the_schema():
    schema = Schema(("a", "b"), "y", (None, "age"), categorical=(0,), strength=False)
    assert builders.blend(schema, 7, "quick").get_params() == {
        "roles": (None, "age"),
        "categorical": (0,),
        "strength": False,
        "effort": "quick",
        "measured": (),
        "random_state": 7,
        "age_unit": 1.0,
    }


def test_the_fitted_model_needs_neither_scikit_learn_nor_scipy():
    code = "import sys, betonflow.models.blend.fitted; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "scipy"} & set(loaded)


@parametrize_with_checks([BlendRegressor(effort="tiny")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
