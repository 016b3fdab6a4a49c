import numpy as np
import pytest
from samples import concrete, dataset

from betonflow.analyses.data import tables as describe
from betonflow.data.dataset import Dataset
from betonflow.data.ingest_record import IngestRecord
from betonflow.data.splits import Split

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
    data = concrete()
    seen = []
    for seed in range(50):
        split = Split("holdout", seed, 0.8)
        train, test = split.train_test(data, split.assign_rows(data))
        seen.append(np.isin(test.groups, train.groups).mean())
    counts = describe.overview(data, IngestRecord("", "", 1030, 0, ()), 0.8)
    assert counts["share_seen"].item() == pytest.approx(np.mean(seen), abs=0.01)


def test_a_stored_data_set_comes_back_whole(tmp_path):
    data = dataset(np.random.default_rng(0).random((5, 2)) / 3, range(5), sources=[0, 0, 1, 1, 2])
    data.save(tmp_path / "clean.csv")
    loaded = Dataset.load(tmp_path / "clean.csv")
    assert loaded.schema == data.schema
    for name in ("X", "y", "rows", "groups", "sources"):
        assert np.array_equal(getattr(loaded, name), getattr(data, name))
