"""The blend given one early result, or three mixes of a held-out source, against the usual ways."""

import numpy as np
from bench import fit, open_study, study_options
from threadpoolctl import threadpool_limits

from betonflow.analyses.validation.updating import early_trials, laboratory_trials, summarise
from betonflow.data.dataset import Dataset
from betonflow.data.splits import Split
from betonflow.evaluation.held_out import inner_calibration
from betonflow.forecast.calibration import Calibration
from betonflow.pipeline.plan import Plan
from betonflow.training.fitting import fit_and_predict


def known_calibration(plan: Plan, train: Dataset) -> Calibration:
    """For new mixes of a known source, as a saved model has it, from the training rows alone."""
    recipe, split = plan.model_spec("blend"), Split("new_groups", plan.seed)
    fitted = fit_and_predict(recipe, split, train, train.take(np.arange(1)), cross_validate=True)[0]
    calibration = inner_calibration(train, fitted, plan.level)
    assert calibration
    return calibration


def main() -> None:
    options = study_options(__doc__, [2025]).parse_args()
    plan, data = open_study(options.directory, options.study)
    protocol, parts = plan.strictest_folds[0].kind, []
    for seed in options.seeds:
        for fold in range(plan.fold_count(protocol)):
            fitted, blend = fit(plan, data, "blend", Split(protocol, seed, index=fold))
            held_out = np.isin(data.ids, fitted.part("test")["id"])
            calibration = inner_calibration(data, fitted, plan.level)
            parts += early_trials(data, held_out, blend, calibration)
            if protocol == "new_sources":
                known = known_calibration(plan, data.take(~held_out))
                own = (calibration or known).after(3, known)
                parts += laboratory_trials(data, held_out, blend.hierarchy_, seed, own, [3])
    table = summarise(parts)
    updated = table[table["method"] == "Updated"].set_index("given")["rmse"]
    table["updated / this"] = table["given"].map(updated) / table["rmse"]
    print(table.round(3).to_string(index=False))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
