"""Accuracy and coverage under each protocol, and how surely the models differ."""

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
from betonflow.reports.notes import note, table_with_notes
from betonflow.training.records import Fit

THIRDS = ["lowest", "middle", "highest"]


def _resampled(
    data: Dataset, rows: pd.DataFrame, seed: int
) -> Iterator[tuple[str, list[str], ClusterBootstrap]]:
    """Each protocol, its models, and their errors in the same resamples of groups."""
    rows = rows.assign(error=rows["predicted"] - rows["measured"])
    for protocol, part in rows.groupby("protocol", sort=False):
        models = list(part["model"].unique())
        errors = part.pivot(index=["seed", "id"], columns="model", values="error")[models]
        groups = clusters(data, protocol, errors.index.get_level_values("id"))
        yield protocol, models, ClusterBootstrap.of(errors.to_numpy(), groups, seed)


def pooled_scores(data: Dataset, fits: Sequence[Fit], level: float, seed: int) -> pd.DataFrame:
    rows, lines = held_out(data, fits, level), []
    parts = rows.groupby(["protocol", "model"])
    for protocol, models, resampled in _resampled(data, rows, seed):
        for position, model in enumerate(models):
            part = parts.get_group((protocol, model))
            own = [fit for fit in fits if (fit.split.kind, fit.model) == (protocol, model)]
            lines.append(
                {"protocol": protocol, "model": model}
                | scores(part["measured"], part["predicted"])
                | interval_scores(part)
                | dict(zip(("rmse_low", "rmse_high"), resampled.interval(position), strict=True))
                | scores(part["measured"], part["predicted"], RELATIVE)
                | {"note": note(sentence for fit in own for sentence in fit.notes)}
            )
    return table_with_notes(lines)


def paired_differences(data: Dataset, fits: Sequence[Fit], level: float, seed: int) -> pd.DataFrame:
    lines = [
        {"protocol": protocol, "model": models[j], "other": models[k]} | resampled.difference(j, k)
        for protocol, models, resampled in _resampled(data, held_out(data, fits, level), seed)
        for j, k in permutations(range(len(models)), 2)
    ]
    columns = ["protocol", "model", "other", "difference", "spread", "low", "high", "verdict"]
    table = pd.DataFrame(lines, columns=[*columns, "p"])
    # Each pair stands twice.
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
    lines = []
    for (protocol, model), part in rows.groupby(["protocol", "model"], sort=False):
        order = np.array_split(np.argsort(part["predicted"].to_numpy(), kind="stable"), 3)
        for third, positions in zip(THIRDS, order, strict=True):
            own = part.iloc[positions]
            lines.append(
                {"protocol": protocol, "model": model, "third": third}
                | {"predicted_from": own["predicted"].min(), "predicted_to": own["predicted"].max()}
                | interval_scores(own)
            )
    return pd.DataFrame(lines)


FLAGS = ["not flagged", "outside a range", "far from every mix"]


def applicability(data: Dataset, rows: pd.DataFrame) -> pd.DataFrame:
    """Held-out `rows` by the flag that they get from their own fold's training rows."""
    rows = rows[rows["protocol"] != "random_rows"].assign(flag="")
    for _, fold in rows.groupby(["protocol", "seed", "fold"]):
        tested = np.isin(data.ids, fold["id"])
        domain, X = ApplicabilityDomain.learn(data.take(~tested)), data.X[tested]
        outside, far = domain.outside(X).any(axis=1), domain.far(domain.nearest(X)[0])
        flags = pd.Series(np.select([outside, far], FLAGS[1:], FLAGS[0]), data.ids[tested])
        rows.loc[fold.index, "flag"] = fold["id"].map(flags)
    sampled = len(np.unique(data.groups)) > MAX_MIXES
    note = f"Distances are to a seeded sample of up to {MAX_MIXES:,} tested mixes." * sampled
    lines = []
    for (protocol, model), part in rows.groupby(["protocol", "model"], sort=False):
        for flag in FLAGS:
            own = part[part["flag"] == flag]
            errors = scores(own["measured"], own["predicted"], ["rmse", "mae"]) if len(own) else {}
            lines.append(
                {"protocol": protocol, "model": model, "flag": flag}
                | {"rows": round(len(own) / part["seed"].nunique()), "share": len(own) / len(part)}
                | {"rmse": np.nan, "mae": np.nan, **errors}
                | {"coverage": interval_scores(own)["coverage"], "note": note}
            )
    return table_with_notes(lines)


def external(models: Sequence[Path], file: Path, layout: External) -> pd.DataFrame:
    """Each saved model on further tests. Its first line has the verdict."""
    tables = []
    for model in map(load_model, models):
        found = score_on(model, file, layout)
        scored = found.scores.drop(columns="data", errors="ignore")
        scored.insert(0, "model", model.card.name)
        tables.append(scored.assign(remarks=pd.Series([" ".join(found.remarks)])))
    return pd.concat(tables)
