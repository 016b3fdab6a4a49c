"""Findings about the fusion's variants and its tuning."""

from betonflow.reading.text import counted
from betonflow.reports.results import Results
from betonflow.reports.wording import label


def paired(results: Results) -> list[str]:
    sentences = []
    for other in ("de_lssvm", "lssvm_three_learners"):
        line = results.line("ablation_pairs", model="fusion", other=other)
        way = "lower" if line["difference"] < 0 else "higher"
        reading = {
            "not tested": "One seed cannot show whether that is chance.",
            "inconclusive": "That is within what the choice of seed explains.",
        }.get(line["verdict"], "That is more than the choice of seed explains.")
        sentences.append(
            f"Against {label(other)}, the fusion's RMSE is "
            f"{results.amount(abs(line['difference']))} {way} on average, and lower at "
            f"{line['wins']} of {counted(line['seeds'], 'seed')}. {reading}"
        )
    return sentences


def evolution(results: Results) -> str:
    lines = results.read("de_tuning")
    fast = int((lines["fitness"] == "fast").sum())
    return (
        f"A search asks for {lines['evaluations'].iloc[0]:,} evaluations and computes "
        f"{round(lines['fits'].mean()):,} exact ones on average. Searches that ended on the fast "
        f"fitness, with the winner confirmed exactly: {fast} of {len(lines)}."
    )
