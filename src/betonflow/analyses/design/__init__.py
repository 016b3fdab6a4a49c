"""Mixes of least CO₂, and how the rule that chooses them does on real held-out mixes."""
