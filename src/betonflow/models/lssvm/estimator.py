"""The least-squares support vector machine."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve, eigh

from betonflow.data.folds import sample_rows
from betonflow.models.base import RandomState, Regressor, as_seed
from betonflow.models.encoding import Encoding
from betonflow.models.kernel import (
    MAX_EXACT_ROWS,
    KernelMachine,
    rbf,
    squared_distances,
    system_matrix,
)


class LSSVMRegressor(Regressor):
    """Least-squares support vector regression with an RBF kernel and an unpenalised bias.

    Eqs. 3 to 7 of the compressive-strength paper. Inputs are imputed and standardised inside
    `fit`. Standardising the target as well (Eq. 2) would give the same predictions.

    Parameters
    ----------
    gamma : the weight of the training error against smoothness.
    sigma2 : σ² in the kernel exp(−d²/2σ²), for standardised inputs.
    categorical : positions of the columns that hold category codes.
    max_exact_rows : above this many rows, a low-rank (Nyström) approximation is used.
    rank, random_state : the number of support rows in that approximation, and the seed that
        draws them.

    Attributes
    ----------
    machine_ : the fitted `KernelMachine`.
    notes_ : a note for the report, if the approximation was used.

    Examples
    --------
    >>> model = LSSVMRegressor(gamma=1e6).fit([[0], [1], [2]], [0, 1, 4])
    >>> model.predict([[2]]).round(2)
    array([4.])
    """

    def __init__(
        self,
        gamma: float = 100.0,
        sigma2: float = 8.0,
        *,
        categorical: Sequence[int] = (),
        max_exact_rows: int = MAX_EXACT_ROWS,
        rank: int = 1500,
        random_state: RandomState = 0,
    ) -> None:
        self.gamma = gamma
        self.sigma2 = sigma2
        self.categorical = categorical
        self.max_exact_rows = max_exact_rows
        self.rank = rank
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to `X`, shape (n_samples, n_features), and `y`, shape (n_samples,)."""
        if not (self.gamma > 0 and self.sigma2 > 0):
            raise ValueError("gamma and sigma2 must be positive.")
        X, y = self._training_data(X, y)
        encoding = Encoding.learn(X, self.categorical)
        support = Z = encoding.transform(X)
        self.notes_ = []
        if len(y) <= self.max_exact_rows:
            alpha, bias = solve_exact(Z, y, self.gamma, self.sigma2)
        else:
            support = Z[sample_rows(len(Z), self.rank, as_seed(self.random_state))]
            alpha, bias = solve_low_rank(Z, y, support, self.gamma, self.sigma2)
            self.notes_ = [
                f"The LSSVM is a low-rank approximation, of rank {len(support):,}, "
                f"because there are over {self.max_exact_rows:,} training rows."
            ]
        self.machine_ = KernelMachine(encoding, support, alpha, bias, float(self.sigma2))
        return self

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.machine_.predict(X)


def solve_exact(
    Z: np.ndarray, y: np.ndarray, gamma: float, sigma2: float
) -> tuple[np.ndarray, float]:
    """Solve the bordered system [0 1ᵀ; 1 H][b; α] = [0; y] by eliminating b. Return α and b."""
    squares = squared_distances(Z, Z)
    H = system_matrix(squares, gamma, sigma2, out=squares)
    factor = cho_factor(H, lower=True, overwrite_a=True, check_finite=False)
    u, v = cho_solve(factor, np.column_stack([np.ones(len(y)), y]), check_finite=False).T
    bias = float(v.sum() / u.sum())
    return v - bias * u, bias


def solve_low_rank(
    Z: np.ndarray, y: np.ndarray, support: np.ndarray, gamma: float, sigma2: float
) -> tuple[np.ndarray, float]:
    """Return α and b of the Nyström approximation on the rows `support`.

    This solves the paper's Eq. 4 on all rows, with the Nyström features in place of φ.
    """
    eigenvalues, vectors = eigh(rbf(squared_distances(support, support), sigma2))
    kept = eigenvalues > 1e-10 * eigenvalues[-1]
    whiten = vectors[:, kept] / np.sqrt(eigenvalues[kept])
    rank = whiten.shape[1]
    # Accumulate the normal equations of a ridge regression whose last term is the unpenalised bias.
    normal_matrix = np.diag([1 / gamma] * rank + [0.0])
    right_side = np.zeros(rank + 1)
    for block in np.array_split(np.arange(len(Z)), len(Z) // 2500 + 1):
        features = rbf(squared_distances(Z[block], support), sigma2) @ whiten
        design = np.column_stack([features, np.ones(len(features))])
        normal_matrix += design.T @ design
        right_side += design.T @ y[block]
    weights = cho_solve(cho_factor(normal_matrix), right_side)
    return whiten @ weights[:-1], float(weights[-1])
