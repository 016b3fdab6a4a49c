"""A plant's production, for a study with casting dates: what `betonflow monitor` shows.

The answers come from `betonflow.monitoring`. tables.py runs that review and picks out its tables,
display.py formats them for people, and figures.py draws the chart. Start with tables.py.
"""
