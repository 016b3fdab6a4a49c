"""Summaries of data, fits and explanations as tidy tables. Nothing is fitted here."""
