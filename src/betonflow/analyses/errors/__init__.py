"""The held-out errors from every side: by model, by input, by source, by row and by data."""
