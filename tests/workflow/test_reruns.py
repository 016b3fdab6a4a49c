import os
from contextlib import contextmanager
from importlib.metadata import version

import pytest
from projects import Project

pytestmark = pytest.mark.xdist_group("built")


@contextmanager
def edited(path, old, new):
    text, status = path.read_text(), path.stat()
    assert old in text
    path.write_text(text.replace(old, new, 1))
    try:
        yield
    finally:
        path.write_text(text)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def code(built, path):
    return built.folder.parent / "my code {2}" / path


def fitted(pending):
    """The models and tuners among pending files."""
    return {path.split("/")[-1].split(".")[0] for path in pending if path.startswith("fits/")}


def test_a_second_run_has_nothing_to_do(built):
    assert built.pending() == set()


def test_editing_a_plot_a_notebook_and_a_label_refits_nothing(built):
    with (
        edited(code(built, "src/betonflow/plots/style.py"), "#E6E6E6", "#EEEEEE"),
        edited(code(built, "notebooks/summary.ipynb"), "The answer", "In short"),
        edited(built.folder / "config/studies/lab.yaml", "unit: MPa", "unit: N/mm2"),
    ):
        pending = built.pending()
    assert {"figures/rec.png", "reports/index.html", "tables/dataset.csv"} <= pending
    assert not {path for path in pending if path.startswith(("fits/", "explanations/"))}


@pytest.mark.slow
def test_docstrings_comments_and_blank_lines_rerun_nothing(built):
    with (
        edited(code(built, "src/betonflow/data/dataset.py"), '"""', '"""Edited. '),
        edited(code(built, "src/betonflow/config/study.py"), "Heads the", "Heads all"),
        edited(code(built, "src/betonflow/models/encoding.py"), "@data", "# Edited.\n\n@data"),
        edited(code(built, "workflow/rules/fit.smk"), "# A fit", "# Edited.\n# A fit"),
    ):
        assert built.pending() == set()


@pytest.mark.slow
def test_editing_one_analysis_remakes_no_others_tables(built):
    with edited(code(built, "src/betonflow/analyses/seeds/tables.py"), '"sd"', '"SD"'):
        pending = built.pending()
    assert {path for path in pending if not path.startswith("reports/")} == {
        "tables/seeds_summary.csv",
        "tables.xlsx",
        "tables.docx",
        "tables.tex",
    }


def test_adding_a_seed_fits_only_that_seed(built):
    with edited(built.folder / "config/config.yaml", "- 2025", "- 2025\n    - 7"):
        pending = built.pending()
    assert {path.split("/")[1] for path in pending if path.startswith("fits/")} == {"holdout-0.9-7"}
    assert "tables/seeds.csv" in pending
    assert "tables/hybrids.csv" not in pending


@pytest.mark.slow
def test_a_models_setting_and_anothers_code_refit_those_models(built):
    with (
        edited(built.folder / "config/config.yaml", "blend_effort: quick", "blend_effort: full"),
        edited(
            code(built, "src/betonflow/models/trees/extra_trees.py"), "Range(2, 10", "Range(2, 9"
        ),
    ):
        models = fitted(built.pending())
    assert models == {"blend", "extra_trees", *(f"extra_trees_{s}" for s in ("go", "ng", "random"))}


@pytest.mark.slow
def test_editing_an_own_model_or_a_formula_refits_only_that(built):
    for old, new, name in (("a + b *", "a - b *", "line"), ("- 5\n", "- 4\n", "near")):
        with edited(built.folder / "config/studies/lab.yaml", old, new):
            assert fitted(built.pending()) == {name}


@pytest.mark.slow
def test_figure_settings_redraw_and_refit_nothing(built):
    look = "figures: {size: 9, titles: false, formats: [svg, tiff], font: DejaVu Serif}\npreset:"
    with edited(built.folder / "config/config.yaml", "preset:", look):
        pending = built.pending()
    assert {"figures/taylor.svg", "figures/rec.tiff"} <= pending and not fitted(pending)


@pytest.mark.slow
def test_upgrading_a_library_refits_the_models_that_use_it(built):
    metadata = code(built, "src/catboost-0.dist-info/METADATA")
    metadata.parent.mkdir()
    metadata.write_text(f"Name: catboost\nVersion: {version('catboost')}\n")
    with edited(metadata, "Version: ", "Version: 9"):
        models = fitted(built.pending())
    assert models == {"blend", "catboost", *(f"catboost_{s}" for s in ("go", "ng", "random"))}


def test_one_file_builds_only_what_it_needs_and_follows_the_data(tmp_path):
    project = Project.on_concrete(tmp_path)
    assert fitted(project.pending("figures/fusion_test.png")) == {"de_lssvm", "fusion"}
    # A cell may carry the study's unit, so the job must be told it.
    file = tmp_path / "lab.csv"
    file.write_text(file.read_text().replace(",28,", ",28 days,", 1))
    project.run("tables/dataset.csv")
    assert project.pending("tables/dataset.csv") == set()
    with edited(tmp_path / "lab.csv", "540.0", "541.0"):
        assert {"data/clean.csv", "tables/dataset.csv"} <= project.pending("tables/dataset.csv")
