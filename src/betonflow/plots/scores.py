"""Test scores by model, seed and training share."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from betonflow.models.catalog import MODELS
from betonflow.plots import text
from betonflow.plots.marks import GREY, INK, PALE, Look, model_dot, padded, round_ticks, swatch
from betonflow.plots.sheet import COLUMN, PAGE, Sheet, grid, letter, name_rows, write_beside
from betonflow.plots.wording import model_heading, score_name, score_value
from betonflow.study import Legend

# Each score, and which way is better.
PANELS = {"r2": "higher", "rmse": "lower", "mae": "lower", "rpd": "higher"}


def _panels(sheet: Sheet) -> dict[str, Axes]:
    panels = grid(sheet, len(PANELS), len(PANELS))
    letter(panels, [f"{way.capitalize()} is better" for way in PANELS.values()])
    return dict(zip(PANELS, panels, strict=True))


def _row_panels(sheet: Sheet, labels: list[str], legend: Legend) -> dict[str, Axes]:
    panels = _panels(sheet)
    for score, axes in panels.items():
        name_rows(axes, labels)
        axes.set_xlabel(text.wrap(score_name(score, legend), 90))
        axes.tick_params(labelleft=score == "r2")
    return panels


def by_model(table: pd.DataFrame, legend: Legend) -> Sheet:
    """Bars from zero, except for R², whose zero means little."""
    models = [MODELS[name] for name in table["model"]]
    sheet = Sheet(PAGE, 16 + 5.5 * len(models))
    for score, axes in _row_panels(sheet, [model.label for model in models], legend).items():
        values = table[score].to_numpy(float)
        drawn = np.where(np.isfinite(values), values, np.nan)
        if score == "r2":
            low, high = padded(values, margin=0.12)
            axes.grid(axis="y")
            for row, name in enumerate(table["model"]):
                axes.plot(drawn[row], row, **model_dot(name))
        else:
            low, high = 0, padded(values, 0)[1]
            axes.barh(range(len(models)), drawn, 0.68, color=[model.colour for model in models])
        axes.set_xlim(low, high + 0.4 * (high - low))
        if score == "r2" and axes.get_xlim()[1] > 1:
            axes.spines["bottom"].set_bounds(low, 1)
            axes.set_xticks(round_ticks(low, 1, 3))
        for row, (x, value) in enumerate(zip(np.nan_to_num(drawn, nan=low), values, strict=True)):
            write_beside(axes, score_value(score, value), x, row, 5 if score == "r2" else 3)
    return sheet


def by_seed(table: pd.DataFrame, legend: Legend) -> Sheet:
    pitch = 5 if len(table) <= 10 else 3.5
    sheet = Sheet(PAGE, 18 + pitch * len(table), model_heading("fusion", legend))
    panels = _row_panels(sheet, [str(seed) for seed in table["seed"]], legend)
    for score, axes in panels.items():
        values = table[score].replace([np.inf, -np.inf], np.nan)
        axes.grid(axis="y")
        axes.plot(values, range(len(table)), **model_dot("fusion"))
        if values.count() > 1:
            mean, sd = values.mean(), values.std()
            axes.axvspan(mean - sd, mean + sd, color=PALE, linewidth=0, zorder=0)
            axes.axvline(mean, color=INK, linewidth=0.8, zorder=1)
        axes.use_sticky_edges = False
        axes.margins(x=0.12)
    panels["r2"].set_ylabel("Seed")
    if len(table) > 1:
        line, band = swatch(color=INK, linewidth=0.8), Patch(color=PALE)
        sheet.key([(line, "Mean"), (band, "± one standard deviation")])
    return sheet


def sweep(table: pd.DataFrame, legend: Legend) -> Sheet:
    table = table.sort_values("train_fraction")
    sheet = Sheet(PAGE, 48, model_heading("fusion", legend))
    share = 100 * table["train_fraction"]
    tested: Look = model_dot("fusion") | {"linestyle": "-"}
    trained: Look = tested | {"linestyle": "--", "markerfacecolor": "white"}
    panels = _panels(sheet)
    for score, axes in panels.items():
        axes.plot(share, table[score], **tested)
        axes.set(xlabel="Training share (%)", ylabel=text.wrap(score_name(score, legend), 95))
        axes.margins(0.1)
        axes.grid(axis="y")
        if len(share) <= 5:
            axes.set_xticks(share, [f"{value:.3g}" for value in share])
    panels["r2"].plot(share, table["train_r2"], **trained)
    sheet.key([(swatch(**tested), "Test rows"), (swatch(**trained), "Training rows")])
    return sheet


def paired_by_seed(table: pd.DataFrame, legend: Legend) -> Sheet:
    models = list(table["model"].unique())
    rmse = table.pivot(index="model", columns="seed", values="rmse").loc[models]
    sheet = Sheet(COLUMN, 14 + 9 * len(models))
    axes, rows = sheet.add_subplot(), np.arange(len(models))
    name_rows(axes, [text.wrap(MODELS[model].label, 62) for model in models])
    joined: Look = {"color": GREY, "linewidth": 0.5}
    mean: Look = {
        "color": INK,
        "marker": "|",
        "markersize": 13,
        "markeredgewidth": 1.4,
        "linestyle": "",
    }
    axes.plot(rmse.to_numpy(), rows, **joined)
    for row, model in enumerate(models):
        axes.plot(rmse.loc[model], np.full(rmse.shape[1], row), **model_dot(model))
    axes.plot(rmse.mean(axis=1), rows, **mean)
    axes.set_xlabel(text.wrap(f"Test {score_name('rmse', legend)}", 160))
    seeds = f"Mean of {rmse.shape[1]} seeds" if rmse.shape[1] > 1 else "Mean"
    sheet.key([(swatch(**joined), "One seed"), (swatch(**mean | {"markersize": 8}), seeds)])
    return sheet
