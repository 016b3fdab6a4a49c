"""Accuracy on mixes and sources that a model never saw."""

from collections.abc import Iterator

from betonflow.pipeline.plan import DATA, Plan, fits
from betonflow.pipeline.products import Needs, Product, figure, table, values


def saved(plan: Plan) -> Iterator[Product]:
    yield table(
        "headline",
        "The saved models: their error under the strictest protocol, and their intervals.",
        "tables.validation:headline",
        {"data": DATA, "fits": fits(plan.study.save, plan.folds())},
        level=plan.study.interval,
    )


def validation(plan: Plan) -> Iterator[Product]:
    study, level = plan.study, plan.study.interval
    models = list(dict.fromkeys([*plan.preset.validation_models, *study.save]))
    every: Needs = {"data": DATA, "fits": fits(models, plan.folds())}
    yield table(
        "validation",
        "Scores of the pooled held-out predictions under each protocol. The RMSE's 95% interval "
        f"resamples whole mixes or sources. Coverage and width are of {100 * level:g}% prediction "
        "intervals, calibrated inside each training fold.",
        "tables.validation:pooled_scores",
        every,
        level=level,
        seed=study.seed,
    )
    yield figure(
        "protocols",
        "RMSE under each protocol, with 95% intervals from resampling whole mixes or sources.",
        "validation:protocols",
        {"table": "tables/validation.csv"},
    )
    yield table(
        "validation_pairs",
        "RMSE of one model minus another's on the same folds, with a 95% interval from "
        "resampling whole mixes or sources.",
        "tables.validation:paired_differences",
        every,
        level=level,
        seed=study.seed,
    )
    yield table(
        "validation_folds",
        "Scores on each validation fold.",
        "tables.validation:fold_scores",
        {"fits": every["fits"]},
    )
    yield values(
        "held_out",
        "evaluation.validation:held_out",
        {"data": DATA, "fits": fits(study.save, plan.folds())},
        level=level,
    )
    yield table(
        "coverage",
        f"Coverage and mean width of the {100 * level:g}% intervals, by third of the predictions.",
        "tables.validation:coverage_by_third",
        {"rows": "values/held_out.csv"},
    )
    yield figure(
        "intervals",
        f"Held-out measurements against predictions, and whether the {100 * level:g}% interval "
        "held them.",
        "validation:intervals",
        {"rows": "values/held_out.csv"},
    )
    yield table(
        "applicability",
        "Errors of held-out rows by the warning that they would have had.",
        "tables.applicability:applicability",
        {"data": DATA, "rows": "values/held_out.csv"},
    )
    once = [split for split in plan.folds("new_groups") if split.seed == study.seed]

    def aged(names: list[str]) -> Needs:
        return {"data": DATA, "fits": fits(names, once), "curves": fits(names, once, "curves.csv")}

    yield table(
        "plausibility",
        "Mixes (a seeded sample, if there are thousands) predicted over the tested ages by the "
        "fold that held them out: the share that lose more than an eighth of the target's SD as "
        "they age, and the lowest prediction.",
        "tables.plausibility:plausibility",
        aged(models),
    )
    if study.age:
        contrasts = [name for name in ("fusion", "catboost") if name in models]
        shown = aged(list(dict.fromkeys([study.save[0], *contrasts])))
        yield values("age_curves", "tables.plausibility:example_curves", shown, level=level)
        yield figure(
            "age_curves",
            "Predictions against age for the mixes tested most, each from models that never "
            f"saw it. A band is the {100 * level:g}% interval.",
            "validation:age_curves",
            {"curves": "values/age_curves.csv"},
        )
