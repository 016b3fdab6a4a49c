"""The blend's trees at every knot of water and age, for little more than the cost of one."""

from itertools import product

import numpy as np

from betonflow.models.oblivious import ObliviousTrees, leaf_numbers


class TreeSurfaces:
    """For trees on a mix's features, then its age, then its water.

    A tree's questions about the knots have the same answers for every mix, so they are asked once,
    and leave a small table for each answer to its questions about the mix.
    """

    def __init__(
        self, trees: ObliviousTrees, width: int, water: np.ndarray, age: np.ndarray
    ) -> None:
        self._start, self._shape, self._kinds = trees.start, (len(water), len(age)), []
        of_mix = trees.features < width
        uses_water, uses_age = ((trees.features == width + k).any(axis=1) for k in (1, 0))
        for by_water, by_age, depth in product(
            (False, True), (False, True), np.unique(of_mix.sum(axis=1))
        ):
            kind = (uses_water == by_water) & (uses_age == by_age) & (of_mix.sum(axis=1) == depth)
            if not kind.any():
                continue
            features, borders, own = trees.features[kind], trees.borders[kind], of_mix[kind]
            grid = np.meshgrid(
                water if by_water else water[:1], age if by_age else age[:1], indexing="ij"
            )
            knots = np.column_stack(
                [np.zeros((grid[0].size, width)), grid[1].ravel(), grid[0].ravel()]
            )
            at_knots = leaf_numbers(features, np.where(own, np.inf, borders), knots)
            levels = np.nonzero(own)[1].reshape(len(own), depth)
            answers = np.arange(2**depth)[:, None] >> np.arange(depth) & 1
            leaves = (answers @ 2**levels.T).T[:, :, None] + at_knots[:, None]
            table = trees.leaves[kind][np.arange(len(own))[:, None, None], leaves]
            questions = [part[own].reshape(levels.shape) for part in (features, borders)]
            self._kinds.append((questions, table, grid[0].shape))

    def __call__(self, mixes: np.ndarray) -> np.ndarray:
        """Shape (water knots, age knots, mixes)."""
        sums: dict[tuple[int, ...], np.ndarray] = {}
        for (features, borders), table, shape in self._kinds:
            answers = leaf_numbers(features, borders, mixes)
            if table.shape[2] == 1:
                starts = np.arange(0, table.size, table.shape[1])[:, None]
                part = table.take(starts + answers).sum(axis=0)
            else:
                chosen = answers[:, None] == np.arange(table.shape[1], dtype=np.uint16)[:, None]
                part = table.reshape(-1, table.shape[2]).T @ chosen.reshape(-1, len(mixes))
            sums[shape] = sums.get(shape, 0) + part.reshape(*shape, len(mixes))
        return sum(sums.values(), np.full((*self._shape, len(mixes)), self._start))
