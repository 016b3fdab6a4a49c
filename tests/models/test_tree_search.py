import numpy as np
import pytest
from samples import concrete
from sklearn.metrics import root_mean_squared_error

from betonflow.models.trees import catboost, extra_trees
from betonflow.models.trees.search import SharedFits, tune

DATA = concrete().take(np.arange(0, 1030, 9))


@pytest.mark.parametrize(("module", "shape"), [(extra_trees, [3, 6]), (catboost, [0.37, 4])])
def test_one_shared_fit_equals_separate_fits(module, shape):
    objective = SharedFits(module.LEARNER, DATA.X, DATA.y, None, seed=5)
    for trees in (10, 37, 100):
        point = np.array([*shape, trees])
        literal = []
        for train, (X, y) in objective.folds:
            model = module.build(DATA.schema, 5, **module.LEARNER.parameters(point)).fit(*train)
            literal.append(root_mean_squared_error(y, model.predict(X)))
        assert objective(point) == pytest.approx(np.mean(literal), abs=1e-6)
    assert len(objective.fitted) == 1


@pytest.mark.parametrize("module", [extra_trees, catboost])
def test_a_fold_in_which_no_input_varies_predicts_its_mean(module):
    X, y = np.ones((4, 2)), np.array([1.0, 2, 3, 6])
    assert module.build(DATA.schema, 0).fit(X, y).predict(X[:1]) == pytest.approx([3])
    errors = module.staged_errors((X, y), (X[:1], np.array([5.0])), 0, n_estimators=10)
    assert errors == pytest.approx([2] * 10)


def test_random_search_makes_as_many_fits_as_it_is_given():
    learner = "betonflow.models.trees.extra_trees:LEARNER"
    budget = {"population": 4, "iterations": 1, "max_rows": 1000}
    tuning = tune(DATA, None, 0, learner=learner, search="random", fits=3, **budget)
    assert tuning.fits == 3
    assert tuning.curve[-1][2] == tuning.score
    assert all(isinstance(value, int) for value in tuning.parameters.values())
