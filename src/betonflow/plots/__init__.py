"""The building blocks that the figures of all analyses share.

A figure function takes tables and returns a `PrintedFigure` (printed.py), which style.py styles and
saves. marks.py holds the colours, markers and axis helpers, labels.py formats numbers and axis
labels, and typeset.py measures and wraps text. Three kinds of figure are used by several analyses:
predicted against measured (predictions.py), a panel for each score (scores.py) and a panel for each
input (input_grid.py).

Figure sizes are in millimetres and text sizes in points. An argument named `legend` is the study's
`Legend`, with the names and units of its variables, and not a Matplotlib legend.

Start with printed.py.
"""
