"""Specimens that disagree with the others of their batch."""

import numpy as np
import pandas as pd

from betonflow.models.hierarchy.variance_components import robust_variance
from betonflow.monitoring.forecasts import Forecasts
from betonflow.monitoring.records import Records
from betonflow.monitoring.rules import Rules

# A test disagrees with its batch's other ages beyond this many SDs.
_FLAGGED_SDS = 3.5


def doubtful_specimens(records: Records, found: Forecasts | None, rules: Rules) -> pd.DataFrame:
    """List the doubtful tests of the code's period, the latest first."""
    data = records.data
    specimens = pd.DataFrame(data.y if data.specimens is None else data.specimens)
    spread = (specimens.max(axis=1) - specimens.min(axis=1)) / specimens.mean(axis=1)
    is_wide = spread.round(9) > rules.allowed_range(specimens.count(axis=1).to_numpy())
    reasons = spread[is_wide].map("Its specimens differ by {:.0%} of their mean.".format)
    if found is not None:
        gaps = _gaps_to_other_ages(found.residuals)
        # Of two ages that disagree, one whose own specimens agree is the more believable.
        is_alone = specimens.count(axis=1)[gaps.index] == 1
        in_doubt = np.isin(records.batch_of_test[gaps.index], records.batch_of_test[is_wide])
        texts = [
            f"It is {abs(gap):.0%} {'below' if gap < 0 else 'above'} what its other ages suggest."
            for gap in np.expm1(gaps)
        ]
        reasons = pd.concat([reasons, pd.Series(texts, gaps.index)[is_alone & ~in_doubt]])
    tests = reasons.index[records.known_on[reasons.index] > records.today - rules.period.days]
    table = records.batches.loc[records.batch_of_test[tests], ["batch", "mix", "cast"]].assign(
        age=records.days[tests],
        specimens=[" / ".join(f"{y:g}" for y in specimens.loc[k].dropna()) for k in tests],
        reason=reasons[tests].to_numpy(object),
    )
    return table.sort_values("cast", ascending=False, kind="stable").reset_index(drop=True)


def _gaps_to_other_ages(tests: pd.DataFrame) -> pd.Series:
    """Return the residuals less those of the batch's other tests, where that gap is very large."""
    by_batch = tests.groupby("batch")["residual"]
    others = (by_batch.transform("sum") - tests["residual"]) / (by_batch.transform("size") - 1)
    gaps = (tests["residual"] - others)[by_batch.transform("size") > 1]
    return gaps[gaps.abs() > _FLAGGED_SDS * robust_variance(gaps.to_numpy()) ** 0.5]
