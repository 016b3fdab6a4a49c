"""A study file of each released format is still read in the same way."""

from pathlib import Path

import numpy as np
import pytest

from betonflow.config.study import load_study
from betonflow.data.ingest import ingest

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize(
    ("version", "tests", "third_mix"),
    [
        (1, 24, [[320, 0, 184, np.nan, 22]]),
        (2, 47, [[320, 0, 184, 3, 7, 22], [320, 0, 184, 3, 28, 32]]),
    ],
)
def test_a_stored_study(version, tests, third_mix):
    study = load_study(STORED / f"format_{version}.yaml")
    data, _ = ingest(study, STORED / study.data.file)
    assert (len(data), data.groups.max() + 1) == (tests, 24)
    np.testing.assert_array_equal(data.frame()[data.rows == 4], third_mix)


def test_a_stored_register():
    study = load_study(STORED / "format_3.yaml")
    data, _ = ingest(study, STORED / study.data.file)
    assert (len(data), data.groups.max() + 1, data.batches.max() + 1) == (44, 2, 22)
    third = data.take(np.flatnonzero(data.rows == 4))
    np.testing.assert_array_equal(third.frame(), [[300, 180, 7, 22], [300, 180, 28, 32.5]])
    np.testing.assert_array_equal(third.specimens, [[22, np.nan], [32, 33]])
    assert set(third.dates.astype(int).astype("datetime64[D]").astype(str)) == {"2025-03-02"}
