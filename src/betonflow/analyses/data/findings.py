"""Findings about the data."""

import pandas as pd

from betonflow.analyses.verdicts import is_papers_data
from betonflow.reading.text import counted
from betonflow.reports.results import Results
from betonflow.reports.wording import fixed, number, percent, series


def size(results: Results) -> str:
    counts, study = results.line("overview"), results.study
    sources = (
        ""
        if pd.isna(counts["sources"])
        else f" from {counted(int(counts['sources']), 'independent source')}"
    )
    kind = "synthetic rows" if study.legend.synthetic else "tests"
    return (
        f"The data are {int(counts['rows']):,} {kind} of {int(counts['mixes']):,} mixes{sources}, "
        f"with {counted(len(study.inputs), 'input')}."
    )


def target_range(results: Results) -> str:
    target = results.line("dataset", kind="target")
    return (
        f"{results.study.target.name} runs from {number(target['min'])} to "
        f"{results.amount(target['max'])}, with a mean of {results.amount(target['mean'])} and a "
        f"standard deviation of {results.amount(target['sd'])}."
    )


def repetition(results: Results) -> str:
    share = percent(results.line("overview")["share_seen"])
    training = percent(results.study.train_fraction)
    return (
        f"With a random {training} of the rows in training, about {share} of the test rows have "
        "their own mix there."
    )


def grouping(results: Results) -> str:
    study = results.study
    if study.group:
        equal = ", or with equal recipes," * study.join_equal
        text = f"Rows with the same “{study.group}”{equal} are one mix."
    else:
        apart = [item.name for item in study.inputs if item.role == "age" or item.measured]
        text = "Rows with equal inputs" + (f", apart from {series(apart)}," if apart else "")
        text += " are one mix."
        loose = {results.amount(i.tolerance, i.column) for i in study.inputs if i.tolerance}
        text += f" Amounts within {' or '.join(sorted(loose))} count as equal." if loose else ""
    return text + f" “{study.source}” names the source." * bool(study.source)


def changes(results: Results) -> list[str]:
    left_out = [
        f"“{name}” is left out: {why.rstrip('.')}." for name, why in results.study.left_out.items()
    ]
    return [*results.account.notes, *left_out] or [
        "No row or value was dropped, filled or retyped."
    ]


def correlations(results: Results) -> str:
    target, lines = results.study.target.column, results.read("correlation").dropna(subset="r")
    lines = lines[lines["first"] != lines["second"]].sort_values("r", key=abs, ascending=False)
    sentences = []
    if len(with_target := lines[lines["first"] == target].head(3)):
        pairs = zip(with_target["second"], with_target["r"], strict=True)
        named = series(f"{results.called(name)} (r = {fixed(r, 2)})" for name, r in pairs)
        sentences.append(f"The target correlates most with {named}.")
    for line in (
        lines[(lines["first"] != target) & (lines["second"] != target)].head(1).itertuples()
    ):
        sentences.append(
            f"Among the inputs, {results.called(line.first)} and {results.called(line.second)} "
            f"are the most closely related (r = {fixed(line.r, 2)})."
        )
    return " ".join(sentences)


def paper_match(results: Results) -> str:
    if not results.has("data_match"):
        return ""
    verdicts = results.read("data_match")["verdict"]
    if is_papers_data(results.read("data_match")):
        return (
            f"The file matches the paper's Table 1: all {len(verdicts)} numbers agree, allowing "
            "for rounding and known misprints."
        )
    return (
        f"The file does not match the paper's Table 1: {(verdicts != 'agrees').sum()} of "
        f"{len(verdicts)} numbers differ, so no result here reproduces the paper's."
    )


def methods(results: Results) -> str:
    zero = [item.name for item in results.study.inputs if item.blank_is_zero]
    return (
        "Rows without a target are left out. "
        + (f"A blank means zero for {series(zero)}. Other blanks" if zero else "Blanks")
        + (
            " are filled with the median, or the commonest level, of each fit's own training "
            "rows. Standard deviations divide by n − 1, and skewness is the adjusted "
            "Fisher–Pearson coefficient."
        )
    )
