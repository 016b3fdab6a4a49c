"""A study's own models and formulas, on synthetic rows."""

import numpy as np
import pytest
from lab_table import lab_table
from samples import dataset, mixes
from scipy.optimize import curve_fit
from sklearn.base import RegressorMixin

from betonflow.config.study import Study
from betonflow.data.ingest import ingest
from betonflow.errors import UserError
from betonflow.models import builders
from betonflow.models.own import estimator
from betonflow.models.own.estimator import parameter_names
from betonflow.project.trial_fits import try_own_models

DATA = mixes()


def test_a_formulas_constants_are_those_that_scipy_fits():
    X, rng = np.nan_to_num(DATA.X), np.random.default_rng(0)

    def law(X, k, a, n):
        return k * (X[:, 0] / X[:, 1] - a) * np.minimum(X[:, 3] / 28, 1) ** n

    y = law(X, 24, 0.5, 0.3) + rng.normal(size=len(X))
    expression, starts = "k * ({X0} / {x1} - a) * min({x3} / 28, 1)^n", {"k": 20, "a": 0, "n": 1}
    fitted = builders.own_formula(DATA.schema, 0, expression, starts).fit(X, y)
    expected = curve_fit(law, X, y, list(starts.values()))[0]
    np.testing.assert_allclose(list(fitted.best_params_.values()), expected, rtol=1e-5)
    np.testing.assert_allclose(fitted.predict(X), law(X, *expected), rtol=1e-5)


@pytest.mark.parametrize("optimiser", ["de", "go", "ng"])
def test_a_search_finds_a_planted_setting_as_an_integer(optimiser):
    X = np.random.default_rng(0).random((120, 2))
    data = dataset(X, 10.0 * (X[:, 0] > 0.5) + 5 * (X[:, 1] > 0.5))
    tuning = estimator.tune(
        data,
        None,
        0,
        estimator="sklearn.tree.DecisionTreeRegressor",
        fixed={},
        search={"max_depth": [1, 2, 1]},
        optimiser=optimiser,
        population=6,
        iterations=2,
        max_rows=100,
    )
    assert repr(tuning.parameters) == "{'max_depth': 2}" and tuning.fits <= 2


@pytest.mark.parametrize(
    "name", ["sklearn.svm.SVR", "sklearn.ensemble.BaggingRegressor", "catboost.CatBoostRegressor"]
)
def test_any_regressor_fits_reproducibly(name):
    first, second = (
        builders.own_model(DATA.schema, 0, name, {}).fit(DATA.X, DATA.y) for _ in range(2)
    )
    np.testing.assert_array_equal(first.predict(DATA.X), second.predict(DATA.X))


def model(name, **keys):
    return {"models": {"mine": {"estimator": name, **keys}}}


def expression(text):
    return {"formulas": {"mine": {"expression": text}}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (model("no_such_package.Regressor"), "pip install no_such_package"),
        (model("sklearn.svm.SVRR"), "did you mean `SVR`"),
        (model("sklearn.svn.SVR"), "no module sklearn.svn"),
        (model("sklearn.svm.SVC"), "not a regressor class"),
        (model("os.system", parameters={"command": "touch x"}), "not a regressor class"),
        (model("subprocess.Popen", parameters={"args": "ls"}), "not a regressor class"),
        (model("sklearn.svm.SVR", parameters={"gama": 1}), "did you mean `gamma`"),
        (model("sklearn.tree.DecisionTreeRegressor", search={"max_depth": [2, 8]}), "low, high, 1"),
        (expression("{Lime} / 2"), "'Lime' is not one of the inputs"),
        (expression("2 * ({Water}"), "never closed"),
        ({"formulas": {"mine": {"column": "strength"}}}, "the target itself"),
        (expression("k * {Water}"), "`k` is neither"),
        (expression("{Water} / {Slag}"), "no value in rows"),
        (expression("9 ** 9 ** 9 ** 9"), "no value"),
        (expression("__import__('os').system('touch x')"), "cannot be read"),
        (expression("{Water}.tofile('x')"), "cannot be read"),
        (expression("[x for x in (1, 2)]"), "cannot be read"),
        (expression("'a' * 9"), "cannot be read"),
        ({"formulas": {"mine": {"column": "EC2"}}}, "'EC2' is blank in row 2"),
    ],
)
def test_a_bad_definition_raises_an_error_that_names_its_key(tmp_path, keys, message):
    lab_table().assign(EC2=[None, *[30] * 71]).to_csv(file := tmp_path / "lab.csv", index=False)
    inputs = [{"column": name} for name in ("Cement", "Slag", "Water")]
    study = Study(
        format=2,
        title="t",
        data={"file": "lab.csv"},
        target={"column": "Strength"},
        inputs=inputs,
        **keys,
    )
    with pytest.raises(UserError, match=f"mine`: .*{message}"):
        try_own_models(study, ingest(study, file)[0], file)


def test_parameter_names_follow_kwargs_past_a_mixin():
    class Booster:
        def __init__(self, n_estimators=1, **others): ...

    class LikeXGBoost(RegressorMixin, Booster):
        def __init__(self, objective=None, **others): ...

    assert parameter_names(LikeXGBoost) == {"objective", "n_estimators"}
