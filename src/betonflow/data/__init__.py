"""Read, check, group, split and describe a study's table."""
