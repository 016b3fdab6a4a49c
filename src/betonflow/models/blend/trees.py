"""Evaluating the blend's trees on the whole grid of water and age, at little extra cost."""

from itertools import product

import numpy as np

from betonflow.models.oblivious import ObliviousTrees, leaf_indices


class TreeSurfaces:
    """Predicts with oblivious trees at every pair of a water knot and an age knot.

    The trees' inputs are the `width` features of the dry mix, then age, then water. A split on age
    or water has the same outcome at a knot whatever the mix, so those splits are evaluated once, in
    advance. That leaves a lookup table for each tree: for each outcome of its splits on the mix,
    the leaf value at every knot.
    """

    def __init__(
        self, trees: ObliviousTrees, width: int, water: np.ndarray, age: np.ndarray
    ) -> None:
        self._start = trees.start
        self._shape = len(water), len(age)
        self._groups = []
        splits_on_mix = trees.features < width
        uses_age = (trees.features == width).any(axis=1)
        uses_water = (trees.features == width + 1).any(axis=1)
        # Trees that use the same axes, and split on the mix equally often, have tables of the same
        # shape. Each such group is handled as one array.
        for by_water, by_age, depth in product(
            (False, True), (False, True), np.unique(splits_on_mix.sum(axis=1))
        ):
            in_group = (
                (uses_water == by_water)
                & (uses_age == by_age)
                & (splits_on_mix.sum(axis=1) == depth)
            )
            if not in_group.any():
                continue
            features, borders, on_mix = (
                trees.features[in_group],
                trees.borders[in_group],
                splits_on_mix[in_group],
            )
            grid = np.meshgrid(
                water if by_water else water[:1], age if by_age else age[:1], indexing="ij"
            )
            knots = np.column_stack(
                [np.zeros((grid[0].size, width)), grid[1].ravel(), grid[0].ravel()]
            )
            # A leaf's index is the sum of the bits set by the knot and those set by the mix.
            knot_bits = leaf_indices(features, np.where(on_mix, np.inf, borders), knots)
            levels = np.nonzero(on_mix)[1].reshape(len(on_mix), depth)
            outcomes = np.arange(2**depth)[:, None] >> np.arange(depth) & 1
            leaves = (outcomes @ 2**levels.T).T[:, :, None] + knot_bits[:, None]
            table = trees.leaves[in_group][np.arange(len(on_mix))[:, None, None], leaves]
            mix_splits = [part[on_mix].reshape(levels.shape) for part in (features, borders)]
            self._groups.append((mix_splits, table, grid[0].shape))

    def __call__(self, mixes: np.ndarray) -> np.ndarray:
        """Return the predictions, shape (water knots, age knots, mixes)."""
        sums: dict[tuple[int, ...], np.ndarray] = {}
        for (features, borders), table, shape in self._groups:
            outcomes = leaf_indices(features, borders, mixes)
            if table.shape[2] == 1:
                # These trees use neither water nor age, so one value serves the whole grid.
                starts = np.arange(0, table.size, table.shape[1])[:, None]
                part = table.take(starts + outcomes).sum(axis=0)
            else:
                one_hot = outcomes[:, None] == np.arange(table.shape[1], dtype=np.uint16)[:, None]
                part = table.reshape(-1, table.shape[2]).T @ one_hot.reshape(-1, len(mixes))
            sums[shape] = sums.get(shape, 0) + part.reshape(*shape, len(mixes))
        return sum(sums.values(), np.full((*self._shape, len(mixes)), self._start))
