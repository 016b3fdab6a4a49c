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
from registers import Works, model_of_register
from saved_models import fit, save, synthetic_data

from betonflow import load_model
from betonflow.errors import UserError
from betonflow.predictor.format.layout import PARTS

HERE = Path(__file__).parent
NAMES = ("fusion", "extra_trees_ng", "catboost_ng", "blend")
ASKED = {"level": 0.8, "specified": 30, "reach": 20}
ANSWERS = ["prediction", "lower", "upper", "chance_below", "age_to_reach"]


def write_files(folder):
    """The four small models' expected values come from the fitted estimators, not the files."""
    data, cases = synthetic_data(mixes=20), synthetic_data(mixes=7, seed=1)
    table = cases.frame().drop(columns="strength")
    for name in NAMES:
        estimator = fit(name, data)
        save(folder / f"synthetic_{name}.zip", name, estimator=estimator, data=data)
        table[name] = estimator.predict(cases.X)
    table.assign(data="synthetic").to_csv(folder / "synthetic_cases.csv", index=False)

    laboratories = model_of(Plant().tests(30), sources=np.arange(60) // 20)
    works = Works(mixes=4, loss=0.2, since=100)
    for name, model, cases in [
        (
            "adapted",
            laboratories.adapt(Plant(level=0.8).tests(3, seed=1)),
            Plant().tests(4, seed=2).assign(lab=["Lab 1", ""] * 4),
        ),
        (
            "plant",
            model_of_register(works.history(200, per_week=4)),
            works.cast(np.arange(60, 300, 30), draw=1),
        ),
    ]:
        model.save(folder / f"synthetic_{name}.zip")
        model.predict(cases, **ASKED).to_csv(folder / f"synthetic_{name}.csv", index=False)


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("name", NAMES)
def test_a_stored_file_predicts_what_it_did_and_can_be_saved_again(name, version, tmp_path):
    cases = pd.read_csv(HERE / f"version_{version}/synthetic_cases.csv")
    load_model(HERE / f"version_{version}/synthetic_{name}.zip").save(tmp_path / "again.zip")
    result = load_model(tmp_path / "again.zip").predict(cases)
    np.testing.assert_allclose(result["prediction"], cases[name], rtol=0, atol=1e-9)
    assert ((result["lower"] < cases[name]) & (cases[name] < result["upper"])).all()


@pytest.mark.parametrize(("version", "name"), [(2, "adapted"), (3, "adapted"), (3, "plant")])
def test_a_stored_blend_gives_the_intervals_and_chances_that_it_did(version, name):
    stored = pd.read_csv(HERE / f"version_{version}/synthetic_{name}.csv")
    model = load_model(HERE / f"version_{version}/synthetic_{name}.zip")
    found = model.predict(stored.iloc[:, : stored.columns.get_loc("prediction")], **ASKED)
    np.testing.assert_allclose(found[ANSWERS], stored[ANSWERS], rtol=1e-7)


def test_a_model_of_format_2_takes_early_results_and_further_tests():
    model, cases = load_model(HERE / "version_2/synthetic_adapted.zip"), Plant().tests(4, (28,), 2)
    low, high = (model.predict(cases, early={7: result})["prediction"] for result in (15, 25))
    assert (low < high).all()
    assert model.adapt(Plant(level=0.8).tests(2, seed=5)).card.adaptation.tests == 10


@pytest.mark.parametrize(
    ("name", "said"), [("blend", "Run its study again"), ("fusion", "a blend")]
)
def test_an_older_or_other_model_says_how_to_get_one_that_adapts(name, said):
    with pytest.raises(UserError, match=said):
        load_model(HERE / f"version_1/synthetic_{name}.zip").adapt(synthetic_data().frame())


def test_the_files_hold_every_kind_of_part():
    kinds = set()
    for path in HERE.glob("version_3/*.zip"):
        with zipfile.ZipFile(path) as file:
            json.loads(file.read("model.json"), object_hook=lambda o: kinds.add(o.get("type")))
    assert kinds - {None} == {*PARTS, "array"}


if __name__ == "__main__":
    write_files(HERE / "version_3")
