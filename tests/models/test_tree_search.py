from functools import partial

import numpy as np
import pandas as pd
import pytest
from samples import concrete
from sklearn.metrics import root_mean_squared_error

from betonflow.files import read_table, write_table
from betonflow.models import builders
from betonflow.models.trees import catboost, extra_trees
from betonflow.models.trees.learner import Learner
from betonflow.models.trees.search import StagedObjective, tune
from betonflow.tuning import Range

DATA = concrete().take(np.arange(0, 1030, 9))
BUILDERS = {extra_trees: builders.extra_trees, catboost: builders.catboost}


@pytest.mark.parametrize(
    ("module", "shape"), [(extra_trees, [3, 6]), (catboost, [0.37, 4]), (catboost, [0.2, 10])]
)
def test_one_shared_fit_equals_separate_fits(module, shape):
    objective = StagedObjective(module.LEARNER, DATA.X, DATA.y, None, seed=5)
    for trees in (10, 37, 100):
        point = np.array([*shape, trees])
        expected = []
        for train, (X, y) in objective.folds:
            model = BUILDERS[module](DATA.schema, 5, **module.LEARNER.parameters(point)).fit(*train)
            expected.append(root_mean_squared_error(y, model.predict(X)))
        assert objective(point) == pytest.approx(np.mean(expected), abs=1e-6)
    assert len(objective.fitted) == 1


@pytest.mark.parametrize("module", [extra_trees, catboost])
def test_a_fold_in_which_no_input_varies_predicts_its_mean(module):
    X, y = np.ones((4, 2)), np.array([1.0, 2, 3, 6])
    model = BUILDERS[module](DATA.schema, 0).fit(X, y)
    assert model.predict(X[:1]) == pytest.approx([3])
    errors = module.LEARNER.scorer((X, y), (X[:1], np.array([5.0])))(0, n_estimators=10)
    assert errors == pytest.approx([2] * 10)


def test_random_search_makes_as_many_fits_as_it_is_given():
    learner = "betonflow.models.builders:extra_trees_learner"
    budget = {"population": 4, "iterations": 1, "max_rows": 1000}
    tuning = tune(DATA, None, 0, learner=learner, search="random", fits=3, **budget)
    assert tuning.fits == 3
    assert tuning.curve[-1][2] == tuning.score
    assert all(isinstance(value, int) for value in tuning.parameters.values())


SMALL = Learner(
    catboost.LEARNER.space | {"learning_rate": Range(0.1, 0.13, 0.01), "depth": Range(1, 3, 1)},
    catboost.scorer,
)


def test_a_search_on_the_stored_grid_equals_one_that_fits_as_it_goes(tmp_path, monkeypatch):
    monkeypatch.setattr(catboost, "LEARNER", SMALL)
    make_objective = partial(
        StagedObjective.from_dataset,
        DATA,
        None,
        3,
        "betonflow.models.builders:catboost_learner",
        1000,
    )
    write_table(
        pd.concat(make_objective().score_grid_part(part, 5) for part in range(5)),
        tmp_path / "grid.csv",
    )
    grid = read_table(tmp_path / "grid.csv")
    stored, live = make_objective(grid), make_objective()
    for method in ("go", "ng", "random"):
        first, second = (each.search(method, 7, 4, 3, 12) for each in (stored, live))
        assert first.parameters == second.parameters and len(stored.fitted) == 12
        np.testing.assert_allclose(first.curve, second.curve, rtol=1e-12)
    assert first.seconds == pytest.approx(grid["seconds"].sum())
    assert stored.optimum == grid.loc[:, "10":"100"].min(axis=None) <= first.score
