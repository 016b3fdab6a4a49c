"""Sentences about the papers' numbers and claims."""

import pandas as pd

from betonflow.analyses.verdicts import AGREES_WITHIN, DIFFERS_BEYOND
from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.reports.results import Results
from betonflow.reports.wording import join_with_and, on_protocol

_OUTCOMES = {"holds": "holds", "fails": "fails", "inconclusive": "is inconclusive"}


def claims(results: Results) -> list[str]:
    """Say on which evidence each claim holds, fails or is inconclusive."""
    sentences = []
    untested = []
    for claim, rows in results.read("claims").groupby("claim", sort=False):
        clauses = [
            f"{phrase} {join_with_and(map(_evidence_phrase, evidence))}"
            for verdict, phrase in _OUTCOMES.items()
            if len(evidence := rows[rows["verdict"] == verdict]["evidence"])
        ]
        if clauses:
            sentences.append(f"“{claim}” {'; it '.join(clauses)}.")
        else:
            untested.append(f"“{claim}”")
    if untested:
        sentences.append(
            f"Not tested, because one seed cannot rule out chance: {join_with_and(untested)}."
        )
    return sentences or ["This study builds none of the analyses that test a claim."]


def _evidence_phrase(evidence: str) -> str:
    """Turn an entry of the `evidence` column into a phrase such as "on new mixes"."""
    if evidence in PROTOCOL_NAMES:
        return on_protocol(evidence)
    scored_on, seeds = evidence.rsplit(", ", 1)
    return f"on {scored_on} ({seeds})"


def published_results(results: Results) -> pd.DataFrame:
    """Return the comparison's rows for published results, without data statistics or claims."""
    rows = results.read("published").iloc[len(results.read("data_match")) :]
    return rows.dropna(subset="published")


def results_by_table(results: Results) -> list[tuple[str, pd.DataFrame]]:
    """Group the published results by the paper's table or figure that they come from."""
    rows = published_results(results)
    return list(rows.groupby(rows["quantity"].str.extract(r"^([^,:]*)")[0], sort=False))


def verdict_counts(results: Results) -> str:
    """Say how many of the published results got each verdict."""
    counts = published_results(results)["verdict"].value_counts()
    order = [v for v in ("agrees", "inconclusive", "differs", "not tested") if v in counts]
    if not order:
        return ""
    verdicts = join_with_and(f"“{verdict}” for {counts[verdict]}" for verdict in order)
    return (
        f"Of the {counts.sum()} results in “{results.manifest.paper}”, the verdict is "
        f"{verdicts}. Read each beside its SD: where that is large, much agrees."
    )


TERMS = (
    "The LSSVM is a least-squares support vector machine, a smooth kernel model, tuned by "
    "differential evolution (DE). Residual fusion corrects it with trees that learn its errors.",
    "Extra Trees and CatBoost are ensembles of decision trees. The grasshopper (GO) and northern "
    "goshawk (NG) optimisers search for their settings; random search is the control.",
    "The RMSE is the root of the mean squared error, so lower is better. The search's own score is "
    "the RMSE that it minimises, within the training rows.",
    "A seed fixes a random draw: of the test rows, or of a search's steps.",
    "On random rows, other tests of the same mix are mostly in training, as in both papers. New "
    "mixes and new sources are held out whole.",
)


def methods(results: Results) -> str:
    about_claims = (
        "A claim holds, or fails, when the 95% interval of the paired difference in RMSE lies "
        "wholly below, or above, zero; otherwise it is inconclusive, and with one seed it is not "
        "tested. The intervals allow for the rows that repeated splits share, for the draw of a "
        "search's test rows, and for whole mixes or sources erring together."
    )
    about_numbers = (
        f" A published number agrees when ours is within {AGREES_WITHIN} of our standard "
        f"deviations over seeds or folds, and differs beyond {DIFFERS_BEYOND}. In between, or with "
        "only two repeats, it is inconclusive; without repeats it is not tested. One seed far from "
        "all others does not count towards that deviation. A published SD is judged by its ratio "
        "to ours. Published numbers feed no computation."
    )
    return about_claims + about_numbers if results.has_table("published") else about_claims
