"""Optimisers behind one interface: `(objective, bounds, *, population, iterations, seed)`."""

from betonflow.tuning.evolution import differential_evolution
from betonflow.tuning.goshawk import northern_goshawk
from betonflow.tuning.grasshoppers import grasshopper
from betonflow.tuning.search import Range, Result

__all__ = ["Range", "Result", "differential_evolution", "grasshopper", "northern_goshawk"]
