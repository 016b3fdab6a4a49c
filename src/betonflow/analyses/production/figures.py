"""The chart of all mixes' strengths against the date of casting."""

import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import PercentFormatter

from betonflow.config.study import Legend
from betonflow.monitoring.review import Review
from betonflow.plots.marks import GREY, INK, Style, legend_handle, sample_points, scatter_style
from betonflow.plots.printed import PAGE_WIDTH, PrintedFigure, placeholder_figure

_COLOURS, _CHANGE_COLOUR = ("#0072B2", "#D55E00"), "#A50F15"
_BATCHES_IN_MEDIAN, _WIDEST_SHARE = 15, 0.35


def production(found: Review, legend: Legend) -> PrintedFigure:
    return history(found, PAGE_WIDTH, legend.target.name)


def history(found: Review, width: float, heading: str = "") -> PrintedFigure:
    """Draw each batch against its mix's usual strength, with a running median and each change."""
    batches = found.history
    if not len(batches):
        return placeholder_figure("There are too few results for a chart.")
    figure = PrintedFigure(width, 65, heading)
    axes, entries = figure.add_subplot(), []
    limit = min(max(1.1 * batches["share"].abs().max(), 0.1), _WIDEST_SHARE)
    is_split = (batches["group"] != "").any()
    for (name, own), colour in zip(batches.groupby("group"), _COLOURS, strict=False):
        shown, note = sample_points(own)
        shares, style = (
            shown["share"].clip(-0.98 * limit, 0.98 * limit),
            scatter_style(len(batches)),
        )
        style |= {"s": 1.6 * style["s"], "rasterized": False, "alpha": 0.4}
        early = shown["early_only"].astype(bool)
        hollow: Style = {"facecolors": "white", "edgecolors": colour, "linewidths": 0.6, "alpha": 1}
        axes.scatter(shown["cast"][~early], shares[~early], color=colour, **style)
        axes.scatter(shown["cast"][early], shares[early], **style | hollow)
        window = max(_BATCHES_IN_MEDIAN, len(own) // 60)
        median = own["share"].rolling(window, min_periods=3, center=True).median()
        axes.plot(own["cast"], median, color=colour if is_split else INK)
        label = (name or "the other mixes") if is_split else "a batch"
        dot = legend_handle(color=colour, marker="o", linestyle="", markeredgewidth=0)
        entries.append((dot, label[0].upper() + label[1:]))
        figure.add_note(note)
    ring = legend_handle(color=GREY, marker="o", linestyle="", markerfacecolor="white")
    entries += [(ring, "Early result only"), (legend_handle(color=INK), "Running median")]
    axes.axhline(0, color=GREY, linewidth=0.6)
    for since in pd.unique(found.changes["since"]):
        axes.axvline(since, color=_CHANGE_COLOUR, linestyle="--", linewidth=0.9)
    if len(found.changes):
        entries.append((legend_handle(color=_CHANGE_COLOUR, linestyle="--"), "A change"))
    if (batches["share"].abs() > limit).any():
        figure.add_note("Batches beyond the scale are drawn at its edge.")
    dates = AutoDateLocator(minticks=3, maxticks=int(width / 14))
    axes.xaxis.set(major_locator=dates, major_formatter=ConciseDateFormatter(dates))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(xlabel="Casting date", ylabel="Strength against the mix's usual", ylim=(-limit, limit))
    axes.grid(axis="y")
    figure.add_legend(entries)
    return figure
