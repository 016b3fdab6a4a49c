"""Joining a table of recipes, with a row for each mix code, to a table of tests."""

from dataclasses import replace

import numpy as np
import pandas as pd

from betonflow.config.study import Variable
from betonflow.errors import UserError
from betonflow.reading.headers import matches
from betonflow.reading.quantities import names_label
from betonflow.reading.table import Table
from betonflow.reading.text import keys_of, listed, quoted, rows_named
from betonflow.reading.units import split_header
from betonflow.reading.vocabulary import Vocabulary

# A few rows, such as a new trial mix, can be done without. More suggest the wrong table of recipes.
_MOST_WITHOUT_RECIPE = 0.05


def code_column(recipes: Table, header: str, vocabulary: Vocabulary) -> int | None:
    """Return the recipes' column of mix codes: that with the tests' `header`, or the only one."""
    found = matches(Variable(column=header), recipes.headers) or [
        j
        for j, own in enumerate(recipes.headers)
        for meaning in [vocabulary.read(split_header(own)[0])]
        if names_label(meaning, "mix") or meaning.only("tag")
    ]
    return found[0] if len(found) == 1 else None


def join_recipes(tests: Table, recipes: Table, header: str, recipes_header: str) -> Table:
    """Give each row of `tests` the columns of its recipe. The headers are those of the mix codes.

    Where both tables have a column, the tests' own values stand, and the recipe fills the blanks.
    """
    (own,) = tests.locate([Variable(column=header)])
    (theirs,) = recipes.locate([Variable(column=recipes_header)])
    codes = pd.Index(keys_of(recipes.cells[:, theirs]))
    named = np.flatnonzero(codes != "")
    if (twice := codes[named].duplicated()).any():
        raise recipes.fault(int(named[twice.argmax()]), theirs, "has a second recipe")
    found = codes[named].get_indexer(keys_of(tests.cells[:, own]))
    unknown = found < 0

    added, filled = [], []
    tests = replace(tests, cells=tests.cells.copy(order="F"))
    for j, name in enumerate(recipes.headers):
        if j == theirs or not name:
            continue
        values = np.where(unknown, "", recipes.cells[named[found], j])
        if present := matches(Variable(column=name), tests.headers):
            blank = tests.cells[:, present[0]] == ""
            tests.cells[blank, present[0]] = values[blank]
            filled.append(quoted(name))
        else:
            tests = tests.with_column(name, recipes.units[j], values)
            added.append(quoted(name))
    notes = []
    if added and unknown.any():
        missing = listed([quoted(code) for code in pd.unique(tests.cells[unknown, own])])
        problem = f"{recipes.origin} has no recipe for {missing}"
        if unknown.mean() > _MOST_WITHOUT_RECIPE:
            raise UserError(
                f"{problem}, which {tests.origin} has in {rows_named(tests.rows[unknown])}."
            )
        notes.append(f"{problem}, so these are left out: {rows_named(tests.rows[unknown])}.")
        tests = tests.take(~unknown)
    if added:
        notes.append(f"Joined by {quoted(header)} from {recipes.origin}: {listed(added, 20)}.")
    if filled:
        notes.append(f"{recipes.origin} only fills blanks in {listed(filled, 20)}.")
    return replace(tests, notes=(*tests.notes, *notes))
