"""Optimisers for hyperparameters, which minimise any function within bounds.

Differential evolution (evolution.py), the grasshopper optimiser (grasshoppers.py) and the northern
goshawk optimiser (goshawk.py) all take `(objective, bounds, *, population, iterations, seed)` and
return a `Result`. random_search.py is the control that they are compared with. interpolant.py
speeds up a search on a smooth objective, and record.py holds the summary that a tuning job saves.

Start with search.py, which has the bounds, the cache and the history that they all use.
"""

from betonflow.tuning.evolution import differential_evolution
from betonflow.tuning.goshawk import northern_goshawk
from betonflow.tuning.grasshoppers import grasshopper
from betonflow.tuning.search import Range, Result

__all__ = ["Range", "Result", "differential_evolution", "grasshopper", "northern_goshawk"]
