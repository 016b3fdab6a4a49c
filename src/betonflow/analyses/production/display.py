"""The tables of a review as people read them: few columns, with headings and rounded numbers."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from betonflow.monitoring.findings import chance
from betonflow.reading.text import text_of


def for_people(name: str, table: pd.DataFrame, unit: str, amount_unit: str) -> pd.DataFrame:
    """Return the review's table `name` as texts. Columns that would be empty are left out."""
    places = 0 if unit in ("psi", "kPa") else 2 if unit == "ksi" else 1
    strength, in_unit = f"{{:,.{places}f}}".format, f" ({unit})" * bool(unit)
    in_amounts = f" ({amount_unit})" * bool(amount_unit)

    def column(key: str, show: Callable[[Any], str] = text_of) -> pd.Series:
        texts = ["" if pd.isna(cell) else show(cell) for cell in table[key]]
        return pd.Series(texts, table.index, object)

    def pair(first: pd.Series, between: str, second: pd.Series, end: str = "") -> pd.Series:
        return (first + between + second + end).where((first != "") & (second != ""), first)

    def against(value: str, limit: str) -> pd.Series:
        """Show a further digit, so that rounding does not seem to contradict a verdict."""
        show = f"{{:,.{places + 1}f}}".format
        return pair(column(value, show), " (≥ ", column(limit, show), ")")

    layouts: dict[str, Callable[[], dict[str, pd.Series]]] = {
        "open": lambda: {
            "Batch": column("batch"),
            "Chance below": column("chance_below", chance),
            "Mix": column("mix"),
            "Class": column("class"),
            "Cast": column("cast", _date),
            "Due": column("due", _date),
            f"Early result{in_unit}": pair(
                column("early_result", strength), " at ", column("early_age", "{:g}".format), " d"
            ),
            f"Forecast{in_unit}": column("prediction", strength),
            "Interval": pair(column("lower", strength), " to ", column("upper", strength)),
            "Remark": column("warning"),
        },
        "changes": lambda: {
            "Since": column("since", _date),
            "In": column("mixes"),
            "Strength": column("size", _signed("{:+.0%}")),
            "90% interval": pair(
                column("size_low", _signed("{:+.0%}")),
                " to ",
                column("size_high", _signed("{:+.0%}")),
            ),
            "Scatter": column("scatter", "× {:.1f}".format),
            "Clear from the results by": column("noticed", _date),
        },
        "specimens": lambda: {
            "Batch": column("batch"),
            "Mix": column("mix"),
            "Cast": column("cast", _date),
            "Age (days)": column("age", "{:g}".format),
            f"Specimens{in_unit}": column("specimens"),
            "Remark": column("reason"),
        },
        "conformity": lambda: {
            "Class": column("class"),
            "Verdict": column("verdict"),
            "Results": column("results", "{:,.0f}".format),
            "Cast from": column("first", _date),
            "To": column("last", _date),
            f"Mean{in_unit}": column("mean", strength),
            "SD": column("sd", strength),
            "σ": column("sigma", f"{{:,.{places + 1}f}}".format),
            "Lowest result": against("lowest", "lowest_limit"),
            "Criterion": column("criterion"),
            "Its value": against("criterion_mean", "criterion_limit"),
            "Remark": column("remark"),
        },
        "mixes": lambda: {
            "Mix": column("mix"),
            f"Cement change{in_amounts}": column("cement_change", _signed("{:+.0f}")),
            "Class": column("class"),
            f"Level{in_unit}": column("level", strength),
            "SD": column("sd", strength),
            "Mean needed": column("target_mean", strength),
            "Margin": column("margin", _signed(f"{{:+,.{places}f}}")),
            "Cement now": column("cement", "{:.0f}".format),
            "Range": pair(
                column("needed_low", _signed("{:+.0f}")),
                " to ",
                column("needed_high", _signed("{:+.0f}")),
            ),
            "Sand": column("sand_change", _signed("{:+.0f}")),
            "CO₂e (kg)": column("co2_change", _signed("{:+.0f}")),
            "Cost": column("cost_change", _signed("{:+.2f}")),
            "Remark": column("remark"),
        },
    }
    shown = pd.DataFrame(layouts[name]())
    return shown.loc[:, (shown != "").any()]


def _date(cell: Any) -> str:
    date = pd.Timestamp(cell)
    return f"{date.day} {date.month_name()[:3]} {date.year}"


def _signed(template: str) -> Callable[[float], str]:
    """Format with a true minus sign, and with no sign on a zero."""

    def show(value: float) -> str:
        text = template.format(value)
        return text.replace("-", "−") if text.strip("+-0.,%") else text[1:]

    return show
