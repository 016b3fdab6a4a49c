import numpy as np
import pytest
from samples import concrete, mixes
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import check_estimator

from betonflow import DELSSVMRegressor, LSSVMRegressor, ResidualFusionRegressor
from betonflow.models import baselines
from betonflow.models.baselines import BaselineRegressor
from betonflow.models.trees import catboost, extra_trees
from betonflow.models.trees.estimator import TreeEnsembleRegressor

SMALL_DE = DELSSVMRegressor(population=4, iterations=3, fitness="exact")
ONE_SETTING = {
    "mlp": {"hidden_layer_sizes": [3], "max_iter": [15]},
    "random_forest": {"n_estimators": [3]},
    "svr": {"C": [10.0]},
    "linear": {"alpha": [0.1]},
    "tree": {"max_depth": [6]},
}


@pytest.mark.parametrize(
    "estimator",
    [
        LSSVMRegressor(),
        SMALL_DE,
        pytest.param(ResidualFusionRegressor(SMALL_DE), marks=pytest.mark.slow),
        BaselineRegressor("linear", grid=ONE_SETTING["linear"]),
        *(
            pytest.param(BaselineRegressor(kind, grid=grid), marks=pytest.mark.slow)
            for kind, grid in ONE_SETTING.items()
            if kind != "linear"
        ),
        TreeEnsembleRegressor(extra_trees.ensemble(0, n_estimators=5)),
        TreeEnsembleRegressor(catboost.ensemble(0, n_estimators=10, learning_rate=0.5, depth=3)),
    ],
    ids=lambda estimator: getattr(estimator, "kind", type(estimator).__name__),
)
def test_passes_the_checks_of_scikit_learn(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 30
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_works_in_a_pipeline_and_a_grid_search():
    data = mixes()
    model = ResidualFusionRegressor(LSSVMRegressor(), learners=("boosting",), random_state=0)
    pipeline = Pipeline([("scale", MinMaxScaler()), ("model", model)])
    search = GridSearchCV(pipeline, {"model__base__sigma2": [1e-4, 8]}, cv=3).fit(data.X, data.y)
    assert search.best_params_ == {"model__base__sigma2": 8}


def test_the_fusion_is_the_lssvm_plus_a_combiner_of_two_residual_learners():
    X, y, new = concrete().X[::4], concrete().y[::4], concrete().X[1::40]
    base = LSSVMRegressor(150, 8).fit(X, y)
    step = 2 ** np.floor(np.log2(y.std())) / 4096
    residuals = np.round((y - base.predict(X)) / step) * step
    common = {"min_samples_leaf": 5, "random_state": 7}
    boost = GradientBoostingRegressor(
        learning_rate=1, max_leaf_nodes=11, max_depth=None, min_samples_split=10, **common
    )
    learners = [RandomForestRegressor(200, max_features=3, **common), clone(boost)]
    learners = [learner.fit(X, residuals) for learner in learners]
    boost.fit(np.transpose([learner.predict(X) for learner in learners]), residuals)
    expected = base.predict(new) + boost.predict(np.transpose([m.predict(new) for m in learners]))
    fusion = ResidualFusionRegressor(LSSVMRegressor(150, 8), random_state=7).fit(X, y)
    assert fusion.predict(new) == pytest.approx(expected, abs=1e-9)
    direct = clone(fusion).set_params(learners=("forest",)).fit(X, y)
    assert direct.predict(new) == pytest.approx(base.predict(new) + learners[0].predict(new))


@pytest.mark.parametrize(
    "model", [LSSVMRegressor(), BaselineRegressor("linear"), BaselineRegressor("svr")], ids=str
)
def test_renumbering_a_category_changes_nothing(model):
    data = mixes()
    X = np.nan_to_num(data.X, nan=1)
    renumbered = X.copy()
    renumbered[:, 2] = np.array([0, 50, 2, 7])[X[:, 2].astype(int)]
    model = clone(model).set_params(categorical=(2,), random_state=0)
    first, second = (clone(model).fit(inputs, data.y).predict(inputs) for inputs in (X, renumbered))
    assert first == pytest.approx(second, abs=0.05)


def test_the_network_sees_a_column_for_each_level():
    data = mixes()
    model = BaselineRegressor("mlp", grid=ONE_SETTING["mlp"], categorical=(2,)).fit(data.X, data.y)
    assert model.estimator_.n_features_in_ == 3 + 3


def test_a_large_svr_is_approximated_and_says_so(monkeypatch):
    X, y = concrete().X[::3], concrete().y[::3]
    model = BaselineRegressor("svr", grid={"C": [10.0], "gamma": [0.1]}, random_state=0)
    exact = clone(model).fit(X, y)
    monkeypatch.setattr(baselines, "MAX_EXACT_ROWS", 300)
    monkeypatch.setattr(baselines, "_SVR_RANK", 200)
    assert "low-rank" in model.fit(X, y).notes_[0]
    assert model.score(X, y) == pytest.approx(exact.score(X, y), abs=0.03)
