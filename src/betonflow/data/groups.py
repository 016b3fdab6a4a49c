"""Which rows are the same mix, and which sources must stay together."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

_PAIRS_AT_ONCE = 2_000_000


def group_equal_rows(values: np.ndarray, tolerances: np.ndarray) -> np.ndarray:
    """Number the chains of rows that differ by at most its tolerance in every column.

    A blank equals a blank. With no columns at all, every row is its own group.
    """
    if values.shape[1] == 0:
        return np.arange(len(values))
    loose = tolerances > 0
    exact = label_rows(np.isnan(v) if loose[j] else v for j, v in enumerate(values.T))
    if not loose.any() or exact.max() + 1 == len(exact):
        return exact
    # In units of the tolerance, neighbours are within 1; rows that differ elsewhere are 2 apart.
    scaled = np.column_stack([np.nan_to_num(values[:, loose]) / tolerances[loose], 2.0 * exact])
    points, point_of_row = np.unique(scaled, axis=0, return_inverse=True)
    return label_rows([_chain(points, reach=1 + 1e-9)[point_of_row]])


def group_named_rows(names: np.ndarray, sources: np.ndarray, recipes: np.ndarray) -> np.ndarray:
    """Number the mixes that a column names; all three arguments are integer labels.

    Many papers have an "M1", so a name means one mix across sources only with equal `recipes`.
    """
    within_source = label_rows([names, sources])
    return connected_labels(within_source, label_rows([names, recipes]))


def connected_labels(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number the sets of rows that are connected through either of two labellings.

    Sources that share a mix are linked in this way, so that no fold of sources divides a mix.
    """
    first, second = label_rows([first]), label_rows([second])
    offset = first.max() + 1
    return label_rows([_components(first, second + offset, offset + second.max() + 1)[first]])


def label_rows(columns: Iterable[np.ndarray]) -> np.ndarray:
    """0, 1, 2… for rows that are equal in every column, in order of first appearance."""
    numbers = np.zeros(1, np.int64)
    for column in columns:
        codes, found = pd.factorize(column, use_na_sentinel=False)
        numbers = pd.factorize(numbers * len(found) + codes)[0]
        if numbers[-1] + 1 == len(numbers):
            break
    return numbers


def _chain(points: np.ndarray, reach: float) -> np.ndarray:
    """Connected components of the neighbour graph, without ever holding all of its edges."""
    tree, labels = KDTree(points), np.arange(len(points))
    pairs = np.cumsum(tree.query_ball_point(points, reach, p=np.inf, return_length=True))
    cuts = np.flatnonzero(np.diff(pairs // _PAIRS_AT_ONCE)) + 1
    for block in np.split(np.arange(len(points)), cuts):
        near = KDTree(points[block]).sparse_distance_matrix(tree, reach, np.inf, "ndarray")
        labels = _components(labels[block[near["i"]]], labels[near["j"]], len(points))[labels]
    return labels


def _components(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    edges = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(size, size))
    return connected_components(edges, directed=False)[1]
