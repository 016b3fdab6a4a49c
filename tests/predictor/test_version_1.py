"""Files of format 1 must open for good. They were fitted on synthetic data.

`PYTHONPATH=tests python tests/predictor/test_version_1.py` writes them afresh, which is right only
while no release has that format.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from betonflow.predictor.parts import PARTS
from saved_models import fit, save, synthetic_data

from betonflow import load_model

FOLDER = Path(__file__).with_name("version_1")
NAMES = ("fusion", "extra_trees_ng", "catboost_ng", "blend")


def write_files():
    """The expected values come from the fitted estimators, not from the files."""
    data, cases = synthetic_data(mixes=20), synthetic_data(mixes=7, seed=1)
    table = cases.frame().drop(columns="strength")
    for name in NAMES:
        estimator = fit(name, data)
        save(FOLDER / f"synthetic_{name}.zip", name, estimator=estimator, data=data)
        table[name] = estimator.predict(cases.X)
    table.assign(data="synthetic").to_csv(FOLDER / "synthetic_cases.csv", index=False)


@pytest.mark.parametrize("name", NAMES)
def test_a_version_1_file_predicts_what_it_did(name):
    cases = pd.read_csv(FOLDER / "synthetic_cases.csv")
    result = load_model(FOLDER / f"synthetic_{name}.zip").predict(cases)
    np.testing.assert_allclose(result["prediction"], cases[name], rtol=0, atol=1e-9)
    assert ((result["lower"] < cases[name]) & (cases[name] < result["upper"])).all()


def test_the_files_hold_every_kind_of_part():
    kinds = set()
    for name in NAMES:
        with zipfile.ZipFile(FOLDER / f"synthetic_{name}.zip") as file:
            json.loads(file.read("model.json"), object_hook=lambda o: kinds.add(o.get("type")))
    assert kinds - {None} == {*PARTS, "array", "catboost"}


if __name__ == "__main__":
    write_files()
