"""Reading tables from users' files, with numbers, units and dates as people write them.

A file is first read into a raw `Grid` of cells (grids.py), by delimited.py for CSV or by
workbooks.py and appearance.py for spreadsheets. table.py cuts a `Table` out of the grid, using
framing_rows.py to find the headers and skip summary rows. recipes.py can join a second table to it.
Single cells and units are parsed in numbers.py, dates.py, units.py and text.py.

A study names its own columns, which headers.py finds. In anybody else's table, matching.py finds
them by their meaning, and asks where it cannot tell. Meanings come from vocabulary.py, through
quantities.py for amounts and labels, and results.py for results at several ages.

inputs.py builds the input matrix, for a study's tests (measurements.py), for further tests
(new_tests.py) and for cases to predict (cases.py). materials.py reads a sheet of materials.

Start with `open_table` in table.py, and then `ColumnFinder` in matching.py.
"""
