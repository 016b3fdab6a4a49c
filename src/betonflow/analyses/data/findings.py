"""Sentences that describe the data."""

import pandas as pd

from betonflow.analyses.verdicts import is_papers_data
from betonflow.reading.text import counted
from betonflow.reports.results import Results
from betonflow.reports.wording import fixed, join_with_and, number, percent


def size(results: Results) -> str:
    """Say how many tests, mixes, sources and inputs there are."""
    counts = results.first_row("overview")
    study = results.study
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
    target = results.first_row("dataset", kind="target")
    return (
        f"{results.study.target.name} runs from {number(target['min'])} to "
        f"{results.amount(target['max'])}, with a mean of {results.amount(target['mean'])} and a "
        f"standard deviation of {results.amount(target['sd'])}."
    )


def mix_overlap(results: Results) -> str:
    """Say what share of a random split's test rows have their own mix in the training rows."""
    share = percent(results.first_row("overview")["share_seen"])
    training = percent(results.study.train_fraction)
    return (
        f"With a random {training} of the rows in training, about {share} of the test rows have "
        "their own mix there."
    )


def grouping(results: Results) -> str:
    """Say how the rows were grouped into mixes and sources."""
    study = results.study
    if study.group:
        equal = ", or with equal recipes," if study.join_equal else ""
        text = f"Rows with the same “{study.group}”{equal} are one mix."
    else:
        ignored = [item.name for item in study.inputs if item.role == "age" or item.measured]
        text = "Rows with equal inputs" + (
            f", apart from {join_with_and(ignored)}," if ignored else ""
        )
        text += " are one mix."
        tolerances = {results.amount(i.tolerance, i.column) for i in study.inputs if i.tolerance}
        if tolerances:
            text += f" Amounts within {' or '.join(sorted(tolerances))} count as equal."
    if study.source:
        text += f" “{study.source}” names the source."
    return text


def cleaning_notes(results: Results) -> list[str]:
    """List what was dropped, filled or converted when the file was read."""
    left_out = [
        f"“{name}” is left out: {why.rstrip('.')}." for name, why in results.study.left_out.items()
    ]
    return [*results.ingest_record.notes, *left_out] or [
        "No row or value was dropped, filled or retyped."
    ]


def correlations(results: Results) -> str:
    """Name the inputs that correlate most with the target, and the most correlated two inputs."""
    target = results.study.target.column
    table = results.read("correlation").dropna(subset="r")
    table = table[table["first"] != table["second"]].sort_values("r", key=abs, ascending=False)
    sentences = []
    if len(with_target := table[table["first"] == target].head(3)):
        pairs = zip(with_target["second"], with_target["r"], strict=True)
        named = join_with_and(
            f"{results.variable_name(name)} (r = {fixed(r, 2)})" for name, r in pairs
        )
        sentences.append(f"The target correlates most with {named}.")
    among_inputs = table[(table["first"] != target) & (table["second"] != target)]
    if len(among_inputs):
        pair = among_inputs.iloc[0]
        sentences.append(
            f"Among the inputs, {results.variable_name(pair['first'])} and "
            f"{results.variable_name(pair['second'])} are the most closely related "
            f"(r = {fixed(pair['r'], 2)})."
        )
    return " ".join(sentences)


def paper_match(results: Results) -> str:
    """Say whether the data match the paper's Table 1, or return "" if there is no paper."""
    if not results.has_table("data_match"):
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
        + (f"A blank means zero for {join_with_and(zero)}. Other blanks" if zero else "Blanks")
        + (
            " are filled with the median, or the commonest level, of each fit's own training "
            "rows. Standard deviations divide by n − 1, and skewness is the adjusted "
            "Fisher–Pearson coefficient."
        )
    )
