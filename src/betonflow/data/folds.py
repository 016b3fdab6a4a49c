"""Seeded folds and samples that keep groups whole."""

import heapq

import numpy as np

# Of the training rows, wherever a model is scored or tuned inside them.
INNER_FOLDS = 5
Seed = int | np.random.Generator | None


def assign_folds(groups: np.ndarray, folds: int, seed: Seed) -> np.ndarray:
    """Each row's fold. Groups go, in random order, to whichever fold has the fewest rows so far.

    With fewer groups than `folds`, each group is a fold. Pass `np.arange(n)` for random rows.
    """
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    loads = [(0, fold) for fold in range(folds)]
    fold_of_group = np.empty(len(sizes), int)
    for group in np.random.default_rng(seed).permutation(len(sizes)):
        load, fold = loads[0]
        fold_of_group[group] = fold
        heapq.heapreplace(loads, (load + sizes[group], fold))
    return fold_of_group[group_of_row]


def fold_pairs(
    rows: int, groups: np.ndarray | None, folds: int, seed: Seed
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The (training, held-out) positions of each fold; of random rows where `groups` is None."""
    if groups is not None and len(groups) != rows:
        raise ValueError(f"There are {rows} rows but {len(groups)} group labels.")
    fold_of = assign_folds(np.arange(rows) if groups is None else groups, folds, seed)
    if fold_of.max() == 0:
        raise ValueError(f"Cross-validation needs two groups or rows; got one (n_samples={rows}).")
    return [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in range(fold_of.max() + 1)
    ]


def sample_groups(rows: int, groups: np.ndarray | None, limit: int, seed: Seed) -> np.ndarray:
    """Sorted positions of at most `limit` rows, taken as whole groups in random order.

    A group larger than a tenth of the limit is thinned to that, so that folds can still be made.
    """
    if rows <= limit:
        return np.arange(rows)
    rng = np.random.default_rng(seed)
    labels = np.arange(rows) if groups is None else groups
    _, group_of_row, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    shuffled = rng.permutation(rows)
    members = np.split(shuffled[np.argsort(group_of_row[shuffled], kind="stable")], sizes.cumsum())
    share = max(1, limit // min(10, len(sizes)))
    parts = [members[group][:share] for group in rng.permutation(len(sizes))[:limit]]
    fitting = np.searchsorted(np.cumsum([len(part) for part in parts]), limit, side="right")
    return np.sort(np.concatenate(parts[:fitting]))


def sample_rows(rows: int, limit: int, seed: Seed) -> np.ndarray:
    """Sorted positions of at most `limit` random rows."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:limit])
