"""The RBF kernel, and a fitted LSSVM as plain arrays."""

from dataclasses import dataclass

import numpy as np

from betonflow.models.encoding import Encoding

MAX_EXACT_ROWS = 6000
_CELLS_AT_ONCE = 250_000


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Return the squared Euclidean distance from each row of `A` to each row of `B`."""
    squares = A @ (-2 * B.T)
    squares += np.einsum("ij,ij->i", A, A)[:, None]
    squares += np.einsum("ij,ij->i", B, B)
    return np.maximum(squares, 0, out=squares)


def rbf(squares: np.ndarray, sigma2: float, out: np.ndarray | None = None) -> np.ndarray:
    """Return the kernel exp(−d²/2σ²) from squared distances (compressive-strength paper, Eq. 7)."""
    exponent = np.multiply(squares, -0.5 / sigma2, out=out)
    # Values below exp(−50) are negligible, and subnormal floats would slow the factorisation.
    return np.exp(np.maximum(exponent, -50, out=exponent), out=exponent)


def system_matrix(
    squares: np.ndarray, gamma: float, sigma2: float, out: np.ndarray | None = None
) -> np.ndarray:
    """Return H = K + I/γ, in column-major order so that LAPACK can factorise it in place."""
    H = rbf(squares, sigma2, out)
    np.fill_diagonal(H, 1 + 1 / gamma)
    return H.T


def row_blocks(rows: int, columns: int) -> list[slice]:
    """Split `rows` rows into slices, so that a block `columns` wide fits in the CPU cache."""
    step = max(64, _CELLS_AT_ONCE // max(columns, 1))
    return [slice(start, start + step) for start in range(0, rows, step)]


@dataclass(frozen=True)
class KernelMachine:
    """A fitted LSSVM: f(x) = Σ αᵢ K(x, xᵢ) + b.

    The xᵢ are the rows of `support`, already encoded. α and b are in the target's unit.
    """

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
