"""Tables of accuracy and coverage under each protocol, and of the differences between models."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

from betonflow.config.study import External
from betonflow.data.dataset import Dataset
from betonflow.evaluation.applicability import MAX_MIXES, ApplicabilityDomain
from betonflow.evaluation.comparison import ClusterBootstrap, holm
from betonflow.evaluation.held_out import clusters, held_out, interval_scores
from betonflow.evaluation.metrics import RELATIVE, scores
from betonflow.predictor.model import load_model
from betonflow.predictor.score import score_on
from betonflow.reports.notes import merge_notes, table_with_notes
from betonflow.training.records import Fit

THIRDS = ["lowest", "middle", "highest"]


def _bootstraps(
    data: Dataset, rows: pd.DataFrame, seed: int
) -> Iterator[tuple[str, list[str], ClusterBootstrap]]:
    """Yield each protocol, its models, and a cluster bootstrap of their errors.

    All models share the same resamples, so that their differences are paired.
    """
    rows = rows.assign(error=rows["predicted"] - rows["measured"])
    for protocol, part in rows.groupby("protocol", sort=False):
        models = list(part["model"].unique())
        errors = part.pivot(index=["seed", "id"], columns="model", values="error")[models]
        groups = clusters(data, protocol, errors.index.get_level_values("id"))
        yield protocol, models, ClusterBootstrap.of(errors.to_numpy(), groups, seed)


def pooled_scores(data: Dataset, fits: Sequence[Fit], level: float, seed: int) -> pd.DataFrame:
    """Return each model's scores on the pooled held-out predictions of each protocol."""
    rows = held_out(data, fits, level)
    records = []
    parts = rows.groupby(["protocol", "model"])
    for protocol, models, bootstrap in _bootstraps(data, rows, seed):
        for position, model in enumerate(models):
            part = parts.get_group((protocol, model))
            model_fits = [fit for fit in fits if (fit.split.kind, fit.model) == (protocol, model)]
            records.append(
                {"protocol": protocol, "model": model}
                | scores(part["measured"], part["predicted"])
                | interval_scores(part)
                | dict(zip(("rmse_low", "rmse_high"), bootstrap.interval(position), strict=True))
                | scores(part["measured"], part["predicted"], RELATIVE)
                | {"note": merge_notes(sentence for fit in model_fits for sentence in fit.notes)}
            )
    return table_with_notes(records)


def paired_differences(data: Dataset, fits: Sequence[Fit], level: float, seed: int) -> pd.DataFrame:
    """Return the difference in RMSE, with a 95% interval, for every ordered pair of models."""
    records = [
        {"protocol": protocol, "model": models[j], "other": models[k]} | bootstrap.difference(j, k)
        for protocol, models, bootstrap in _bootstraps(data, held_out(data, fits, level), seed)
        for j, k in permutations(range(len(models)), 2)
    ]
    columns = ["protocol", "model", "other", "difference", "spread", "low", "high", "verdict"]
    table = pd.DataFrame(records, columns=[*columns, "p"])
    # Each pair is listed in both directions, but must count only once in Holm's correction.
    once = table[table["model"] < table["other"]]
    once = once.assign(p_holm=once.groupby("protocol")["p"].transform(lambda p: holm(p.to_numpy())))
    both = pd.concat([once, once.rename(columns={"model": "other", "other": "model"})])
    return table.merge(both[[*columns[:3], "p_holm"]], how="left")


def fold_scores(fits: Sequence[Fit]) -> pd.DataFrame:
    return pd.DataFrame(
        {"protocol": fit.split.kind, "model": fit.model, "seed": fit.split.seed}
        | {"fold": fit.split.index, "rows": len(test := fit.part("test"))}
        | scores(test["measured"], test["predicted"], ["r2", "rmse", "mae", *RELATIVE])
        for fit in fits
    )


def coverage_by_third(rows: pd.DataFrame) -> pd.DataFrame:
    """Return interval coverage and width for each third of the predictions, from low to high."""
    records = []
    for (protocol, model), part in rows.groupby(["protocol", "model"], sort=False):
        order = np.array_split(np.argsort(part["predicted"].to_numpy(), kind="stable"), 3)
        for third, positions in zip(THIRDS, order, strict=True):
            third_rows = part.iloc[positions]
            records.append(
                {"protocol": protocol, "model": model, "third": third}
                | {
                    "predicted_from": third_rows["predicted"].min(),
                    "predicted_to": third_rows["predicted"].max(),
                }
                | interval_scores(third_rows)
            )
    return pd.DataFrame(records)


FLAGS = ["not flagged", "outside a range", "far from every mix"]


def applicability(data: Dataset, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the errors of held-out rows, grouped by the applicability warning they would get.

    Each row is checked against the training rows of its own fold.
    """
    stricter = rows["protocol"] != "random_rows"
    rows = (rows[stricter] if stricter.any() else rows).assign(flag="")
    for _, fold in rows.groupby(["protocol", "seed", "fold"]):
        is_test = np.isin(data.ids, fold["id"])
        domain = ApplicabilityDomain.learn(data.take(~is_test))
        X = data.X[is_test]
        outside, far = domain.outside(X).any(axis=1), domain.far(domain.nearest(X)[0])
        flags = pd.Series(np.select([outside, far], FLAGS[1:], FLAGS[0]), data.ids[is_test])
        rows.loc[fold.index, "flag"] = fold["id"].map(flags)
    sample_note = ""
    if len(np.unique(data.groups)) > MAX_MIXES:
        sample_note = f"Distances are to a seeded sample of up to {MAX_MIXES:,} tested mixes."
    records = []
    for (protocol, model), part in rows.groupby(["protocol", "model"], sort=False):
        for flag in FLAGS:
            flag_rows = part[part["flag"] == flag]
            errors = (
                scores(flag_rows["measured"], flag_rows["predicted"], ["rmse", "mae"])
                if len(flag_rows)
                else {}
            )
            records.append(
                {"protocol": protocol, "model": model, "flag": flag}
                | {
                    "rows": round(len(flag_rows) / part["seed"].nunique()),
                    "share": len(flag_rows) / len(part),
                }
                | {"rmse": np.nan, "mae": np.nan, **errors}
                | {"coverage": interval_scores(flag_rows)["coverage"], "note": sample_note}
            )
    return table_with_notes(records)


def external(models: Sequence[Path], file: Path, layout: External) -> pd.DataFrame:
    """Score each saved model on an external file of tests. Its first row carries the remarks."""
    tables = []
    for model in map(load_model, models):
        result = score_on(model, file, layout)
        scored = result.scores.drop(columns="data", errors="ignore")
        scored.insert(0, "model", model.card.name)
        tables.append(scored.assign(remarks=pd.Series([" ".join(result.remarks)])))
    return pd.concat(tables)
