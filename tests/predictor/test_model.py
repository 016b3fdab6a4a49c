import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from saved_models import CASE, LEGEND, fit, fitted, save, synthetic_data
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor

from betonflow import load_model
from betonflow.errors import UserError
from betonflow.models.catalog import MODELS
from betonflow.models.portable import Forest

ADDED = ["prediction", "lower", "upper", "warning"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return load_model(save(tmp_path_factory.mktemp("model") / "model.zip"))


def frame_of(data):
    return data.frame().drop(columns="strength")


@pytest.mark.parametrize("name", [name for name, model in MODELS.items() if model.savable])
def test_a_reloaded_model_predicts_what_the_fitted_one_did(name, tmp_path):
    saved = load_model(save(tmp_path / "model.zip", name))
    for data in (synthetic_data(), synthetic_data(mixes=47, seed=1)):
        data.X[20:30, 3], data.X[25:35, 4] = 5, np.nan
        expected = fitted(name).predict(data.X)
        found = saved.predict(frame_of(data))["prediction"]
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)
        assert saved.values(data.X[:1]) == pytest.approx(expected[:1], rel=0, abs=1e-9)


def test_trees_split_in_single_precision_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    X, y = rng.uniform(size=(60, 1)), rng.normal(size=60)
    trees = ExtraTreesRegressor(5, random_state=0).fit(X, y)
    forest = Forest.gather(trees.estimators_, divisor=5)
    splits = forest.threshold[forest.feature >= 0]
    edges = np.concatenate([splits, np.nextafter(splits, 2), np.nextafter(splits, -1)])[:, None]
    np.testing.assert_array_equal(forest.predict(edges), trees.predict(edges))


def test_a_tree_of_one_leaf_is_a_constant():
    boosted = GradientBoostingRegressor(n_estimators=2).fit([[0], [1]], [3, 3])
    forest = Forest.gather(list(boosted.estimators_.ravel()), start=3)
    assert forest.predict(np.array([[0.0], [9.0]])).tolist() == [3, 3]


def test_the_frame_comes_back_with_its_index_and_columns_and_is_not_modified(model):
    given = pd.DataFrame([CASE, CASE | {"age": 3}, CASE], index=["b", "a", "b"]).iloc[:, ::-1]
    given = given.assign(note=["x", None, "z"], count=pd.array([1, None, 3], "Int64"))
    before = given.copy()
    result = model.predict(given)
    pd.testing.assert_frame_equal(given, before)
    pd.testing.assert_frame_equal(result[list(given)], before)
    assert list(result)[len(given.columns) :] == [*ADDED, "data"]
    expected = fitted("de_lssvm").predict([[350, 180.5, 100, 2, age] for age in (28, 3, 28)])
    np.testing.assert_allclose(result["prediction"], expected)
    assert (result["data"] == "synthetic").all()


def test_the_interval_is_the_calibrations(model):
    row = model.predict(CASE).iloc[0]
    half = np.interp(row["prediction"], model.calibration.knots, model.calibration.half_widths)
    assert half > 0
    roots = np.sqrt(row[["lower", "prediction", "upper"]].to_numpy(float))
    assert np.diff(roots) == pytest.approx([half, half])


def test_columns_with_the_added_names_are_kept(model):
    given = CASE | {"prediction": 1, "prediction_given": 2, "warning": "hot"}
    row = model.predict(given).iloc[0]
    assert row[["prediction_given2", "prediction_given", "warning_given"]].tolist() == [1, 2, "hot"]
    assert row["prediction"] == model.predict(CASE)["prediction"].item()


def test_tested_rows_get_no_warning(model):
    tested = frame_of(synthetic_data()).dropna()
    assert (model.predict(tested)["warning"] == "").all()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"age": 365}, "Outside the tested range: Age (3 to 90 days)."),
        ({"age": 1, "cement": 501}, "range: Cement (200 to 500 kg/m³) and Age (3 to 90 days)."),
        ({"curing": "Oven"}, "Never tested: Curing 'oven'."),
        ({"cement": 210, "water": 205}, "Far from every tested mix; the nearest differs most in"),
        ({"slump": None, "curing": ""}, "imputed: Slump and Curing."),
    ],
)
def test_a_warning_says_which_input_and_why_for_its_own_row(model, change, said):
    tested = frame_of(synthetic_data()).iloc[0].to_dict()
    warnings = model.predict(pd.DataFrame([tested, tested | change, tested]))["warning"]
    assert said in warnings[1]
    assert warnings[0] == warnings[2] == ""


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"water": -1}, "row 7, column 'water'.*negative"),
        ({"curing": "sun"}, "row 7, column 'curing'.*categories"),
        ({"cement": 1.7e308, "water": 1.7e308}, "row 7 is too large"),
    ],
)
def test_an_impossible_case_is_refused_by_row(model, change, said):
    if "cement" in change:
        encoding = replace(model.predictor.encoding, scale=model.predictor.encoding.scale / 1e3)
        model = replace(model, predictor=replace(model.predictor, encoding=encoding))
    with pytest.raises(UserError, match=said):
        model.predict(pd.DataFrame([CASE, CASE | change], index=[3, 7]))


@pytest.mark.parametrize("strength", [True, False])
def test_a_negative_strength_is_replaced_and_other_targets_keep_their_sign(strength, tmp_path):
    data = synthetic_data()
    data = replace(data, y=data.y - 30, schema=replace(data.schema, strength=strength))
    target = LEGEND.target.model_copy(update={"strength": strength})
    legend = LEGEND.model_copy(update={"target": target})
    raw = fit("de_lssvm", data).predict(data.X)
    assert (raw < 0).any() and (raw > 0).any()
    result = load_model(save(tmp_path / "m.zip", data=data, legend=legend)).predict(frame_of(data))
    np.testing.assert_allclose(result["prediction"], np.maximum(raw, 0) if strength else raw)
    assert (result["warning"].str.contains("negative") == (strength & (raw < 0))).all()
    assert (result["lower"].min() >= 0) == strength


def test_a_lenient_or_unchecked_interval_is_disclosed(model, tmp_path):
    assert "was not measured" in model.card.interval_statement
    assert "another laboratory" not in model.card.interval_statement
    path = save(tmp_path / "m.zip", protocol="new_sources", coverage=0.87, rmse=4.321)
    card = load_model(path).card
    assert "new sources: RMSE 4.32 MPa" in card.error_statement
    assert "are for new mixes, and held 87%" in card.interval_statement
    assert "another laboratory" in card.interval_statement


def test_predicting_loads_no_heavy_library(tmp_path):
    fusion, blend = (str(save(tmp_path / f"{name}.zip", name)) for name in ("fusion", "blend"))
    script = f"""
import sys
import betonflow.app.cli, betonflow.app.predict
heavy = {{"sklearn", "scipy", "shap", "matplotlib", "numba", "openpyxl", "catboost"}}
def loaded():
    return {{name for name in sys.modules if name.split(".")[0] in heavy}}
betonflow.load_model({fusion!r}).predict({CASE!r})
print(sorted(loaded()))
betonflow.load_model({blend!r}).predict({CASE!r})
print(sorted(loaded()))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout.split() == ["[]", "[]"], run.stderr
