import numpy as np
import pytest
from samples import concrete
from sklearn.metrics import root_mean_squared_error

from betonflow.models import catboost, extra_trees
from betonflow.models.tree_search import SharedFits, tune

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


def test_random_search_makes_as_many_fits_as_it_is_given():
    learner = "betonflow.models.extra_trees:LEARNER"
    budget = {"population": 4, "iterations": 1, "max_rows": 1000}
    tuning = tune(DATA, None, 0, learner=learner, search="random", fits=3, **budget)
    assert tuning.fits == 3
    assert tuning.curve[-1][2] == tuning.score
    assert all(isinstance(value, int) for value in tuning.parameters.values())
