"""Do the applicability check's warnings mark the rows that are predicted badly?"""

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.evaluation.applicability import MAX_MIXES, Domain
from betonflow.evaluation.metrics import scores
from betonflow.evaluation.validation import interval_scores
from betonflow.tables.notes import noted

FLAGS = ["not flagged", "outside a range", "far from every mix"]


def applicability(data: Dataset, rows: pd.DataFrame) -> pd.DataFrame:
    """Held-out `rows` by the flag that they get from their own fold's training rows."""
    rows = rows[rows["protocol"] != "random_rows"].assign(flag="")
    for _, fold in rows.groupby(["protocol", "seed", "fold"]):
        tested = np.isin(data.rows, fold["row"])
        domain, X = Domain.learn(data.take(~tested)), data.X[tested]
        outside, far = domain.outside(X).any(axis=1), domain.far(domain.nearest(X)[0])
        flags = pd.Series(np.select([outside, far], FLAGS[1:], FLAGS[0]), data.rows[tested])
        rows.loc[fold.index, "flag"] = fold["row"].map(flags)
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
    return noted(lines)
