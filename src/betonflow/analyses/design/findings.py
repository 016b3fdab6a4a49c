"""Sentences about the designed mixes and their back-test."""

import pandas as pd

from betonflow.design.problem import RISK
from betonflow.design.remarks import PROPOSAL, UNCHECKED
from betonflow.mix.materials import CREDIT
from betonflow.mix.roles import INGREDIENTS
from betonflow.reports.results import Results
from betonflow.reports.wording import number, percent


def front(results: Results) -> str:
    """Give the range of CO₂ of the designed mixes, or the reason why none could be designed."""
    designs = results.read("designs")
    if "co2" not in designs:
        return designs["note"].iloc[0]
    ends = [
        f"{number(design['co2'])} kg for {results.amount(design['specified'])}"
        for _, design in designs.iloc[[0, -1]].iterrows()
    ]
    saving = designs["saving"].dropna()
    saving_text = (
        f" That is up to {percent(saving.max())} less than the best tested mix that qualifies."
        if len(saving)
        else ""
    )
    return f"The least CO₂e runs from {ends[0]} to {ends[1]}.{saving_text} {PROPOSAL} {UNCHECKED}"


def main_columns(results: Results) -> pd.DataFrame:
    """Return the table of designed mixes with only the columns that the report shows."""
    mixes = results.read("designs")
    amounts = [item.column for item in results.study.inputs if item.role in INGREDIENTS]
    return mixes[["specified", "co2", "prediction", *amounts, "w_b"]]


def backtest(results: Results) -> str:
    """Say how many of the mixes chosen in the back-test passed, and how much CO₂ they saved."""
    if "co2" not in results.read("designs"):
        return "There is no back-test, since no mix could be designed."
    table = results.read("backtest")
    if not (choices := table["choices"].sum()):
        return "There are too few held-out mixes for a back-test."
    passed = table["passed"].sum()
    compared = table.dropna(subset="saving")
    saving = (compared["saving"] * compared["choices"]).sum() / max(compared["choices"].sum(), 1)
    return (
        f"Of {choices} choices among real mixes that the model had not seen, {passed} passed "
        f"({percent(passed / choices)}, where {percent(1 - RISK)} is promised). On average "
        f"they had {percent(abs(saving))} {'less' if saving > 0 else 'more'} CO₂ than the "
        "median mix that passed. One mix may be chosen for several strengths, so these are not "
        "independent."
    )


def methods() -> str:
    return (
        "A designed mix is a blend of tested mixes that lies near one of them. Its aggregate "
        "makes up their median volume, and it is rounded to batchable amounts before it is "
        "checked. A search would find the mixes whose one batch was lucky, so a tested mix's own "
        "offset is counted as scatter between batches. Inputs that are not ingredients are held "
        f"at a typical test's. {CREDIT} The command “betonflow design” takes your own factors, "
        "limits and risk."
    )
