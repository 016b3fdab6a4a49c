"""Reading tables from users' files, with numbers, units and dates as people write them.

A file is first read into a raw `Grid` of cells (grids.py), by delimited.py for CSV or by
workbooks.py and appearance.py for spreadsheets. table.py cuts a `Table` out of the grid, using
framing_rows.py to find the headers and skip summary rows. headers.py matches the headers to a
study's columns.

inputs.py then builds the input matrix, for tests with results (measurements.py) and for cases to
predict (cases.py). Single cells and headers are parsed in numbers.py, units.py, dates.py, ages.py
and text.py.

Start with `open_table` in table.py.
"""
