"""Each page's methods paragraph, with the settings that were in force."""

from betonflow.data.text import counted
from betonflow.explain.ice import MAX_PAIRED_INPUTS
from betonflow.reports.results import Results
from betonflow.reports.wording import on, percent, series

FUSION_PAPER = (
    "Research on Concrete Compressive Strength Prediction Based on DE-Optimized LSSVM and "
    "Multi-Level Heterogeneous Ensemble Residual Fusion"
)
BOND_PAPER = (
    "Explainable Ensemble Machine Learning Models for Bond Strength Prediction at "
    "Ultra-High-Performance-to-Normal-Strength-Concrete Interfaces"
)


def data(results: Results) -> str:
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


def fusion(results: Results) -> str:
    budget = results.preset.evolution
    return (
        f"The method is that of “{FUSION_PAPER}”. An LSSVM with an RBF kernel is fitted to inputs "
        "standardised on the training rows. Its γ and σ² are chosen by differential evolution "
        f"({budget.population} × {budget.iterations}) on the mean RMSE of 3 × 5 folds of those "
        "rows. A random forest (200 trees) and LSBoost (100 trees, learning rate 1) fit its "
        "training residuals, and an LSBoost on their outputs gives the correction; these "
        "settings are our reading of MATLAB's defaults. Each baseline is tuned on five folds of "
        "the training rows. RPD is the SD of the measurements over the SD of the residuals. A "
        "seed changes both the split and the models."
    )


def ensembles(results: Results) -> str:
    budget = results.preset.swarm
    return (
        f"The method is that of “{BOND_PAPER}”. {percent(results.study.hybrid_train_fraction)} of "
        "the rows are for training. Grasshopper (GO) and northern goshawk (NG) optimisers, with "
        f"{budget.population} agents for {counted(budget.iterations, 'iteration')}, minimise the "
        "RMSE of three folds of those rows; the chosen model is refitted and scored once on the "
        "test rows. Random search, which the paper lacks, is given as many distinct fits as NG "
        "made. Untuned models have their library's defaults. Categories enter as codes. WI is "
        "Willmott's index of agreement, and RSR is the RMSE over the SD of the measurements."
    )


def validation(results: Results) -> str:
    budget, models = results.preset.validation_swarm, set(results.study.save)
    models |= set(results.preset.validation_models if results.has("validation") else ())
    schemes = series(
        f"{folds} folds{f' drawn {repeats} times' * (repeats > 1)} {on(protocol)}"
        for protocol, (folds, repeats) in results.folds.items()
    )
    swarms = (
        f" GO and NG have {budget.population} agents for "
        f"{counted(budget.iterations, 'iteration')} there."
    )
    blend = (
        " Blend is a weighted Gaussian process and CatBoost; its recipe was developed on the UCI "
        "concrete table and on boxcrete."
    )
    return (
        f"Every model is cross-validated on the same folds: {schemes}. Scores pool the held-out "
        "predictions. Scaling, imputing, tuning and interval calibration use only each fold's "
        "training rows, with inner folds grouped like the outer ones."
        + swarms
        * any(model.endswith(("_go", "_ng")) for model in models)
        + " Intervals are conformal, with a width that follows the prediction and a sample size "
        "that counts groups, not rows. A saved model is refitted on all rows and calibrated on "
        "its held-out errors." + blend * ("blend" in models)
    )


def explanation(results: Results) -> str:
    line = results.line("shap_settings")
    how = "exact" if line["method"] == "exact" else f"sampled ({line['method']})"
    capped = f" It is measured among the {MAX_PAIRED_INPUTS} inputs with the largest effect."
    return (
        f"SHAP values are interventional and {how}, computed with the shap library for the "
        "original inputs. Test rows, topped up to 20 with training rows where they are fewer, are "
        "explained against seeded training rows from across the range of predictions; "
        "the sizes are in the table above. Extra Trees and CatBoost are the fits of the "
        "tuned-ensembles split; other models are those of the residual-fusion split. An ICE "
        "curve varies one input of one training row over the tested range. Interaction is the "
        "RMS second difference when two inputs of a row take another row's values."
    ) + capped * (len(results.study.inputs) > MAX_PAIRED_INPUTS)


def papers(results: Results) -> str:
    claims = (
        "A claim holds, or fails, when the 95% interval of the paired difference in RMSE lies "
        "wholly below, or above, zero; otherwise it is inconclusive, and with one seed it is not "
        "tested. Over seeds the interval is Student's; in cross-validation it resamples whole "
        "mixes or sources."
    )
    numbers = (
        " A published number agrees when ours is within two of our standard deviations over "
        "seeds or folds, and differs beyond four. In between, or with only two repeats, it is "
        "inconclusive; without repeats it is not tested. Published numbers feed no computation."
    )
    return claims + numbers * results.has("published")
