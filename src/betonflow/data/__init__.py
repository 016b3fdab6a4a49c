"""The clean data set, its groups and its splits."""
