"""What a study says that its user should look at again."""

import re
from collections.abc import Iterator

import numpy as np

from betonflow.config.study import Input, Study
from betonflow.data.dataset import Dataset
from betonflow.data.ingest import group_recipes
from betonflow.drafting.columns import Column, Verdict
from betonflow.drafting.labels import FEW_LEVELS
from betonflow.drafting.roles import proposed
from betonflow.drafting.typos import suspect_cells
from betonflow.mix.materials import PER_VOLUME
from betonflow.mix.roles import INGREDIENTS
from betonflow.reading.ages import age_in
from betonflow.reading.table import Table
from betonflow.reading.text import counted, listed, quoted, setting

# The signs of units are the same in every likely code page.
_LETTER = re.compile("[^\\x00-\\x7f°²³µ]")


def doubts(study: Study, table: Table, dataset: Dataset) -> Iterator[str]:
    """Those that do not rest on the verdict on a column."""
    texts = [*table.headers, *(name for i in study.inputs for name in (i.levels or {}).values())]
    if table.encoding_guessed and (foreign := [quoted(t) for t in texts if _LETTER.search(t)]):
        yield (
            f"The file does not say which letters it uses. If {listed(foreign)} look wrong, use "
            f"{setting('encoding')}."
        )
    amounts = [item for item in study.inputs if item.role in INGREDIENTS]
    units = {item.unit.replace("mL", "g").replace("L", "kg") for item in amounts} - {""}
    if len(units) > 1:
        yield f"Ingredients must share a unit, but have {listed(sorted(units))}."
    if not {item.role for item in study.inputs} & {"water", "water_binder_ratio"} and amounts:
        yield (
            "No column was recognised as the water, so nothing keeps strength from rising with "
            "it. If one is, use --role COLUMN=water, or COLUMN=water_binder_ratio for a ratio."
        )
    if not amounts and sum(item.unit in PER_VOLUME for item in study.inputs) > 1:
        yield "No column was recognised as a binder. If one is, use --role COLUMN=cement."
    if len(ages := study.target.ages) and not all(a and a.stated for a in map(age_in, ages)):
        yield (
            f"The numbers in {listed([quoted(header) for header in ages])} are taken as ages in "
            "days. If they are not, give the other columns to --ignore."
        )
    yield from _about_mixes(study, dataset)
    if not study.target.unit:
        yield "The target has no unit. Give one with --unit (`target.unit` in a study file)."
    yield from suspect_cells(study, dataset)


def about_column(column: Column, verdict: Verdict, item: Input | None) -> Iterator[str]:
    """`verdict` is what `init` makes of the column, and `item` what the study does."""
    name = quoted(column.header)
    if (verdict.use == "input") == bool(item) and verdict.role == (item and item.role):
        yield from filter(None, [verdict.doubt])
    if not item:
        return
    if verdict.use == "left out" and not item.role:
        derived = verdict.why.startswith("follows from")
        yield f"{name} is an input, but `init` would leave it out ({verdict.why})." + derived * (
            " With all of these as inputs, what-if curves show mixes that cannot exist."
        )
    elif verdict.role == "age" and not (item.role or item.measured or item.levels):
        yield f"{name} looks like the age, but has no `role: age`."
    elif not (item.role or item.unit or item.levels) and _like_codes(column):
        yield f"{name} is read as a quantity. If its numbers are codes, give it `levels`."


def _about_mixes(study: Study, dataset: Dataset) -> Iterator[str]:
    if study.group and not study.join_equal:
        recipes = group_recipes(dataset.X, study.inputs)
        pairs = np.unique(np.column_stack([recipes, dataset.groups]), axis=0)
        if shared := int((np.bincount(pairs[:, 0]) > 1).sum()):
            yield (
                f"{quoted(study.group)} gives different names to equal inputs "
                f"({counted(shared, 'recipe')}); these count as different mixes. To join them, set "
                "`join_equal: true` in the study file."
            )


def _like_codes(column: Column) -> bool:
    values = column.filled
    if not column.whole or not 3 <= column.distinct <= FEW_LEVELS or proposed(column):
        return False
    return values.min() in (0, 1) and values.max() - values.min() + 1 == column.distinct
