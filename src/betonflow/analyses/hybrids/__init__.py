"""The bond paper's tuned ensembles."""
