"""The configuration files, as pydantic classes that validate them.

Start with study.py, which defines a study file; own_models.py adds its user-defined models and
formulas. presets.py defines config.yaml, with the figure style in figures.py. published.py defines
the files of a paper's numbers. settings.py has the base class, reads YAML and words the errors.

The docstrings of these classes and of their fields are the text of config/README.md.
"""
