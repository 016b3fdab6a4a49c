"""Finding the rows that are the same mix, and the sources that must stay in one fold."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

_PAIRS_AT_ONCE = 2_000_000


def group_equal_rows(values: np.ndarray, tolerances: np.ndarray) -> np.ndarray:
    """Label the groups of rows that are equal in every column, within that column's tolerance.

    Grouping is transitive (single linkage): if A is near B and B is near C, all three are one
    group. A blank equals a blank. With no columns at all, every row is its own group.
    """
    if values.shape[1] == 0:
        return np.arange(len(values))
    has_tolerance = tolerances > 0
    exact = label_rows(np.isnan(v) if has_tolerance[j] else v for j, v in enumerate(values.T))
    if not has_tolerance.any() or exact.max() + 1 == len(exact):
        return exact
    # Divide each column by its tolerance, so that neighbours are within a Chebyshev distance of 1.
    # The extra column puts rows that differ in an exactly compared column at least 2 apart.
    scaled = np.column_stack(
        [np.nan_to_num(values[:, has_tolerance]) / tolerances[has_tolerance], 2.0 * exact]
    )
    points, point_of_row = np.unique(scaled, axis=0, return_inverse=True)
    return label_rows([_neighbour_components(points, radius=1 + 1e-9)[point_of_row]])


def group_named_rows(names: np.ndarray, sources: np.ndarray, recipes: np.ndarray) -> np.ndarray:
    """Label the mixes when a column names them. All three arguments are integer labels.

    Rows with the same name are one mix if they also have the same source or the same recipe. The
    name alone is not enough, because many papers have a mix called "M1".
    """
    within_source = label_rows([names, sources])
    return connected_labels(within_source, label_rows([names, recipes]))


def connected_labels(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Label the connected components of rows that share a label in `first` or in `second`.

    For example, this merges sources that share a mix, so that a split by source never divides a
    mix.
    """
    first, second = label_rows([first]), label_rows([second])
    offset = first.max() + 1
    return label_rows([_components(first, second + offset, offset + second.max() + 1)[first]])


def label_rows(columns: Iterable[np.ndarray]) -> np.ndarray:
    """Give rows that are equal in every column one label: 0, 1, 2… in order of appearance."""
    numbers = np.zeros(1, np.int64)
    for column in columns:
        codes, found = pd.factorize(column, use_na_sentinel=False)
        numbers = pd.factorize(numbers * len(found) + codes)[0]
        if numbers[-1] + 1 == len(numbers):
            break
    return numbers


def _neighbour_components(points: np.ndarray, radius: float) -> np.ndarray:
    """Label the connected components of the graph that joins points within `radius`.

    Distances are Chebyshev distances. Edges are found in blocks, to limit memory.
    """
    # SciPy is imported late, here and below, because predicting must start without it.
    from scipy.spatial import KDTree

    tree, labels = KDTree(points), np.arange(len(points))
    pairs = np.cumsum(tree.query_ball_point(points, radius, p=np.inf, return_length=True))
    cuts = np.flatnonzero(np.diff(pairs // _PAIRS_AT_ONCE)) + 1
    for block in np.split(np.arange(len(points)), cuts):
        near = KDTree(points[block]).sparse_distance_matrix(tree, radius, np.inf, "ndarray")
        labels = _components(labels[block[near["i"]]], labels[near["j"]], len(points))[labels]
    return labels


def _components(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(size, size))
    return connected_components(edges, directed=False)[1]
