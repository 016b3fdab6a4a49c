"""Estimators and their tuning objectives. Nothing is imported here, so that jobs start quickly."""
