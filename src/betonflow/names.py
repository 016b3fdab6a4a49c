"""What figures and pages call the protocols and the scores."""

PROTOCOL_NAMES = {
    "random_rows": "Random rows",
    "new_groups": "New mixes",
    "new_sources": "New sources",
}

# score: (name, whether it is in the target's unit)
SCORES = {
    "r2": ("R²", False),
    "rmse": ("RMSE", True),
    "mae": ("MAE", True),
    "rpd": ("RPD", False),
    "wi": ("WI", False),
    "rsr": ("RSR", False),
    "rec_auc": ("REC AUC", False),
}
