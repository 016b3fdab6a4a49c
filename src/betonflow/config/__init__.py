"""Studies, presets and published numbers, and the project folder that holds them."""
