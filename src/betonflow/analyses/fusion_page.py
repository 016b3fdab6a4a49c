"""Text shared by the analyses on the residual-fusion page.

Those are split_sweep, ablation, seeds and baselines.
"""

from betonflow.data.folds import INNER_FOLDS
from betonflow.models.lssvm.fitness import FOLDS, REPEATS
from betonflow.models.lssvm.matlab_defaults import FOREST_TREES, LSBOOST
from betonflow.reports.results import Results
from betonflow.reports.wording import model_label


def ranking(results: Results, table: str) -> str:
    """Name the models with the lowest and highest RMSE in a table, and give the fusion's rank."""
    ranked = results.read(table).sort_values("rmse", kind="stable").reset_index()
    best, worst = ranked.iloc[0], ranked.iloc[-1]
    text = (
        f"On this one split, {model_label(best['model'])} has the lowest RMSE, "
        f"{results.amount(best['rmse'])}, and {model_label(worst['model'])} the highest, "
        f"{results.amount(worst['rmse'])}."
    )
    for place, row in ranked.iloc[1:-1].iterrows():
        if row["model"] == "fusion":
            text += (
                f" The fusion is number {place + 1} of {len(ranked)}, with "
                f"{results.amount(row['rmse'])}."
            )
    return text


FUSION_PAPER = (
    "Research on Concrete Compressive Strength Prediction Based on DE-Optimized LSSVM and "
    "Multi-Level Heterogeneous Ensemble Residual Fusion"
)


def methods(results: Results) -> str:
    budget = results.preset.evolution
    return (
        f"The method is that of “{FUSION_PAPER}”. An LSSVM with an RBF kernel is fitted to inputs "
        "standardised on the training rows. Its γ and σ² are chosen by differential evolution "
        f"({budget.population} × {budget.iterations}) on the mean RMSE of {REPEATS} × {FOLDS} "
        f"folds of those rows. A random forest ({FOREST_TREES} trees) and LSBoost "
        f"({LSBOOST['n_estimators']} trees, learning rate {LSBOOST['learning_rate']:g}) fit its "
        "training residuals, and an LSBoost on their outputs gives the correction; these "
        "settings are our reading of MATLAB's defaults. Each baseline is tuned on "
        f"{INNER_FOLDS} folds of the training rows. RPD is the SD of the measurements over the SD "
        "of the residuals. A seed changes both the split and the models."
    )
