"""Files of every released format must always open. Their models were fitted on synthetic data.

`PYTHONPATH=tests python tests/predictor/test_versions.py` rewrites the files of the newest format.
Do that only while no release has that format.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from plants import Plant, model_of
from saved_models import fit, save, synthetic_data

from betonflow import load_model
from betonflow.errors import UserError
from betonflow.predictor.format.layout import PARTS

HERE = Path(__file__).parent
NAMES = ("fusion", "extra_trees_ng", "catboost_ng", "blend")
ASKED = {"level": 0.8, "specified": 30, "reach": 20, "early": {7: 22.0}}


def write_files(folder):
    """The expected values come from the fitted estimators, not from the files."""
    data, cases = synthetic_data(mixes=20), synthetic_data(mixes=7, seed=1)
    table = cases.frame().drop(columns="strength")
    for name in NAMES:
        estimator = fit(name, data)
        save(folder / f"synthetic_{name}.zip", name, estimator=estimator, data=data)
        table[name] = estimator.predict(cases.X)
    table.assign(data="synthetic").to_csv(folder / "synthetic_cases.csv", index=False)
    model = model_of(Plant().tests(30), sources=np.arange(60) // 20)
    (model := model.adapt(Plant(level=0.8).tests(3, seed=1))).save(folder / "synthetic_adapted.zip")
    cases = Plant().tests(4, seed=2).assign(lab=["Lab 1", ""] * 4)
    model.predict(cases, **ASKED).to_csv(folder / "synthetic_adapted.csv", index=False)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", NAMES)
def test_a_stored_file_predicts_what_it_did_and_can_be_saved_again(name, version, tmp_path):
    cases = pd.read_csv(HERE / f"version_{version}/synthetic_cases.csv")
    load_model(HERE / f"version_{version}/synthetic_{name}.zip").save(tmp_path / "again.zip")
    result = load_model(tmp_path / "again.zip").predict(cases)
    np.testing.assert_allclose(result["prediction"], cases[name], rtol=0, atol=1e-9)
    assert ((result["lower"] < cases[name]) & (cases[name] < result["upper"])).all()


def test_a_stored_adapted_model_answers_as_it_did():
    stored = pd.read_csv(HERE / "version_2/synthetic_adapted.csv")
    found = load_model(HERE / "version_2/synthetic_adapted.zip").predict(
        stored.iloc[:, :10], **ASKED
    )
    np.testing.assert_allclose(found.iloc[:, 10:15], stored.iloc[:, 10:15], rtol=1e-7)


@pytest.mark.parametrize(
    ("name", "said"), [("blend", "Run its study again"), ("fusion", "a blend")]
)
def test_an_older_or_other_model_says_how_to_get_one_that_adapts(name, said):
    with pytest.raises(UserError, match=said):
        load_model(HERE / f"version_1/synthetic_{name}.zip").adapt(synthetic_data().frame())


def test_the_files_hold_every_kind_of_part():
    kinds = set()
    for path in HERE.glob("version_2/*.zip"):
        with zipfile.ZipFile(path) as file:
            json.loads(file.read("model.json"), object_hook=lambda o: kinds.add(o.get("type")))
    assert kinds - {None} == {*PARTS, "array"}


if __name__ == "__main__":
    write_files(HERE / "version_2")
