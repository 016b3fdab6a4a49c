"""Our reading of MATLAB's defaults, which the compressive-strength paper says it kept."""

FOREST_TREES, BAGGING_TREES, LEAF_ROWS = 200, 100, 5
LSBOOST = {
    "n_estimators": 100,
    "learning_rate": 1.0,
    "max_leaf_nodes": 11,
    "max_depth": None,
    "min_samples_leaf": LEAF_ROWS,
    "min_samples_split": 10,
}
