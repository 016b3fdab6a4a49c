"""A package for each rule file: its tables, figures and findings. Nothing is fitted here."""
