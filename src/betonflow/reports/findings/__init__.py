"""Sentences that state findings. Each is computed from the tables, so it holds for any study."""
