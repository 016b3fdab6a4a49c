"""Findings about the papers' numbers and claims."""

import pandas as pd

from betonflow.analyses.papers.verdicts import AGREES_WITHIN, DIFFERS_BEYOND
from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.reports.results import Results
from betonflow.reports.wording import on, series

_OUTCOMES = {"holds": "holds", "fails": "fails", "inconclusive": "is inconclusive"}


def claims(results: Results) -> list[str]:
    sentences, untested = [], []
    for claim, lines in results.read("claims").groupby("claim", sort=False):
        clauses = [
            f"{phrase} {series(map(_where, evidence))}"
            for verdict, phrase in _OUTCOMES.items()
            if len(evidence := lines[lines["verdict"] == verdict]["evidence"])
        ]
        if clauses:
            sentences.append(f"“{claim}” {'; it '.join(clauses)}.")
        else:
            untested.append(f"“{claim}”")
    if untested:
        sentences.append(
            f"Not tested, because one seed cannot rule out chance: {series(untested)}."
        )
    return sentences or ["This study builds none of the analyses that test a claim."]


def _where(evidence: str) -> str:
    return on(evidence) if evidence in PROTOCOL_NAMES else f"over {evidence.partition(', ')[2]}"


def result_lines(results: Results) -> pd.DataFrame:
    """The published results: neither the description of the data nor the claims."""
    lines = results.read("published").iloc[len(results.read("data_match")) :]
    return lines.dropna(subset="published")


def by_source(results: Results) -> list[tuple[str, pd.DataFrame]]:
    """Those results by the paper's table or figure that they are in."""
    lines = result_lines(results)
    return list(lines.groupby(lines["quantity"].str.extract(r"^([^,:]*)")[0], sort=False))


def tally(results: Results) -> str:
    counts = result_lines(results)["verdict"].value_counts()
    order = [v for v in ("agrees", "inconclusive", "differs", "not tested") if v in counts]
    if not order:
        return ""
    verdicts = series(f"“{verdict}” for {counts[verdict]}" for verdict in order)
    return (
        f"Of the {counts.sum()} results in “{results.manifest.paper}”, the verdict is "
        f"{verdicts}. Read each beside its SD: where that is large, much agrees."
    )


def methods(results: Results) -> str:
    claims = (
        "A claim holds, or fails, when the 95% interval of the paired difference in RMSE lies "
        "wholly below, or above, zero; otherwise it is inconclusive, and with one seed it is not "
        "tested. Over seeds the interval is Student's; in cross-validation it resamples whole "
        "mixes or sources."
    )
    numbers = (
        f" A published number agrees when ours is within {AGREES_WITHIN} of our standard "
        f"deviations over seeds or folds, and differs beyond {DIFFERS_BEYOND}. In between, or with "
        "only two repeats, it is inconclusive; without repeats it is not tested. Published numbers "
        "feed no computation."
    )
    return claims + numbers * results.has("published")
