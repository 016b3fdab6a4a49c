"""What a study says that its user should look at again."""

from collections.abc import Iterator

import numpy as np

from betonflow.config.study import Input, Study
from betonflow.data.dataset import Dataset
from betonflow.data.ingest import group_recipes
from betonflow.drafting.columns import Column, profile
from betonflow.drafting.derived import made_from_target, redundant
from betonflow.drafting.grouping import SUSPICIOUS
from betonflow.drafting.labels import FEW_LEVELS, not_an_input
from betonflow.drafting.leaks import gives_away
from betonflow.drafting.roles import find_age
from betonflow.drafting.typos import suspect_cells
from betonflow.reading.table import Table
from betonflow.reading.text import counted, listed, quoted


def doubts(study: Study, table: Table, dataset: Dataset) -> Iterator[str]:
    used = table.take(np.isin(table.rows, dataset.rows))
    target, *columns = (profile(used, j) for j in used.locate([study.target, *study.inputs]))
    yield from _about_inputs(dict(zip(columns, study.inputs, strict=True)), target)
    yield from _about_mixes(study, dataset)
    if not study.target.unit:
        yield "The target has no unit. Give one with --unit (`target.unit` in a study file)."
    yield from suspect_cells(study, dataset)


def _about_inputs(inputs: dict[Column, Input], target: Column) -> Iterator[str]:
    roles = {column: item.role for column, item in inputs.items() if item.role}
    quantities = [column for column, item in inputs.items() if not item.levels]
    reasons = redundant(quantities, roles)
    for column, reason in reasons.items():
        yield (
            f"{quoted(column.header)}: {reason}. Remove it or one of its parts from `inputs`, or "
            "what-if curves will show mixes that cannot exist."
        )
    others = [column for column in quantities if roles.get(column) != "age"]
    leaks = {c: f"gives the target away: {r}" for c, r in made_from_target(others, target).items()}
    for column, item in inputs.items():
        fault = None if item.role else not_an_input(column, None) or gives_away(column, target)
        if fault := fault or leaks.get(column):
            yield f"{quoted(column.header)} is an input, but `init` would leave it out ({fault})."
        elif column in quantities and not item.role and not item.unit and _like_codes(column):
            yield (
                f"{quoted(column.header)} is read as a quantity. If its numbers are codes, give "
                "it `levels` in the study file."
            )
    age = None if "age" in roles.values() else find_age([c for c in quantities if c not in roles])
    if age and not inputs[age].measured:
        yield f"{quoted(age.header)} looks like the age, but has no `role: age`."
    units = {
        item.unit.replace("mL", "g").replace("L", "kg")
        for item in inputs.values()
        if item.role not in (None, "age")
    }
    if len(units - {""}) > 1:
        yield f"Ingredients must share a unit, but have {listed(sorted(units - {''}))}."


def _about_mixes(study: Study, dataset: Dataset) -> Iterator[str]:
    mixes = int(dataset.groups.max()) + 1
    if mixes > SUSPICIOUS * len(dataset):
        yield (
            f"{len(dataset):,} rows make {mixes:,} mixes. If rows do share mixes, the scores on "
            "new mixes will be too good: name the mix with --group or the age with --age "
            "(`group`, `role: age` or `measured: true` in a study file)."
        )
    if study.group:
        recipes = group_recipes(dataset.X, study.inputs)
        pairs = np.unique(np.column_stack([recipes, dataset.groups]), axis=0)
        if shared := int((np.bincount(pairs[:, 0]) > 1).sum()):
            yield (
                f"{quoted(study.group)} gives different names to equal inputs "
                f"({counted(shared, 'recipe')}); these count as different mixes. To join them, set "
                "`join_equal: true` in the study file."
            )
    if repeats := int(dataset.frame().duplicated().sum()):
        yield f"Exact repeats of an earlier row: {counted(repeats, 'row')}, kept."


def _like_codes(column: Column) -> bool:
    values = column.filled
    if not column.whole or not 3 <= column.distinct <= FEW_LEVELS:
        return False
    return values.min() in (0, 1) and values.max() - values.min() + 1 == column.distinct
