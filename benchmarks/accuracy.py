"""The blend against other models: pooled 5-fold RMSE averaged over fold seeds, and coverage."""

import pandas as pd
from bench import fit, open_study, study_options
from threadpoolctl import threadpool_limits

from betonflow.data.splits import Split
from betonflow.evaluation.held_out import held_out, interval_scores
from betonflow.evaluation.metrics import scores


def main() -> None:
    parser = study_options(__doc__, [2025, 2026, 2027])
    parser.add_argument("--against", nargs="*", default=["catboost", "fusion"])
    parser.add_argument("--protocols", nargs="+", default=["random_rows", "new_groups"])
    options = parser.parse_args()
    plan, data = open_study(options.directory, options.study)
    for protocol in options.protocols:
        folds = range(plan.fold_count(protocol))
        splits = [Split(protocol, seed, index=fold) for seed in options.seeds for fold in folds]
        fits = [
            fit(plan, data, m, split)[0] for m in ("blend", *options.against) for split in splits
        ]
        rows = held_out(data, fits, plan.study.interval)
        rmse = pd.Series(
            {
                key: scores(part["measured"], part["predicted"])["rmse"]
                for key, part in rows.groupby(["model", "seed"])
            }
        ).unstack()
        rmse["mean"] = rmse.mean(axis=1)
        rmse["blend / this"] = rmse["mean"]["blend"] / rmse["mean"]
        blend = rows[rows["model"] == "blend"]
        print(f"\n{protocol}: RMSE by fold seed\n{rmse.round(4).to_string()}")
        print("blend: coverage {coverage:.3f}, width {width:.2f}".format(**interval_scores(blend)))
        unsure = blend[blend["spread"] >= blend["spread"].quantile(0.8)]
        print(
            f"least certain fifth: coverage {interval_scores(unsure)['coverage']:.3f}", flush=True
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
