"""A model fitted on fewer mixes than a fold has, to see what more would bring."""

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.splits import Split
from betonflow.models.spec import ModelSpec
from betonflow.training.fitting import fit_model
from betonflow.training.records import TuningRun

SHARES = (1 / 8, 1 / 4, 1 / 2)
_FEWEST_MIXES = 4


def fit_on_subsets(
    data: Dataset,
    folds: pd.DataFrame,
    split: Split,
    spec: ModelSpec,
    tuning: TuningRun | None = None,
) -> pd.DataFrame:
    """The fold's test rows, as predicted from each share of its training mixes."""
    train, test = split.train_test(data, folds["fold"])
    mixes = np.random.default_rng(split.model_seed).permutation(np.unique(train.groups))
    parts = [pd.DataFrame(columns=["share", "mixes", "measured", "predicted"], dtype=float)]
    for share in SHARES:
        if (count := round(share * len(mixes))) >= _FEWEST_MIXES:
            fit = fit_model(
                spec, split, train.take(np.isin(train.groups, mixes[:count])), test, tuning
            )[0]
            parts.append(fit.part("test").assign(share=share, mixes=count)[parts[0].columns])
    return pd.concat(parts)
