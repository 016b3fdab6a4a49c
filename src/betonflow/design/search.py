"""A seeded search among blends of tested mixes. Only batchable amounts are ever judged.

A candidate is a weighted mean of a few tested mixes, which keeps their yield and the admixture that
made them workable. Many are improved side by side, since the model is surest, and so the best mix
often lies, close to one tested mix or another.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.design.problem import Problem
from betonflow.models.kernel import squared_distances

# In each stage: how many candidates are improved, and for how many rounds. In each round: how many
# moves are proposed for a candidate, and how many of those the model judges.
_STAGES = ((64, 6, 100, 6), (24, 12, 300, 10), (10, 20, 1000, 14), (4, 40, 2000, 22))
_STARTS, _NEIGHBOURS, _REMEMBERED = 700, 24, 120
# The worth of a share of strength, as a share of the objective: when it is lacking, and to spare.
_LACKING, _SPARE = 2.5, 0.35


class Judged(NamedTuple):
    """Mixes, with the problem's `assured` and `misses` of each, and its `faults` as `excess`."""

    amounts: np.ndarray
    objective: np.ndarray
    assured: np.ndarray
    misses: np.ndarray
    excess: np.ndarray

    @classmethod
    def of(cls, problem: Problem, amounts: np.ndarray) -> "Judged":
        objective = problem.ingredients.totals(amounts, problem.objective)
        excess = problem.faults(amounts)
        return cls(amounts, objective, problem.assured(amounts), problem.misses(amounts), excess)

    @property
    def allowed(self) -> np.ndarray:
        """Whether each meets all but the strengths."""
        return (self.excess == 0) & ~self.misses.any(axis=1)

    def meeting(self, required: np.ndarray) -> "Judged":
        """Those that qualify, the best first."""
        rows = np.flatnonzero(self.allowed & (self.assured >= required).all(axis=1))
        return self.take(rows[np.argsort(self.objective[rows], kind="stable")])

    def take(self, which: np.ndarray) -> "Judged":
        return Judged(*(part[which] for part in self))


def joined(*parts: Judged) -> Judged:
    return Judged(*map(np.concatenate, zip(*parts, strict=True)))


def apart(points: np.ndarray, count: int, distance: float) -> np.ndarray:
    """The positions of the first points that are each this far from all before them."""
    chosen, free = list[int](), np.ones(len(points), bool)
    while free.any() and len(chosen) < count:
        chosen.append(int(free.argmax()))
        free &= np.linalg.norm(points - points[chosen[-1]], axis=1) > distance
    return np.array(chosen, int)


@dataclass
class Search:
    """`effort` multiplies the starts and the rounds. `found` has every mix that was judged."""

    problem: Problem
    effort: float = 1
    seed: int = 0

    def __post_init__(self) -> None:
        self._rng, tested = np.random.default_rng(self.seed), self.problem.tested
        # A mix's amounts times this vector identify it.
        self._key = self._rng.random(tested.shape[1])
        scaled = tested / self.problem.spread
        self._near = np.argsort(squared_distances(scaled, scaled), kind="stable")[:, :_NEIGHBOURS]
        count = len(tested) + int(_STARTS * self.effort)
        self._mixes = self._rng.integers(len(tested), size=(count, tested.shape[1] + 3))
        self._mixes[: len(tested), 0] = np.arange(len(tested))
        self._weights = np.zeros(self._mixes.shape)
        self._weights[: len(tested), 0] = 1
        self._weights[len(tested) :, :3] = self._rng.dirichlet([0.5] * 3, count - len(tested))
        self.found = self._starts = Judged.of(
            self.problem, self._amounts(self._mixes, self._weights)
        )

    @property
    def tested(self) -> Judged:
        return self._starts.take(np.arange(len(self.problem.tested)))

    def run(self, required: np.ndarray) -> Judged:
        """The mixes that qualify, the best first. It may be run again for other strengths."""
        mixes, weights, held = self._mixes, self._weights, self._starts
        for count, rounds, proposals, trials in _STAGES:
            order = np.argsort(self._merit(held, required), kind="stable")
            width = max(2, round(count * self.effort**0.5))
            kept = order[apart(held.amounts[order] / self.problem.spread, width, 0.3)]
            mixes, weights, held = mixes[kept], weights[kept], held.take(kept)
            each, seen = np.arange(len(kept)), [held]
            for _ in range(max(2, round(rounds * self.effort**0.5))):
                new_mixes, new_weights = self._propose(mixes, weights, proposals)
                amounts = self._amounts(new_mixes, new_weights)
                chosen = self._promising(amounts, held, seen, required, trials)
                tried = Judged.of(self.problem, np.vstack(amounts[each[:, None], chosen]))
                merits = self._merit(tried, required).reshape(-1, trials)
                best = merits.argmin(axis=1)
                better = np.flatnonzero(merits[each, best] < self._merit(held, required))
                winners = better, chosen[better, best[better]]
                mixes[better], weights[better] = new_mixes[winners], new_weights[winners]
                for own, new in zip(held, tried.take(better * trials + best[better]), strict=True):
                    own[better] = new
                seen.append(tried)
            self.found = joined(self.found, *seen[1:])
        return self.found.meeting(required)

    def _amounts(self, mixes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.problem.batchable(
            np.einsum("...k,...kj->...j", weights, self.problem.tested[mixes])
        )

    def _merit(self, judged: Judged, required: np.ndarray) -> np.ndarray:
        scale = np.abs(self._starts.objective).mean()
        slack = (judged.assured / required - 1).min(axis=1)
        worth = np.where(slack < 0, _LACKING, _SPARE) * np.minimum(slack, 0.05)
        faults = judged.misses.sum(axis=1) + judged.excess / 10
        return (
            np.log(np.maximum(judged.objective, 0) + 1e-3 * scale)
            - worth
            + faults
            + 0.1 * (faults > 0)
        )

    def _propose(
        self, mixes: np.ndarray, weights: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Shape (candidates, proposals, places). A place with no weight takes any other mix."""
        rng, shape = self._rng, (len(mixes), count, mixes.shape[1])
        main = mixes[np.arange(len(mixes)), weights.argmax(axis=1)]
        near = self._near[main[:, None, None], rng.integers(self._near.shape[1], size=shape)]
        fresh = np.where(rng.random(shape) < 0.3, near, rng.integers(len(self._near), size=shape))
        steps = 10 ** rng.uniform(-2.3, -0.5, (*shape[:2], 1)) * rng.normal(size=shape)
        moved = np.maximum(weights[:, None] + steps * (rng.random(shape) < 0.4), 0)
        moved[..., 0] += moved.sum(axis=2) == 0
        return np.where(weights[:, None] > 0, mixes[:, None], fresh), moved / moved.sum(
            axis=2, keepdims=True
        )

    def _promising(
        self,
        amounts: np.ndarray,
        held: Judged,
        seen: list[Judged],
        required: np.ndarray,
        count: int,
    ) -> np.ndarray:
        """Which proposals to judge, by a plane through each candidate's latest trials."""
        problem, (candidates, proposals, width) = self.problem, amounts.shape
        steps = (amounts - held.amounts[:, None]) / problem.spread
        # Rounding makes many proposals equal, and judging a mix again would waste a trial.
        past_keys = np.concatenate([part.amounts @ self._key for part in (self.found, *seen)])
        keys = pd.Series((amounts @ self._key).ravel().round(7))
        repeats = (
            (keys.duplicated() | keys.isin(past_keys.round(7))).to_numpy().reshape(-1, proposals)
        )
        if len(seen) == 1:
            return np.argsort(problem.faults(amounts) + repeats, kind="stable")[:, :count]
        past = [
            np.concatenate([part.reshape(candidates, -1, part.shape[1]) for part in parts], axis=1)[
                :, -_REMEMBERED:
            ]
            for parts in zip(*((s.amounts, s.assured) for s in seen[1:]), strict=True)
        ]
        moves, gains = (
            (past[0] - held.amounts[:, None]) / problem.spread,
            past[1] - held.assured[:, None],
        )
        weighted = (moves / (np.linalg.norm(moves, axis=2, keepdims=True) + 0.05) ** 2).mT
        slopes = np.linalg.solve(weighted @ moves + 0.01 * np.eye(width), weighted @ gains)
        sizes = np.linalg.norm(steps, axis=2, keepdims=True)
        # Long steps are trusted less, and by how much differs from round to round.
        caution = required * sizes * 10 ** self._rng.uniform(-2.5, -0.7, (candidates, 1, 1))
        flat = amounts.reshape(-1, width)
        guessed = Judged(
            flat,
            problem.ingredients.totals(flat, problem.objective),
            np.vstack(held.assured[:, None] + steps @ slopes - caution),
            repeats.reshape(-1, 1),
            problem.faults(flat),
        )
        return np.argsort(self._merit(guessed, required).reshape(-1, proposals), kind="stable")[
            :, :count
        ]
