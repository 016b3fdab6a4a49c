"""A seeded search among blends of tested mixes. Only batchable amounts are evaluated.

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
# moves are proposed for a candidate, and how many of those are evaluated.
_STAGES = ((64, 6, 100, 6), (24, 12, 300, 10), (10, 20, 1000, 14), (4, 40, 2000, 22))
_STARTS, _NEIGHBOURS, _REMEMBERED = 700, 24, 120
# Added to the log objective for each unit of relative strength that is lacking, and taken from it
# for each unit to spare.
_LACKING, _SPARE = 2.5, 0.35


class Candidates(NamedTuple):
    """Evaluated mixes, a row each. `objective` is the CO₂ or cost; `Problem` defines the rest."""

    amounts: np.ndarray
    objective: np.ndarray
    characteristic: np.ndarray
    penalties: np.ndarray
    violation: np.ndarray

    @classmethod
    def of(cls, problem: Problem, amounts: np.ndarray) -> "Candidates":
        objective = problem.ingredients.totals(amounts, problem.objective)
        characteristic, penalties = problem.characteristic(amounts), problem.penalties(amounts)
        return cls(amounts, objective, characteristic, penalties, problem.violation(amounts))

    @property
    def allowed(self) -> np.ndarray:
        """Whether each meets all but the strengths."""
        return (self.violation == 0) & ~self.penalties.any(axis=1)

    def meeting(self, required: np.ndarray) -> "Candidates":
        """Those that qualify, the best first."""
        rows = np.flatnonzero(self.allowed & (self.characteristic >= required).all(axis=1))
        return self.take(rows[np.argsort(self.objective[rows], kind="stable")])

    def take(self, which: np.ndarray) -> "Candidates":
        return Candidates(*(part[which] for part in self))


def joined(*parts: Candidates) -> Candidates:
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def distinct_indices(points: np.ndarray, count: int, distance: float) -> np.ndarray:
    """Pick up to `count` points in order, each further than `distance` from those picked."""
    chosen, free = list[int](), np.ones(len(points), bool)
    while free.any() and len(chosen) < count:
        chosen.append(int(free.argmax()))
        free &= np.linalg.norm(points - points[chosen[-1]], axis=1) > distance
    return np.array(chosen, int)


@dataclass
class Search:
    """`effort` multiplies the starts and the rounds. `found` has every mix that was evaluated."""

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
        self.found = self._starts = Candidates.of(
            self.problem, self._amounts(self._mixes, self._weights)
        )

    @property
    def tested(self) -> Candidates:
        return self._starts.take(np.arange(len(self.problem.tested)))

    def run(self, required: np.ndarray) -> Candidates:
        """The mixes that qualify, the best first. It may be run again for other strengths."""
        mixes, weights, current = self._mixes, self._weights, self._starts
        for count, rounds, proposals, evaluations in _STAGES:
            order = np.argsort(self._penalised_objective(current, required), kind="stable")
            width = max(2, round(count * self.effort**0.5))
            kept = order[distinct_indices(current.amounts[order] / self.problem.spread, width, 0.3)]
            mixes, weights, current = mixes[kept], weights[kept], current.take(kept)
            each, seen = np.arange(len(kept)), [current]
            for _ in range(max(2, round(rounds * self.effort**0.5))):
                new_mixes, new_weights = self._propose(mixes, weights, proposals)
                amounts = self._amounts(new_mixes, new_weights)
                chosen = self._promising(amounts, current, seen, required, evaluations)
                tried = Candidates.of(self.problem, np.vstack(amounts[each[:, None], chosen]))
                values = self._penalised_objective(tried, required).reshape(-1, evaluations)
                best = values.argmin(axis=1)
                better = np.flatnonzero(
                    values[each, best] < self._penalised_objective(current, required)
                )
                winners = better, chosen[better, best[better]]
                mixes[better], weights[better] = new_mixes[winners], new_weights[winners]
                for own, new in zip(
                    current, tried.take(better * evaluations + best[better]), strict=True
                ):
                    own[better] = new
                seen.append(tried)
            self.found = joined(self.found, *seen[1:])
        return self.found.meeting(required)

    def _amounts(self, mixes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.problem.batchable(
            np.einsum("...k,...kj->...j", weights, self.problem.tested[mixes])
        )

    def _penalised_objective(self, candidates: Candidates, required: np.ndarray) -> np.ndarray:
        scale = np.abs(self._starts.objective).mean()
        slack = (candidates.characteristic / required - 1).min(axis=1)
        worth = np.where(slack < 0, _LACKING, _SPARE) * np.minimum(slack, 0.05)
        faults = candidates.penalties.sum(axis=1) + candidates.violation / 10
        return (
            np.log(np.maximum(candidates.objective, 0) + 1e-3 * scale)
            - worth
            + faults
            + 0.1 * (faults > 0)
        )

    def _propose(
        self, mixes: np.ndarray, weights: np.ndarray, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Perturb each candidate's weights, and give its unused slots random tested mixes.

        Both arrays that are returned have the shape (candidates, proposals, slots).
        """
        rng, shape = self._rng, (len(mixes), count, mixes.shape[1])
        main = mixes[np.arange(len(mixes)), weights.argmax(axis=1)]
        near = self._near[main[:, None, None], rng.integers(self._near.shape[1], size=shape)]
        fresh = np.where(rng.random(shape) < 0.3, near, rng.integers(len(self._near), size=shape))
        steps = 10 ** rng.uniform(-2.3, -0.5, (*shape[:2], 1)) * rng.normal(size=shape)
        moved = np.maximum(weights[:, None] + steps * (rng.random(shape) < 0.4), 0)
        moved[..., 0] += moved.sum(axis=2) == 0
        moved /= moved.sum(axis=2, keepdims=True)
        return np.where(weights[:, None] > 0, mixes[:, None], fresh), moved

    def _promising(
        self,
        amounts: np.ndarray,
        current: Candidates,
        seen: list[Candidates],
        required: np.ndarray,
        count: int,
    ) -> np.ndarray:
        """Choose the proposals to evaluate, by a linear regression on the latest evaluations."""
        problem, (candidates, proposals, width) = self.problem, amounts.shape
        steps = (amounts - current.amounts[:, None]) / problem.spread
        # Rounding makes many proposals equal, and evaluating a mix again would be a waste.
        past_keys = np.concatenate([part.amounts @ self._key for part in (self.found, *seen)])
        keys = pd.Series((amounts @ self._key).ravel().round(7))
        repeats = (
            (keys.duplicated() | keys.isin(past_keys.round(7))).to_numpy().reshape(-1, proposals)
        )
        if len(seen) == 1:
            return np.argsort(problem.violation(amounts) + repeats, kind="stable")[:, :count]
        past_amounts = _latest([part.amounts for part in seen[1:]], candidates)
        past_strengths = _latest([part.characteristic for part in seen[1:]], candidates)
        moves = (past_amounts - current.amounts[:, None]) / problem.spread
        gains = past_strengths - current.characteristic[:, None]
        weighted = (moves / (np.linalg.norm(moves, axis=2, keepdims=True) + 0.05) ** 2).mT
        slopes = np.linalg.solve(weighted @ moves + 0.01 * np.eye(width), weighted @ gains)
        sizes = np.linalg.norm(steps, axis=2, keepdims=True)
        # Long steps are trusted less, and by how much differs from round to round.
        caution = required * sizes * 10 ** self._rng.uniform(-2.5, -0.7, (candidates, 1, 1))
        flat = amounts.reshape(-1, width)
        guessed = Candidates(
            flat,
            problem.ingredients.totals(flat, problem.objective),
            np.vstack(current.characteristic[:, None] + steps @ slopes - caution),
            repeats.reshape(-1, 1),
            problem.violation(flat),
        )
        values = self._penalised_objective(guessed, required).reshape(-1, proposals)
        return np.argsort(values, kind="stable")[:, :count]


def _latest(rounds: list[np.ndarray], candidates: int) -> np.ndarray:
    """Gather each candidate's latest rows, in the shape (candidates, evaluations, columns)."""
    parts = [rows.reshape(candidates, -1, rows.shape[1]) for rows in rounds]
    return np.concatenate(parts, axis=1)[:, -_REMEMBERED:]
