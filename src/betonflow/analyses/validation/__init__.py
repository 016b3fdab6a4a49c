"""Accuracy on mixes and sources that a model never saw."""
