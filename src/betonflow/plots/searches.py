"""How the searches converged. A best score holds until the next, so the curves are steps."""

import numpy as np
import pandas as pd

from betonflow.models.catalog import MODELS
from betonflow.plots import text
from betonflow.plots.marks import DASHES, Look, model_dot, model_line, padded, plain_log, swatch
from betonflow.plots.sheet import PAGE, Sheet, grid, letter
from betonflow.plots.wording import in_unit, model_heading
from betonflow.study import Legend

_SMALLEST_GAP = 1e-4
_OPENING_EVALUATIONS = 5
_COUNTS = {"evaluations": "Evaluations asked for", "fits": "Distinct fits made"}


def _exactness(curves: pd.DataFrame) -> str:
    interpolated = curves.groupby("seed", sort=False)["interpolated"].first()
    if not interpolated.any():
        return "All values are exact."
    sentence = "Values are interpolated; each winner was then checked against its exact value."
    exact = ", ".join(map(str, interpolated.index[~interpolated]))
    return f"{sentence} Seeds whose values are all exact: {exact}." if exact else sentence


def evolution(curves: pd.DataFrame, legend: Legend) -> Sheet:
    """Seeds differ by more than a search gains, so a second panel shows the gain alone."""
    model = curves["model"].iloc[0]
    sheet = Sheet(PAGE, 60, model_heading(model, legend))
    scores, gaps = grid(sheet, 2, 2)
    seeds = curves.groupby("seed", sort=False)
    named, entries = len(seeds) <= len(DASHES), []
    for position, (seed, curve) in enumerate(seeds):
        style: Look = model_line(model) | {"drawstyle": "steps-post"}
        style |= {"linestyle": DASHES[position]} if named else {"linewidth": 0.6}
        gap = 100 * (curve["best"] / curve["best"].iloc[-1] - 1)
        (line,) = scores.plot(curve["evaluations"], curve["best"], **style)
        gaps.plot(curve["evaluations"], gap.clip(lower=_SMALLEST_GAP / 10), **style)
        entries.append((line, f"Seed {seed}"))
    scores.set_ylabel(text.wrap(in_unit("Best cross-validated RMSE", legend), 130))
    gaps.set(yscale="log", ylabel="Above the final RMSE (%)")
    gaps.set_ylim(_SMALLEST_GAP, max(1, gaps.get_ylim()[1]))
    plain_log(gaps.yaxis)
    for axes in (scores, gaps):
        axes.set(xscale="log", xlabel="Evaluations (log scale)")
        axes.set_xlim(curves["evaluations"].min() / 1.15, curves["evaluations"].max() * 1.15)
        plain_log(axes.xaxis)
        axes.grid()
    letter([scores, gaps], ["Best so far", "Still to be gained, on a log scale"])
    sheet.key(entries if named else [(entries[0][0], f"One of {len(seeds)} seeds")])
    sheet.note(_exactness(curves))
    return sheet


def swarms(curves: pd.DataFrame, legend: Legend) -> Sheet:
    learners = curves.groupby(curves["model"].str.rpartition("_")[0], sort=False)
    repeats = curves["seed"].nunique()
    sheet = Sheet(PAGE, 54 * len(learners))
    panels = grid(sheet, 2 * len(learners), 2)
    for row, (_, own) in enumerate(learners):
        opening = own[own["evaluations"] <= _OPENING_EVALUATIONS].groupby(["model", "seed"])
        ends = own.groupby(["model", "seed"])["best"].min()
        limits = padded(ends, opening["best"].min(), margin=0.08)
        if own["best"].max() > limits[1]:
            sheet.note(f"The first {_OPENING_EVALUATIONS - 1} evaluations may lie above the axes.")
        for axes, count in zip(panels[2 * row :], _COUNTS, strict=False):
            for (model, _), curve in own.groupby(["model", "seed"], sort=False):
                line: Look = model_line(model) | {"linewidth": 1.2 if repeats == 1 else 0.7}
                axes.plot(curve[count], curve["best"], drawstyle="steps-post", **line)
                axes.plot(*curve[[count, "best"]].iloc[-1], **model_dot(model))
            axes.set(xscale="log", xlim=(0.9, 1.3 * np.max(own[count])), ylim=limits)
            plain_log(axes.xaxis)
            axes.set_xlabel(f"{_COUNTS[count]} (log scale)")
            axes.set_ylabel(text.wrap(in_unit("Best 3-fold RMSE", legend), 115))
            axes.grid()
    letter(panels, [MODELS[learner].label for learner, _ in learners for _ in _COUNTS])
    models = curves["model"].unique()
    handles = [swatch(**model_dot(m) | model_line(m)) for m in models]
    sheet.key(
        [(h, MODELS[m].label) for h, m in zip(handles, models, strict=True)], columns=len(learners)
    )
    sheet.note("A marker ends each search.", f"Each was run {repeats} times." * (repeats > 1))
    return sheet
