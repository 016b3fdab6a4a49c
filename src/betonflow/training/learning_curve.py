"""The learning curve: refitting a model on fewer mixes, to see how much more data would help."""

import numpy as np
import pandas as pd

from betonflow.data.dataset import Dataset
from betonflow.data.splits import Split
from betonflow.models.spec import ModelSpec
from betonflow.training.fitting import fit_and_predict
from betonflow.training.records import TuningRun

SHARES = (1 / 8, 1 / 4, 1 / 2)
_MIN_MIXES = 4


def fit_on_subsets(
    data: Dataset,
    folds: pd.DataFrame,
    split: Split,
    spec: ModelSpec,
    tuning: TuningRun | None = None,
) -> pd.DataFrame:
    """Predict the fold's test rows from nested random subsets of its training mixes.

    There is one subset for each of `SHARES`, except where it would have too few mixes.
    """
    train, test = split.train_test(data, folds["fold"])
    mixes = np.random.default_rng(split.model_seed).permutation(np.unique(train.groups))
    parts = [pd.DataFrame(columns=["share", "mixes", "measured", "predicted"], dtype=float)]
    for share in SHARES:
        if (count := round(share * len(mixes))) >= _MIN_MIXES:
            subset = train.take(np.isin(train.groups, mixes[:count]))
            fit, _ = fit_and_predict(spec, split, subset, test, tuning)
            parts.append(fit.part("test").assign(share=share, mixes=count)[parts[0].columns])
    return pd.concat(parts)
