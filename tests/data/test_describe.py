import numpy as np
import pandas as pd
import pytest
from samples import dataset

from betonflow.data import describe
from betonflow.data.dataset import Dataset

DATA = dataset([[1, 1], [2, 2], [np.nan, 2], [6, 1]], [2, 4, 9, 12], [0, 0, 1, 2], categorical=(1,))


def test_statistics_by_hand():
    line = describe.statistics(DATA, ["mm", "", "MPa"]).iloc[0]
    assert line[["variable", "unit", "min", "max", "range"]].tolist() == ["x0", "mm", 1, 6, 5]
    assert line[["mean", "median", "blanks"]].tolist() == [3, 2, 1]
    assert line["sd"] == pytest.approx(7**0.5)
    assert line["skewness"] == pytest.approx(3 / (2 * 1) * (-8 - 1 + 27) / 7**1.5)


def test_codes_are_not_correlated():
    table = describe.correlation(DATA).set_index(["first", "second"])["r"]
    assert set(table.index.levels[0]) == {"x0", "y"}
    assert table["x0", "y"] == pytest.approx(1)


def test_share_of_test_rows_whose_mix_is_in_training():
    account, holdout = {"rows_read": 4, "rows_without_target": 0}, {"fold": [0, -1, 0, -1]}
    assert describe.overview(DATA, account, pd.DataFrame(holdout))["share_seen"].item() == 0.5


def test_a_stored_data_set_comes_back_whole(tmp_path):
    data = dataset(np.random.default_rng(0).random((5, 2)) / 3, range(5), sources=[0, 0, 1, 1, 2])
    data.save(tmp_path)
    loaded = Dataset.load(tmp_path / "clean.csv")
    assert loaded.schema == data.schema
    for name in ("X", "y", "rows", "groups", "sources"):
        assert np.array_equal(getattr(loaded, name), getattr(data, name))
