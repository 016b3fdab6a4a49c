import numpy as np
import pandas as pd
import pytest
from samples import concrete, dataset
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from betonflow.analyses.validation.tables import applicability
from betonflow.evaluation.applicability import ApplicabilityDomain


def test_a_case_inside_every_range_can_be_far_from_every_mix():
    line = np.linspace(0, 1, 40)
    domain = ApplicabilityDomain.learn(
        dataset(np.column_stack([line, line, 1 + (line > 0.5)]), line, categorical=(2,))
    )
    cases = np.array(
        [[0.3, 0.3, 1], [0.1, 0.9, 1], [1.2, 1, 2], [0.3, 0.3, 1.5], [0.3, np.nan, np.nan]]
    )
    assert np.argwhere(domain.outside(cases)).tolist() == [[2, 0], [3, 2]]
    assert domain.far(domain.nearest(cases)[0])[:2].tolist() == [False, True]


def test_distances_are_between_mixes_whatever_their_age():
    train, cases = concrete().take(np.arange(800)), concrete().X[800:]
    scaler = StandardScaler().fit(train.X[:, :7])
    index = NearestNeighbors(n_neighbors=1).fit(scaler.transform(train.X[:, :7]))
    expected = index.kneighbors(scaler.transform(cases[:, :7]))[0][:, 0]
    assert ApplicabilityDomain.learn(train).nearest(cases)[0] == pytest.approx(expected, abs=1e-9)


def test_rows_are_flagged_by_their_own_folds_training_rows():
    x = np.array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 50.0])
    data = dataset(x[:, None], x)
    rows = pd.DataFrame({"id": data.ids[10:], "measured": x[10:], "predicted": [1, 10]}).assign(
        protocol="new_groups", model="linear", seed=0, fold=0, lower=0.0, upper=20.0
    )
    table = applicability(data, rows)
    assert table["rows"].tolist() == [1, 1, 0]
    assert table[["rmse", "coverage"]].to_numpy()[:2].tolist() == [[1, 1], [40, 0]]
