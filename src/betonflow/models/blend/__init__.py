"""The recommended model."""
