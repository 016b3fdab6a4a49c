import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from saved_models import CASE, save

from betonflow import load_model
from betonflow.errors import UserError
from betonflow.predictor.format import archive


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    return {name: save(folder / f"{name}.zip", name) for name in ("fusion", "catboost")}


def members_of(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def zipped(members, folder, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(folder / "edited.zip", "w", method) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return folder / "edited.zip"


def with_array(members, name, change):
    np.save(buffer := io.BytesIO(), change(np.load(io.BytesIO(members[name]))))
    return members | {name: buffer.getvalue()}


def with_manifest(members, change):
    change(manifest := json.loads(members["model.json"]))
    return members | {"model.json": json.dumps(manifest)}


def test_a_file_holds_json_and_arrays_and_says_it_is_synthetic(files):
    members = members_of(files["catboost"])
    assert {name.rpartition(".")[2] for name in members} == {"json", "npy"}
    manifest = json.loads(members["model.json"], parse_constant=pytest.fail)
    assert (manifest["version"], manifest["card"]["synthetic"]) == (3, True)
    assert b"betonflow." not in members["model.json"]


def test_one_model_gives_the_same_bytes(files, tmp_path):
    assert save(tmp_path / "again.zip", "catboost").read_bytes() == files["catboost"].read_bytes()


def test_a_file_that_was_unpacked_and_zipped_again_still_opens(files, tmp_path):
    again = zipped(members_of(files["fusion"]) | {"notes.txt": "checked"}, tmp_path)
    assert load_model(again).predict(CASE).equals(load_model(files["fusion"]).predict(CASE))


@pytest.mark.parametrize("share", [0.001, 0.5, 0.9999])
def test_a_cut_off_file(files, tmp_path, share):
    content = files["fusion"].read_bytes()
    (tmp_path / "cut.zip").write_bytes(content[: int(share * len(content))])
    with pytest.raises(UserError, match="cut off"):
        load_model(tmp_path / "cut.zip")


def test_a_changed_byte_is_refused_or_harmless(files, tmp_path):
    content = files["catboost"].read_bytes()
    expected, refused = load_model(files["catboost"]).predict(CASE), 0
    for position in range(0, len(content), len(content) // 100):
        changed = bytearray(content)
        changed[position] ^= 0xFF
        (tmp_path / "changed.zip").write_bytes(changed)
        try:
            assert load_model(tmp_path / "changed.zip").predict(CASE).equals(expected)
        except UserError:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", pickle.dumps({"model": 1})])
def test_a_foreign_file(tmp_path, content):
    (tmp_path / "other.zip").write_bytes(content)
    with pytest.raises(UserError, match="not a betonflow model"):
        load_model(tmp_path / "other.zip")


@pytest.mark.parametrize("text", [None, "{", "[]", '{"format": "layers"}', "[" * 10**4])
def test_a_foreign_zip(tmp_path, text):
    with pytest.raises(UserError, match="not a betonflow model"):
        load_model(zipped({"model.json": text} if text else {"a.txt": "a"}, tmp_path))


def test_a_missing_file_or_a_folder(tmp_path):
    for path in (tmp_path / "none.zip", tmp_path):
        with pytest.raises(UserError, match=path.name):
            load_model(path)


def test_a_newer_file(files, tmp_path):
    members = with_manifest(members_of(files["fusion"]), lambda m: m.update(version=4, parts=0))
    with pytest.raises(UserError, match=r"newer betonflow.*Upgrade"):
        load_model(zipped(members, tmp_path))


@pytest.mark.parametrize(
    "change",
    [
        lambda m: m.update(version="1"),
        lambda m: m.pop("card"),
        lambda m: m["card"]["inputs"].pop(),
        lambda m: m["parts"].pop("domain"),
        lambda m: m["parts"]["predictor"].update(type="collections.OrderedDict"),
        lambda m: m["parts"]["predictor"].update(combiner=None),
        lambda m: m["parts"]["predictor"]["base"].update(bias=0),
        lambda m: m["parts"]["predictor"]["base"].update(bias=float("nan")),
        lambda m: m["parts"]["domain"].update(high=m["parts"]["domain"]["low"]),
    ],
)
def test_an_inconsistent_manifest(files, tmp_path, change):
    with pytest.raises(UserError, match="damaged or was edited"):
        load_model(zipped(with_manifest(members_of(files["fusion"]), change), tmp_path))


@pytest.mark.parametrize("model", ["fusion", "catboost"])
def test_any_member_that_is_missing_cut_or_of_another_shape(files, tmp_path, model):
    members = members_of(files[model])
    for name in set(members) - {"model.json"}:
        faulty = [{k: v for k, v in members.items() if k != name}]
        faulty.append(members | {name: members[name][:-9]})
        if np.load(io.BytesIO(members[name])).size:
            faulty.append(with_array(members, name, lambda a: a[..., :-1]))
        for edited in faulty:
            with pytest.raises(UserError, match="damaged or was edited"):
                load_model(zipped(edited, tmp_path, zipfile.ZIP_STORED))


@pytest.mark.parametrize(
    ("name", "change", "said"),
    [
        ("predictor/combiner/left.npy", np.zeros_like, "do not form trees"),
        ("predictor/combiner/right.npy", lambda a: a + 10**6, "do not form trees"),
        ("predictor/combiner/feature.npy", lambda a: np.where(a < 0, a, 99), "damaged"),
        ("calibration/half_widths.npy", np.negative, "intervals"),
        ("background.npy", lambda a: a.astype(object), "allow_pickle=False"),
    ],
)
def test_an_impossible_array(files, tmp_path, name, change, said):
    with pytest.raises(UserError, match=said):
        load_model(zipped(with_array(members_of(files["fusion"]), name, change), tmp_path))


def test_a_member_that_expands_enormously(files, tmp_path):
    members = members_of(files["catboost"]) | {"background.npy": bytes(30 * 10**6)}
    with pytest.raises(UserError, match="would expand to 30 MB"):
        load_model(zipped(members, tmp_path))


def test_our_own_repetitive_arrays_are_not_taken_for_that(tmp_path):
    members = {"model.json": b"{}", "zeros.npy": bytes(5 * 10**6)}
    archive.write_members(members, tmp_path / "m.zip")
    assert archive.read_members(tmp_path / "m.zip") == members


def test_a_model_too_large_to_open_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_GIGABYTES", 1e-6)
    with pytest.raises(UserError, match="smaller one"):
        save(tmp_path / "m.zip")
    assert not list(tmp_path.iterdir())
