"""Turning a run's tables and figures into HTML reports, a workbook and manuscript tables.

contents.py records which outputs and report pages a study has. render.py runs a page's notebooks
and converts them to HTML. In a notebook, a `Page` (page.py) reads the run's files (results.py),
displays text, tables and figures, and ends with their provenance (provenance.py). wording.py
formats numbers and names for sentences.

presentation.py gives a table its headings and decimal places, for the pages, for Excel
(workbook.py), and for Word and LaTeX (manuscript.py). notes.py carries the notes of fits into
tables.

Start with page.py, next to one of the notebooks.
"""
