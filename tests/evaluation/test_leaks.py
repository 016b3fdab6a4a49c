from dataclasses import replace

import numpy as np
import pytest
from samples import dataset, fit, mixes

from betonflow.analyses.validation.tables import paired_differences, pooled_scores
from betonflow.data import folds
from betonflow.data.splits import Split, units
from betonflow.evaluation.held_out import assess, held_out

DATA = mixes()
ONE_OF_EACH_KIND = ["fusion", "svr", "linear", "extra_trees", "catboost_ng", "blend"]


@pytest.mark.parametrize("model", ONE_OF_EACH_KIND)
def test_nothing_leaks_from_the_test_rows_into_a_model(model):
    """Every test target is changed, and so are the inputs of all test rows but the first."""
    split = Split("new_groups", 3)
    tested = np.flatnonzero(split.assign_rows(DATA, 3) == 0)
    X, y = DATA.X.copy(), DATA.y.copy()
    y[tested] = 1000
    X[tested[1:], :2] *= 7
    before, after = (
        held_out(data, [fit(model, split, data, cross_validate=model == "linear")[0]], 0.9)
        for data in (DATA, replace(DATA, X=X, y=y))
    )
    columns = ["predicted", "lower", "upper"]
    assert np.array_equal(before[columns].iloc[0], after[columns].iloc[0], equal_nan=True)
    assert (after["measured"] == 1000).all()


@pytest.mark.parametrize("protocol", ["new_groups", "new_sources"])
@pytest.mark.parametrize("model", ["de_lssvm", "linear", "catboost_ng", "blend"])
def test_no_inner_fold_divides_a_group(model, protocol, monkeypatch):
    split = Split(protocol, 3)
    assignments = []
    assign_folds = folds.assign_folds
    train = split.train_test(DATA, split.assign_rows(DATA, 3))[0]

    def recording(*arguments):
        assignments.append(assign_folds(*arguments))
        return assignments[-1]

    monkeypatch.setattr(folds, "assign_folds", recording)
    fit(model, split, DATA, cross_validate=True)
    inner = [fold_of for fold_of in assignments if len(fold_of) == len(train)]
    assert inner
    for fold_of in inner:
        labels = units(train, protocol)
        assert len(set(zip(labels, fold_of, strict=True))) == len(set(labels))


def cross_validated(model, data, *protocols):
    return [fit(model, Split(p, 0, index=k), data)[0] for p in protocols for k in range(3)]


def test_only_random_rows_reward_memorising_a_mix():
    rng, groups = np.random.default_rng(0), np.arange(60).repeat(4)
    X = np.column_stack([rng.random((60, 3))[groups], np.tile([3, 7, 28, 90], 60)])
    data = dataset(X, rng.uniform(20, 60, 60)[groups], groups)
    fits = cross_validated("extra_trees", data, "random_rows", "new_groups")
    r2 = pooled_scores(data, fits, 0.9, 0).set_index("protocol")["r2"]
    assert r2["random_rows"] > 0.3
    assert r2["new_groups"] < 0.1


def test_a_planted_winner_is_found_by_the_paired_interval():
    X = np.random.default_rng(0).random((90, 2))
    data = dataset(X, 10 + X @ [5, 3], np.arange(30).repeat(3))
    fits = [f for model in ("linear", "tree") for f in cross_validated(model, data, "new_groups")]
    table = paired_differences(data, fits, 0.9, 0).set_index("model")
    assert table["verdict"].to_dict() == {"linear": "better", "tree": "worse"}
    assert table["low"]["tree"] < table["difference"]["tree"] < table["high"]["tree"]


@pytest.mark.parametrize(
    ("level", "interval_protocol"), [(0.8, "new_sources"), (0.9, "new_groups")]
)
def test_six_sources_give_the_headline_but_calibrate_only_a_low_level(level, interval_protocol):
    fits = cross_validated("linear", DATA, "random_rows", "new_groups", "new_sources")
    found = assess(DATA, fits, level)
    errors = np.concatenate([f.part("test").eval("predicted - measured") for f in fits[6:]])
    assert (found.protocol, found.interval_protocol) == ("new_sources", interval_protocol)
    assert found.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
