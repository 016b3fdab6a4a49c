from itertools import permutations

import numpy as np
import pytest
from samples import dataset, fit, mixes, study
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.inspection import partial_dependence

from betonflow.analyses.explain.tables import shap_importance
from betonflow.data.splits import Split
from betonflow.data.synthetic import generate
from betonflow.explain.ice import effects
from betonflow.explain.shap_values import shap_table, shap_values, stratified_background

HOLDOUT = Split("holdout", 2025, 0.8)


def test_shap_equals_brute_force_over_every_order():
    def f(X):
        return X[:, 0] * X[:, 1] + np.sin(X[:, 2]) * (X[:, 3] > 1) + np.isnan(X[:, 4])

    rng = np.random.default_rng(0)
    rows = rng.integers(0, 3, (9, 5)).astype(float)
    rows[::2, 4] = np.nan
    cases, background = rows[:2], rows[2:]
    expected = np.zeros_like(cases)
    for i, case in enumerate(cases):
        for order in permutations(range(5)):
            mixed = background.copy()
            for j in order:
                before = f(mixed).mean()
                mixed[:, j] = case[j]
                expected[i, j] += (f(mixed).mean() - before) / 120
    assert shap_values(f, cases, background, 0).values == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("inputs", [1, 4, 14])
@pytest.mark.parametrize("scale", [1, 1e-12])
def test_shap_of_a_linear_model_against_a_large_background(inputs, scale):
    rng = np.random.default_rng(0)
    weights, rows = rng.normal(size=inputs) / scale, rng.random((133, inputs)) * scale
    found = shap_values(lambda X: X @ weights, rows[:3], rows[3:], 0)
    assert found.values == pytest.approx(weights * (rows[:3] - rows[3:].mean(axis=0)), abs=1e-9)
    assert (found.permutations > 0) == (inputs > 10)


@pytest.mark.parametrize("model", ["fusion", "catboost_ng", "blend", "linear"])
def test_shap_adds_up_to_each_prediction(model):
    data = mixes()
    _, estimator = fit(model, HOLDOUT, data)
    train, test = HOLDOUT.train_test(data, HOLDOUT.assign_rows(data))
    table = shap_table(estimator.predict, train, test, 0, rows=99, background=10)
    assert table.groupby("part")["row"].nunique().to_dict() == {"test": 14, "train": 6}
    totals = table.groupby("row").agg(shap=("shap", "sum"), base=("base", "first")).sum(axis=1)
    assert totals.to_numpy() == pytest.approx(
        estimator.predict(data.X[totals.index - 2]), abs=1e-6 * data.y.std()
    )
    assert table["feature"].unique().tolist() == list(data.schema.inputs)


@pytest.mark.parametrize("seed", range(5))
def test_a_small_background_has_the_datas_mean_prediction(seed):
    X = np.random.default_rng(seed).random((1000, 2))
    background = stratified_background(lambda rows: rows[:, 0], X, 16, seed)
    assert background[:, 0].mean() == pytest.approx(X[:, 0].mean(), abs=0.015)


def test_ice_and_the_strongest_pair_match_scikit_learn():
    X = np.random.default_rng(0).random((50, 3))
    y = X[:, 1] + 9 * (X[:, 0] - 0.5) * (X[:, 2] - 0.5)
    model = GradientBoostingRegressor(random_state=0).fit(X, y)
    found = effects(model.predict, dataset(X, y), 0)
    options = {"percentiles": (0, 1), "method": "brute"}
    ours = found.ice[found.ice["feature"] == "x1"].pivot(
        index="row", columns="value", values="predicted"
    )
    theirs = partial_dependence(model, X, [1], kind="individual", grid_resolution=30, **options)
    assert ours.to_numpy() == pytest.approx(theirs["individual"][0])
    pair = [int(found.pair[column][0][1]) for column in ("first", "second")]
    assert sorted(pair) == [0, 2]
    ours = found.pair.pivot(index="first_value", columns="second_value", values="predicted")
    theirs = partial_dependence(model, X, pair, grid_resolution=16, **options)
    assert ours.to_numpy() == pytest.approx(theirs["average"][0])


@pytest.mark.parametrize("model", ["catboost_ng", "blend"])
def test_the_effects_planted_in_the_synthetic_bond_data_are_found(model):
    bond = study("uhpc_bond_synthetic")
    rows = generate(bond.data.formula, "BS")
    roles = tuple(item.role for item in bond.inputs)
    data = dataset(rows.iloc[:, :5], rows["BS"], roles=roles, categorical=(2, 3, 4))
    _, estimator = fit(model, HOLDOUT, data)
    train, test = HOLDOUT.train_test(data, HOLDOUT.assign_rows(data))
    values = shap_table(estimator.predict, train, test, 0, rows=27, background=32)
    surface, substrate, age = "x3", "x0", "x1"
    assert shap_importance([values], [model])["feature"].tolist()[:3] == [surface, substrate, age]
    ice = effects(estimator.predict, train, 0).ice
    mean = ice[ice["feature"] == age].groupby("value")["predicted"].mean()
    assert abs(mean[180] - mean[28]) < 0.25 * (mean[28] - mean[2])
