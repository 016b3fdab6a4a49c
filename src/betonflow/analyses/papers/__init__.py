"""The comparison with the papers."""
