"""The RBF kernel, and a fitted LSSVM as plain arrays."""

from dataclasses import dataclass

import numpy as np

from betonflow.models.encoding import Encoding

MAX_EXACT_ROWS = 6000
_CELLS_AT_ONCE = 250_000


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    squares = A @ (-2 * B.T)
    squares += np.einsum("ij,ij->i", A, A)[:, None]
    squares += np.einsum("ij,ij->i", B, B)
    return np.maximum(squares, 0, out=squares)


def rbf(squares: np.ndarray, sigma2: float, out: np.ndarray | None = None) -> np.ndarray:
    """exp(−d²/2σ²), Eq. 7, from squared distances."""
    exponent = np.multiply(squares, -0.5 / sigma2, out=out)
    # Smaller values change nothing, and subnormal ones slow the factorisation several times.
    return np.exp(np.maximum(exponent, -50, out=exponent), out=exponent)


def system_matrix(
    squares: np.ndarray, gamma: float, sigma2: float, out: np.ndarray | None = None
) -> np.ndarray:
    """H = K + I/γ, in the column order that lets LAPACK factor it in place."""
    H = rbf(squares, sigma2, out)
    np.fill_diagonal(H, 1 + 1 / gamma)
    return H.T


def row_blocks(rows: int, columns: int) -> list[slice]:
    """Slices of rows small enough that a block of `columns` values stays in the cache."""
    step = max(64, _CELLS_AT_ONCE // max(columns, 1))
    return [slice(start, start + step) for start in range(0, rows, step)]


@dataclass(frozen=True)
class KernelMachine:
    """f(x) = Σ αᵢ K(x, xᵢ) + b, with α and b in the target's unit."""

    encoding: Encoding
    support: np.ndarray
    alpha: np.ndarray
    bias: float
    sigma2: float

    def predict(self, X: np.ndarray) -> np.ndarray:
        predicted = np.empty(len(X))
        for block in row_blocks(len(X), len(self.support)):
            squares = squared_distances(self.encoding.transform(X[block]), self.support)
            predicted[block] = rbf(squares, self.sigma2, out=squares) @ self.alpha + self.bias
        return predicted
