import numpy as np
import pytest
from samples import concrete
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

from betonflow import DELSSVMRegressor, LSSVMRegressor
from betonflow.data.splits import Split
from betonflow.models.lssvm import search as evolution_search
from betonflow.models.lssvm.fitness import Fitness, draw_folds

DATA = concrete().take(np.arange(0, 1030, 7))
X, y = DATA.X, DATA.y


def predict_by_direct_solve(Z, y, new, gamma, sigma2):
    n = len(y)
    system = np.ones((n + 1, n + 1))
    system[0, 0] = 0
    system[1:, 1:] = rbf_kernel(Z, gamma=0.5 / sigma2) + np.eye(n) / gamma
    bias, *alpha = np.linalg.solve(system, [0, *y])
    return rbf_kernel(new, Z, gamma=0.5 / sigma2) @ alpha + bias


@pytest.mark.parametrize(("gamma", "sigma2"), [(0.01, 0.001), (150, 8), (500, 100)])
def test_equals_a_direct_solve_of_the_bordered_system(gamma, sigma2):
    scaler, new = StandardScaler().fit(X), concrete().X[1:60:7]
    z = (y - y.mean()) / y.std()
    expected = predict_by_direct_solve(scaler.transform(X), z, scaler.transform(new), gamma, sigma2)
    predicted = LSSVMRegressor(gamma, sigma2).fit(X, y).predict(new)
    assert predicted == pytest.approx(expected * y.std() + y.mean(), abs=1e-9)


@pytest.mark.parametrize("groups", [None, DATA.groups])
@pytest.mark.parametrize(("gamma", "sigma2"), [(0.1, 0.01), (150, 8), (500, 100)])
def test_one_inverse_equals_fifteen_refits(gamma, sigma2, groups):
    Z, folds, errors = StandardScaler().fit_transform(X), draw_folds(len(y), groups, 0), []
    for held in folds:
        kept = np.setdiff1d(np.arange(len(y)), held)
        residuals = y[held] - predict_by_direct_solve(Z[kept], y[kept], Z[held], gamma, sigma2)
        errors.append(np.sqrt(np.mean(residuals**2)))
    assert len(errors) == 15
    assert Fitness(Z, y, folds)(np.log2([gamma, sigma2])) == pytest.approx(
        np.mean(errors), abs=1e-9
    )


def test_the_fast_search_ends_where_the_exact_one_does():
    fast, exact = (
        DELSSVMRegressor(population=15, iterations=40, fitness=fitness, random_state=0).fit(X, y)
        for fitness in ("fast", "exact")
    )
    assert fast.tuning_.interpolated and not exact.tuning_.interpolated
    assert fast.tuning_.score == pytest.approx(exact.tuning_.score, rel=1e-4)
    assert 0.01 <= fast.gamma_ <= 500.0001 and 0.001 <= fast.sigma2_ <= 100.0001


def test_the_interpolant_is_accurate_on_the_whole_concrete_table():
    """A large table is the harder case, because its fitness varies more sharply with σ²."""
    split = Split("holdout", 2025, 0.9)
    train = split.train_test(concrete(), split.assign_rows(concrete()))[0]
    tuning = evolution_search.evolve(train.X, train.y, None, 2025, population=20, iterations=60)
    assert tuning.interpolated
    assert tuning.curve[-1][2] == pytest.approx(tuning.score, rel=1e-4)


def test_a_wrong_interpolant_sends_the_search_back_to_exact_values(monkeypatch):
    settings = {"population": 6, "iterations": 5, "random_state": 0}
    exact = DELSSVMRegressor(fitness="exact", **settings).fit(X, y)
    monkeypatch.setattr(
        evolution_search,
        "minimise_interpolated",
        lambda function, _, search: search(lambda x: 1.002 * function(x)),
    )
    model = DELSSVMRegressor(**settings).fit(X, y)
    assert (model.gamma_, model.sigma2_) == (exact.gamma_, exact.sigma2_)
    assert not model.tuning_.interpolated
    assert "repeated on exact values" in model.notes_[0]


def test_tuning_on_a_sample_says_so():
    model = DELSSVMRegressor(population=4, iterations=2, max_tuning_rows=50, random_state=0)
    assert 40 < model.fit(X, y, groups=DATA.groups).tuning_.rows <= 50
    assert f"of {len(y)} training rows" in model.notes_[0]


def test_the_low_rank_solution_approaches_the_exact_one_and_says_so():
    data = concrete()
    exact = LSSVMRegressor(20, 12).fit(data.X, data.y)
    low_rank = LSSVMRegressor(20, 12, max_exact_rows=1000, rank=500).fit(data.X, data.y)
    assert np.std(low_rank.predict(data.X) - exact.predict(data.X)) < 0.02 * data.y.std()
    assert exact.notes_ == []
    assert "rank 500" in low_rank.notes_[0]
