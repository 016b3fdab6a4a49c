import pickle
import shutil
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import sync_playwright
from sklearn.metrics import r2_score

from betonflow import load_model
from betonflow.files import read_table
from betonflow.reports.page import Page

pytestmark = pytest.mark.xdist_group("built")

HEADERS = ["<b>x</b>", "$a_b$", "{x}", "bf/bc", "=1+1", "τ (MPa)"]
PAGES = ["data", "ensembles", "errors", "explanation", "fusion", "index", "papers", "validation"]
DOCUMENTED = {
    "dataset": "variable unit min max range mean median sd skewness",
    "split_sweep": "train_fraction train_r2 r2 rmse mae rpd",
    "ablation": "model r2 rmse mae rpd",
    "baselines": "model r2 rmse mae rpd",
    "seeds": "seed r2 rmse mae rpd",
    "hybrids": "model part r2 rmse mae wi rsr rec_auc",
    "cost": "model seconds evaluations fits",
    "shap_importance": "model feature mean_abs_shap mean_shap",
    "validation": "protocol model r2 rmse mae coverage width",
    "plausibility": "model share_losing_strength min_prediction",
}


def test_the_run_ends_with_the_result_and_the_report(built):
    last = built.output.splitlines()[-4:]
    assert last[0].endswith("(synthetic data)")
    assert last[1].startswith("On mixes that it never saw, Blend is off by")
    assert last[3] == f"Report: {built.results / 'reports/index.html'}"


def test_without_a_terminal_there_are_a_few_lines_and_the_model_comes_first(built):
    lines = built.output.splitlines()
    first = next(line for line in lines if line.startswith("Model:") or "jobs are done" in line)
    assert first == f"Model:  {built.results / 'models/blend.zip'}"
    assert len(lines) < 25
    log = next(line for line in lines if line.startswith("Complete log")).partition(": ")[2]
    assert "rule tabulate_seeds:" in Path(log).read_text()


def test_asking_for_a_model_that_is_there_says_where_and_how_good(built):
    *_, accuracy, model = built.run("models").splitlines()
    assert "Blend is off by" in accuracy and model.endswith("blend.zip")


def test_a_page_that_asks_for_a_table_that_no_rule_makes_fails(built):
    page = Page(built.results / "reports/notebooks/data.json")
    page.table("data_match")
    for show, name in ((page.table, "datset"), (page.table, "seeds"), (page.figure, "pairplot")):
        with pytest.raises(KeyError, match=name):
            show(name)


def test_tables_have_their_documented_columns(built):
    for name, columns in DOCUMENTED.items():
        found = read_table(built.results / f"tables/{name}.csv").columns.tolist()
        assert found[: len(columns.split())] == columns.split()
    assert built.tables()["dataset"]["variable"].tolist() == HEADERS


def test_scores_are_those_of_the_stored_predictions_on_shared_rows(built):
    tested = set()
    for line in built.tables()["baselines"].itertuples():
        rows = read_table(built.results / f"fits/holdout-0.9-2025/0/{line.model}.csv")
        test = rows[rows["part"] == "test"]
        assert line.r2 == pytest.approx(r2_score(test["measured"], test["predicted"]))
        tested.add(tuple(test["row"]))
    assert len(tested) == 1


def test_own_models_meet_the_same_folds_pairs_and_explanations(built):
    tables, own = built.tables(), {"near", "line", "given"}
    for name in ("validation", "validation_pairs", "taylor", "baselines"):
        assert own < set(tables[name]["model"])
    assert set(tables["shap_importance"]["model"]) == {"blend", "near", "line"}
    clean = read_table(built.results / "data/clean.csv")
    found = tables["validation"].set_index(["protocol", "model"])["mae"]["new_groups", "given"]
    assert found == pytest.approx((clean["=1+1"] - clean["τ (MPa)"]).abs().mean())
    worst = tables["worst_rows"].iloc[0]
    assert clean["τ (MPa)"][worst["row"] - 2] == worst["measured"]
    assert tables["external"]["tests"][0] == 60 and (built.results / "models/blend.html").exists()


def test_the_random_control_makes_as_many_fits_as_the_goshawk(built):
    fits = built.tables()["cost"].set_index("model")["fits"]
    assert fits["catboost_random"] == fits["catboost_ng"] > 1
    assert fits["extra_trees_random"] == fits["extra_trees_ng"] > 1


def test_everything_made_from_synthetic_data_says_so(built):
    for path in built.results.rglob("*.csv"):
        table = read_table(path)
        assert (table["data"] == "synthetic").all(), path
    for sheet in openpyxl.load_workbook(built.results / "tables.xlsx"):
        assert sheet["A1"].value.startswith("Synthetic data.")
    assert not (built.results / "tables/published.csv").exists()


def test_the_saved_model_predicts_what_the_cached_one_does(built):
    rows = read_table(built.results / "data/clean.csv")[HEADERS[:-1]]
    cached = pickle.loads((built.results / "cache/all-2025/0/blend.pickle").read_bytes())
    predicted = load_model(built.results / "models/blend.zip").predict(rows)
    assert predicted["prediction"].to_numpy() == pytest.approx(
        cached.predict(rows.to_numpy()), abs=1e-9
    )


def test_the_workbook_holds_every_table_and_no_formula(built):
    book = openpyxl.load_workbook(built.results / "tables.xlsx")
    assert set(book.sheetnames) == {"contents", *built.tables()}
    assert [cell.value for cell in book["dataset"]["A"][3:]] == HEADERS
    assert [cell.value for cell in book["levels"]["B"][3:]] == ["<i>", "NA", "=A1"]
    assert book["seeds"]["C4"].value == pytest.approx(built.tables()["seeds"]["rmse"].item(), 1e-14)
    assert not [c for sheet in book for row in sheet.rows for c in row if c.data_type == "f"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_reports_open_offline_without_faults_and_keep_text_as_text(built):
    reports = sorted(built.results.glob("reports/*.html"))
    assert [path.stem for path in reports] == PAGES
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        faults, requests, texts = [], [], {}
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: requests.append(request.url))
        for path in reports:
            page.goto(path.as_uri())
            assert page.evaluate("[...document.images].every(i => i.naturalWidth > 0 && i.alt)")
            for link in page.evaluate("[...document.links].map(a => a.getAttribute('href'))"):
                assert (
                    page.locator(link).count() if link[0] == "#" else (path.parent / link).exists()
                )
            assert page.locator("script, b, i, pre").count() == 0
            assert page.inner_text("h1") == "<script>alert(1)</script> & *co*"
            texts[path.stem] = page.inner_text("body")
    assert faults == []
    assert [url for url in requests if not url.startswith("data:")] == [p.as_uri() for p in reports]
    assert all(header in texts["data"] for header in HEADERS)
    assert texts["validation"].count("Tuned on a seeded sample of whole groups: 25 of") == 1
    for name, text in texts.items():
        assert "Synthetic data" in text and "SHA-256" in text
        assert "nan" not in text.lower().split()
        assert (built.results / f"reports/notebooks/{name}.ipynb").exists()


@pytest.mark.slow
def test_snakemakes_own_report_has_captions_and_categories(built):
    built.run("--", "--report", "report.html")
    text = (built.folder / "report.html").read_text()
    assert "lab, tiny (synthetic data)" in text
    assert "Synthetic data. Pearson correlation" in text
