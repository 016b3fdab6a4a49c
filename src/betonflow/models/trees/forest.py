"""Random forests with a cap on the bootstrap sample, to bound their cost on large tables."""

from typing import Any

from sklearn.ensemble import RandomForestRegressor

MAX_BOOTSTRAP_ROWS = 10_000


def random_forest(rows: int, seed: int, **settings: Any) -> RandomForestRegressor:
    """Return an unfitted forest for a table of `rows` training rows."""
    limit = MAX_BOOTSTRAP_ROWS if rows > MAX_BOOTSTRAP_ROWS else None
    return RandomForestRegressor(max_samples=limit, random_state=seed, **settings)


def forest_notes(rows: int) -> list[str]:
    """Return a note for the report if the cap applies to a table of this size."""
    if rows <= MAX_BOOTSTRAP_ROWS:
        return []
    return [f"Each tree of a random forest draws {MAX_BOOTSTRAP_ROWS:,} of the training rows."]
