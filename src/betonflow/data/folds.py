"""Seeded cross-validation folds and samples that keep the rows of a group together."""

import heapq

import numpy as np

# The number of folds for cross-validation within the training rows, to tune or score a model.
INNER_FOLDS = 5
Seed = int | np.random.Generator | None


def assign_folds(groups: np.ndarray, folds: int, seed: Seed) -> np.ndarray:
    """Return the fold of each row, keeping every group in one fold.

    Groups are taken in random order, and each goes to the fold that has the fewest rows so far.
    With fewer groups than `folds`, each group is a fold. To split by row, pass `np.arange(n)`.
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
    """Return the (training, held-out) positions of each fold. Without `groups`, split by row."""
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
    """Return the sorted positions of at most `limit` rows, sampled as whole groups.

    A large group is subsampled to a tenth of the limit (or to an equal share, if there are fewer
    than ten groups), so that the sample has enough groups for cross-validation.
    """
    if rows <= limit:
        return np.arange(rows)
    rng = np.random.default_rng(seed)
    labels = np.arange(rows) if groups is None else groups
    _, group_of_row, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    shuffled = rng.permutation(rows)
    members = np.split(shuffled[np.argsort(group_of_row[shuffled], kind="stable")], sizes.cumsum())
    max_per_group = max(1, limit // min(10, len(sizes)))
    parts = [members[group][:max_per_group] for group in rng.permutation(len(sizes))[:limit]]
    groups_that_fit = np.searchsorted(np.cumsum([len(part) for part in parts]), limit, side="right")
    return np.sort(np.concatenate(parts[:groups_that_fit]))


def sample_rows(rows: int, limit: int, seed: Seed) -> np.ndarray:
    """Return the sorted positions of at most `limit` random rows."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:limit])
