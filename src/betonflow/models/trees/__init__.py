"""The bond paper's tree ensembles, and their searches."""
