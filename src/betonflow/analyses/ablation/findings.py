"""Sentences about the variants of the fusion and about its tuning."""

from betonflow.reading.text import counted
from betonflow.reports.results import Results
from betonflow.reports.wording import model_label


def paired_comparisons(results: Results) -> list[str]:
    """Compare the fusion with the plain LSSVM and with the three-learner variant, over seeds."""
    sentences = []
    for other in ("de_lssvm", "lssvm_three_learners"):
        pair = results.first_row("ablation_pairs", model="fusion", other=other)
        direction = "lower" if pair["difference"] < 0 else "higher"
        conclusion = {
            "not tested": "One seed cannot show whether that is chance.",
            "inconclusive": "That is within what the choice of seed explains.",
        }.get(pair["verdict"], "That is more than the choice of seed explains.")
        sentences.append(
            f"Against {model_label(other)}, the fusion's RMSE is "
            f"{results.amount(abs(pair['difference']))} {direction} on average, and lower at "
            f"{pair['wins']} of {counted(pair['seeds'], 'seed')}. {conclusion}"
        )
    return sentences


def evolution_cost(results: Results) -> str:
    """Say how many evaluations the differential evolution asked for, and how many were exact."""
    runs = results.read("de_tuning")
    fast = int((runs["fitness"] == "fast").sum())
    return (
        f"A search asks for {runs['evaluations'].iloc[0]:,} evaluations and computes "
        f"{round(runs['fits'].mean()):,} exact ones on average. Searches that ended on the fast "
        f"fitness, with the winner confirmed exactly: {fast} of {len(runs)}."
    )
