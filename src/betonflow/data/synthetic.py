"""Synthetic rows with planted effects, from the formula in a study file."""

import numpy as np
import pandas as pd

from betonflow.config.study import Generator


def generate(formula: Generator, target: str) -> pd.DataFrame:
    """Generate rows with target = scale × each input's factor × exp(normal noise).

    The inputs are drawn independently of each other.
    """
    rng = np.random.default_rng(formula.seed)
    columns: dict[str, np.ndarray] = {}
    strength = np.full(formula.rows, formula.scale)
    for factor in formula.factors:
        values, factors = np.array(sorted(factor.points.items())).T
        if factor.between:
            columns[factor.column] = rng.uniform(values[0], values[-1], formula.rows).round(3)
        else:
            columns[factor.column] = rng.choice(values, formula.rows)
        strength *= np.interp(columns[factor.column], values, factors)
    strength *= np.exp(rng.normal(0, formula.noise, formula.rows))
    return pd.DataFrame({**columns, target: strength.round(4)})
