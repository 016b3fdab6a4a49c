"""The fusion's scores at the compressive-strength paper's seeds."""
