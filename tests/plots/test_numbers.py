"""The numbers that a figure shows are those in its input tables."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose
from plots.drawn import calls, draw, drawn
from plots.made_up import MANY, PLAIN, Case

from betonflow.analyses.explain import effect_figures as effects
from betonflow.analyses.explain import shap_figures as shap
from betonflow.models.catalog import MODELS
from betonflow.plots.marks import COLOUR_MAP

pytestmark = pytest.mark.xdist_group("plots")


def ticks(labels):
    return [label.get_text() for label in labels]


def labelled(found, label):
    return next(axes for axes in found.figure.axes if axes.get_xlabel() == label)


def redraw(name, **changes):
    return draw(partial(calls("plain")[name], **changes))


def test_score_bars_start_at_zero_in_each_models_colour():
    found = drawn("plain", "by_model")
    table = found.arguments["table"]
    dots = labelled(found, "R²")
    assert ticks(dots.get_yticklabels()) == [MODELS[model].label for model in table["model"]]
    assert_allclose([line.get_xdata()[0] for line in dots.lines], table["r2"])
    for score, label in {"rmse": "RMSE (MPa)", "mae": "MAE (MPa)", "rpd": "RPD"}.items():
        axes = labelled(found, label)
        assert axes.get_xlim()[0] == 0
        assert_allclose([bar.get_width() for bar in axes.patches], table[score])
        colours = [to_hex(bar.get_facecolor()).upper() for bar in axes.patches]
        assert colours == [MODELS[model].colour for model in table["model"]]


def test_each_correlation_is_in_its_own_cell():
    found = drawn("plain", "correlation")
    axes = found.figure.axes[0]
    table = found.arguments["table"].set_index(["first", "second"])
    assert ticks(axes.get_xticklabels()) == ["Cement", "Age", "Bond strength"]
    columns = ["raw_a", "raw_c", "raw_y"]
    assert len(axes.texts) == 6
    for cell in axes.texts:
        expected = table.loc[tuple(columns[int(k)] for k in cell.get_position()), "r"]
        assert float(cell.get_text().replace("−", "-")) == pytest.approx(expected, abs=0.005)


def test_parallel_lines_read_true_against_their_ticks():
    found = drawn("plain", "parallel_coordinates")
    axes = found.figure.axes[0]
    sample = found.arguments["sample"]
    marks = [t for t in axes.texts if t.get_position()[0] == 0]
    tick_scale = np.polyfit(
        [t.get_position()[1] for t in marks], [float(t.get_text()) for t in marks], 1
    )
    read = np.polyval(tick_scale, [line[0, 1] for line in axes.collections[0].get_segments()])
    assert_allclose(np.sort(read), np.sort(sample.loc[sample["variable"] == "raw_a", "value"]))


def test_a_panel_has_its_own_models_points_fitted_line_and_scores():
    found = drawn("plain", "against_measured")
    rows = found.arguments["predictions"].query("part == 'test' and model == 'extra_trees_go'")
    score = found.arguments["scores"].query("part == 'test' and model == 'extra_trees_go'").iloc[0]
    axes = found.figure.axes[1]
    assert axes.get_title("left") == "(b) Extra Trees, GO"
    assert_allclose(axes.collections[-1].get_offsets(), rows[["measured", "predicted"]])
    x, y = axes.lines[-1].get_data()
    assert_allclose(y, np.polyval(np.polyfit(rows["measured"], rows["predicted"], 1), x))
    assert axes.texts[0].get_text() == f"RMSE {score['rmse']:.2f} MPa\nR² {score['r2']:.3f}"
    band = axes.collections[0].get_paths()[0].vertices
    assert set((band[:, 1] / band[:, 0]).round(9)) == {0.8, 1.2}


def test_rec_keys_give_each_parts_own_area():
    found = drawn("plain", "rec")
    for axes, part in zip(found.figure.axes[2:], ["train", "test"], strict=True):
        own = found.arguments["scores"].query(f"part == '{part}'")
        expected = [f"{MODELS[row.model].label}: {row.rec_auc:.3f}" for row in own.itertuples()]
        assert ticks(axes.get_legend().get_texts()) == expected


def test_protocols_keep_each_model_on_one_row():
    found = drawn("plain", "protocols")
    table = found.arguments["table"].assign(label=lambda t: [MODELS[m].label for m in t["model"]])
    labels = ticks(found.figure.axes[0].get_yticklabels())
    for axes, (_, own) in zip(
        found.figure.axes, table.groupby("protocol", sort=False), strict=True
    ):
        widths = [bar.get_width() for bar in axes.patches]
        assert_allclose(widths, own.set_index("label").loc[labels, "rmse"])


def test_coverage_is_counted_from_rows_that_have_an_interval():
    rows = pd.DataFrame(
        {"protocol": "new_groups", "model": "blend", "measured": [1, 2, 3, 9, 5], "predicted": 2.0}
        | {"lower": [1, 1, 1, 1, np.nan], "upper": [3, 3, 3, 3, np.nan]}
    )
    assert redraw("intervals", rows=rows).has_text("Coverage 75.0% Mean width 2.00 MPa")


def test_convergence_is_drawn_in_steps_and_says_which_values_are_exact():
    found = drawn("plain", "de_convergence")
    curves = found.arguments["curves"]
    line = found.figure.axes[0].lines[0]
    assert line.get_drawstyle() == "steps-post"
    assert_allclose(line.get_xydata(), curves.query("seed == 2025")[["evaluations", "best"]])
    assert found.has_text("Values are interpolated")
    assert found.has_text("all exact: 2026.")
    assert not redraw("de_convergence", curves=curves.assign(interpolated=False)).has_text(
        "interpolated"
    )


def test_waterfall_and_decision_paths_end_at_the_prediction_even_with_inputs_merged():
    table = Case(MANY, rows=5).shap()
    predicted = table.groupby("row")["predicted"].first()
    given = {"shap": table, "model": "blend", "legend": MANY}
    steps = shap.waterfall(**given).axes[0].patches
    assert len(steps) == shap.MAX_ROWS + 1
    assert steps[-1].get_x() == pytest.approx(table["base"].iloc[0])
    assert steps[0].get_x() + steps[0].get_width() == pytest.approx(predicted.iloc[0])
    paths = shap.decision(**given).axes[0].collections[0].get_segments()
    assert_allclose([path[-1, 0] for path in paths], predicted)


def test_the_waterfall_names_its_specimen_and_gives_its_inputs():
    found = drawn("plain", "waterfall")
    values = found.arguments["shap"].query("row == 2").set_index("feature")["value"]
    assert found.has_text("row 2 of the file")
    assert f"Surface = {PLAIN.inputs[1].levels[values['raw_b']]}" in found.texts
    assert f"Age = {values['raw_c']:g} days" in found.texts


def test_a_category_is_not_coloured_from_low_to_high():
    table = calls("plain")["beeswarm"].keywords["shap"].query("feature == 'raw_b'")
    found = redraw("beeswarm", shap=table)
    clouds = found.figure.axes[0].collections
    assert sum(len(cloud.get_offsets()) for cloud in clouds) == len(table)
    colours = {to_hex(colour) for cloud in clouds for colour in cloud.get_facecolors()}
    assert len(colours) == 3
    assert colours.isdisjoint(map(to_hex, COLOUR_MAP.colors))
    assert not found.has_text("highest")


def test_dependence_is_coloured_by_the_strongest_partner():
    pairs = [("raw_a", "raw_b", 1.0), ("raw_c", "raw_a", 2.0), ("raw_b", "raw_c", 0.0)]
    found = redraw(
        "dependence", interactions=pd.DataFrame(pairs, columns=["first", "second", "strength"])
    )
    assert labelled(found, "Cement (kg/m³)").get_title("left").endswith("Colour: Age")
    assert labelled(found, "Surface").get_title("left").endswith("Colour: Cement")


def test_ice_means_and_no_line_through_a_categorys_codes():
    found = drawn("plain", "ice")
    means = found.arguments["ice"].groupby(["feature", "value"])["predicted"].mean()
    assert_allclose(
        labelled(found, "Age (days)").lines[0].get_xydata(), means["raw_c"].reset_index()
    )
    category = labelled(found, "Surface")
    assert not category.lines
    assert ticks(category.get_xticklabels()) == ["_smooth", "$rough$", "grooved"]
    levels = np.array(category.collections[-1].get_segments()).mean(axis=1)
    assert_allclose(levels, np.column_stack([range(3), means["raw_b"]]), atol=1e-12)


@pytest.mark.parametrize("sides", [("first", "second"), ("second", "first")])
def test_a_pair_has_a_curve_for_each_level_whichever_input_comes_first(sides):
    category, quantity = sides
    table = pd.DataFrame(
        {category: "raw_b", f"{category}_value": [3, 3, 70, 70], "predicted": [1, 2, 3, 4]}
        | {quantity: "raw_c", f"{quantity}_value": [7, 28, 7, 28]}
    )
    figure = effects.pair(table, "blend", PLAIN)
    assert ticks(figure.legends[0].get_texts()) == ["_smooth", "grooved"]
    assert_allclose(figure.axes[0].lines[1].get_xydata(), [[7, 3], [28, 4]])
