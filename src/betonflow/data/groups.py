"""Which rows are the same mix, and which sources must stay together."""

import numpy as np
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
    blank = np.isnan(values)
    filled = np.where(blank, 0, values)
    exact = _number(np.column_stack([filled[:, ~loose], blank]))
    if not loose.any():
        return exact
    # In units of the tolerance, neighbours are within 1; rows that differ elsewhere are 2 apart.
    scaled = np.column_stack([filled[:, loose] / tolerances[loose], 2.0 * exact])
    points, point_of_row = np.unique(scaled, axis=0, return_inverse=True)
    return _number(_chain(points, reach=1 + 1e-9)[point_of_row])


def group_named_rows(names: np.ndarray, sources: np.ndarray, recipes: np.ndarray) -> np.ndarray:
    """Number the mixes that a column names; all three arguments are integer labels.

    Many papers have an "M1", so a name means one mix across sources only with equal `recipes`.
    """
    within_source = _number(np.column_stack([names, sources]))
    return link(within_source, _number(np.column_stack([names, recipes])))


def link(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number the sets of rows that are connected through either of two labellings.

    Sources that share a mix are linked in this way, so that no fold of sources divides a mix.
    """
    first, second = _number(first), _number(second)
    offset = first.max() + 1
    return _number(_components(first, second + offset, offset + second.max() + 1)[first])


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


def _number(keys: np.ndarray) -> np.ndarray:
    """0, 1, 2… for equal keys, in order of first appearance."""
    _, first, inverse = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]
