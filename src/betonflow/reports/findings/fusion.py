"""Findings about the residual fusion."""

from betonflow.data.text import counted
from betonflow.reports.results import Results
from betonflow.reports.wording import fixed, label, number, percent


def sweep(results: Results) -> str:
    lines = results.read("split_sweep")
    if len(lines) == 1:
        return "This preset has one training share, so there is nothing to compare."
    best = lines.loc[lines["rmse"].idxmin()]
    return (
        f"Test RMSE is between {number(lines['rmse'].min())} and "
        f"{results.amount(lines['rmse'].max())}, and lowest with "
        f"{percent(best['train_fraction'])} of the rows in training. Training R² is "
        f"{fixed(lines['train_r2'].mean(), 3)} on average and test R² "
        f"{fixed(lines['r2'].mean(), 3)}. Each share is scored on different test rows, and none "
        "is chosen for its score: the rest of this page uses the study's "
        f"{percent(results.study.train_fraction)}."
    )


def ranking(results: Results, table: str) -> str:
    lines = results.read(table).sort_values("rmse", kind="stable").reset_index()
    best, worst = lines.iloc[0], lines.iloc[-1]
    text = (
        f"On this one split, {label(best['model'])} has the lowest RMSE, "
        f"{results.amount(best['rmse'])}, and {label(worst['model'])} the highest, "
        f"{results.amount(worst['rmse'])}."
    )
    for place, line in lines.iloc[1:-1].iterrows():
        if line["model"] == "fusion":
            text += (
                f" The fusion is number {place + 1} of {len(lines)}, with "
                f"{results.amount(line['rmse'])}."
            )
    return text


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


def seeds(results: Results) -> str:
    lines = results.read("seeds")
    if len(lines) == 1:
        return (
            "With one seed there is no spread to report. Test R² is "
            f"{fixed(lines['r2'].iloc[0], 3)}."
        )
    return (
        f"Over {len(lines)} seeds, test R² is {fixed(lines['r2'].mean(), 3)} ± "
        f"{fixed(lines['r2'].std(), 3)} and RMSE is {number(lines['rmse'].mean())} ± "
        f"{results.amount(lines['rmse'].std())} (mean ± SD). The luckiest split gives "
        f"{results.amount(lines['rmse'].min())} and the unluckiest "
        f"{results.amount(lines['rmse'].max())}."
    )
