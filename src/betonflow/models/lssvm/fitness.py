"""The LSSVM's cross-validated error, computed in closed form without refitting each fold."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.blas import dsyr
from scipy.linalg.lapack import dposv, dpotri

from betonflow.data.folds import fold_pairs
from betonflow.models.kernel import squared_distances, system_matrix

REPEATS, FOLDS = 3, 5


def draw_folds(rows: int, groups: np.ndarray | None, seed: int) -> list[np.ndarray]:
    """Return the held-out positions of 3 × 5 folds, which stay fixed for a whole search."""
    rng = np.random.default_rng(seed)
    return [held for _ in range(REPEATS) for _, held in fold_pairs(rows, groups, FOLDS, rng)]


class Fitness:
    """The mean RMSE over the folds (the paper's Eq. 11), as a function of (log₂ γ, log₂ σ²).

    With u = H⁻¹1 and C = H⁻¹ − uuᵀ/Σu, the coefficients are α = Cy. The residuals r on fold F of a
    model fitted without F solve C[F, F] r = α[F], so one inverse gives every fold exactly. `calls`
    counts the evaluations.
    """

    def __init__(self, Z: np.ndarray, y: np.ndarray, folds: list[np.ndarray]) -> None:
        self._squares = squared_distances(Z, Z)
        self._right_sides = np.column_stack([np.ones(len(y)), y - y.mean()])
        self._folds = [np.sort(fold) for fold in folds]
        self._block_indices = [(fold[:, None] * len(y) + fold).ravel() for fold in self._folds]
        self._scratch = np.empty_like(self._squares)
        self.calls = 0

    def __call__(self, theta: np.ndarray) -> float:
        self.calls += 1
        gamma, sigma2 = (2.0**theta).tolist()
        H = system_matrix(self._squares, gamma, sigma2, out=self._scratch)
        factor = cho_factor(H, lower=True, overwrite_a=True, check_finite=False)
        u, v = cho_solve(factor, self._right_sides, check_finite=False).T
        alpha = v - u * v.sum() / u.sum()
        # LAPACK fills in only one triangle. The folds are sorted, so their blocks need no more.
        inverse = dpotri(factor[0], lower=True, overwrite_c=True)[0]
        C = dsyr(-1 / u.sum(), u, lower=True, a=inverse, overwrite_a=True).T
        errors = []
        for fold, indices in zip(self._folds, self._block_indices, strict=True):
            block = C.take(indices).reshape(len(fold), -1).T
            _, residuals, failed = dposv(block, alpha[fold], lower=True, overwrite_a=True)
            if failed:
                raise np.linalg.LinAlgError("A fold's system is not positive definite.")
            errors.append(np.sqrt(np.mean(residuals**2)))
        return float(np.mean(errors))
