"""The LSSVM's cross-validated error without refitting."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, get_blas_funcs, get_lapack_funcs

from betonflow.data.folds import fold_pairs
from betonflow.models.kernel import squared_distances, system_matrix

REPEATS, FOLDS = 3, 5


def draw_folds(rows: int, groups: np.ndarray | None, seed: int) -> list[np.ndarray]:
    """The held-out positions of 3 × 5 folds, which stay fixed for a whole search."""
    rng = np.random.default_rng(seed)
    return [held for _ in range(REPEATS) for _, held in fold_pairs(rows, groups, FOLDS, rng)]


class Fitness:
    """Eq. 11, the mean RMSE over folds, as a function of (log₂ γ, log₂ σ²).

    With u = H⁻¹1 and C = H⁻¹ − uuᵀ/Σu, the coefficients are α = Cy, and the residuals r of a
    model that never saw fold F solve C[F, F] r = α[F]. So one inverse gives every fold, exactly.
    """

    def __init__(self, Z: np.ndarray, y: np.ndarray, folds: list[np.ndarray]) -> None:
        self._squares = squared_distances(Z, Z)
        self._single = self._squares.astype(np.float32)
        self._sides = np.column_stack([np.ones(len(y)), y - y.mean()])
        self._folds = [np.sort(fold) for fold in folds]
        self._cells = [(fold[:, None] * len(y) + fold).ravel() for fold in self._folds]
        self._scratch = np.empty(self._squares.nbytes, np.uint8)
        self.calls = 0

    def __call__(self, theta: np.ndarray) -> float:
        return self._at(theta, self._squares)

    def rough(self, theta: np.ndarray) -> float:
        """In single precision, where the system is conditioned well enough for that."""
        try:
            return self._at(theta, self._single)
        except np.linalg.LinAlgError:
            return self(theta)

    def _at(self, theta: np.ndarray, squares: np.ndarray) -> float:
        self.calls += 1
        gamma, sigma2 = (2.0**theta).tolist()
        scratch = self._scratch[: squares.nbytes].view(squares.dtype).reshape(squares.shape)
        H = system_matrix(squares, gamma, sigma2, out=scratch)
        factor = cho_factor(H, lower=True, overwrite_a=True, check_finite=False)
        u, v = cho_solve(factor, self._sides.astype(H.dtype), check_finite=False).T
        alpha = v - u * v.sum() / u.sum()
        potri, posv = get_lapack_funcs(("potri", "posv"), (H,))
        syr = get_blas_funcs("syr", (H,))
        # Only the lower triangle is filled in, and sorted folds read only that.
        inverse = potri(factor[0], lower=True, overwrite_c=True)[0]
        C, errors = syr(-1 / u.sum(), u, lower=True, a=inverse, overwrite_a=True).T, []
        for fold, cells in zip(self._folds, self._cells, strict=True):
            block = C.take(cells).reshape(len(fold), -1).T
            _, residuals, failed = posv(block, alpha[fold], lower=True, overwrite_a=True)
            if failed:
                raise np.linalg.LinAlgError("A fold's system is not positive definite.")
            errors.append(np.sqrt(np.mean(residuals**2)))
        return float(np.mean(errors))
