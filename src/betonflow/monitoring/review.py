"""Reviewing a plant's production on one day: the four tables, and what must be said with them."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from betonflow.config.study import CaseLayout, Layout, Shape, Study
from betonflow.data.ingest import MIN_BATCHES
from betonflow.design.ingredients import Ingredients
from betonflow.drafting.account import doubts, short_account
from betonflow.drafting.direct import TableSource, draft_table
from betonflow.drafting.draft import Draft
from betonflow.errors import UserError
from betonflow.files import StrPath, mark_synthetic
from betonflow.monitoring import advice, findings
from betonflow.monitoring.changes import (
    ALL_MIXES,
    Change,
    ScatterChange,
    batch_means,
    find_changes,
    level_corrections,
)
from betonflow.monitoring.conformity import conformity
from betonflow.monitoring.forecasts import Forecasts, brought_up_to_date, read_batches
from betonflow.monitoring.open_batches import open_batches
from betonflow.monitoring.records import Records, records_of
from betonflow.monitoring.rules import load_rules
from betonflow.monitoring.specimens import doubtful_specimens
from betonflow.predictor.direct import train_blend
from betonflow.predictor.model import SavedModel, load_model
from betonflow.predictor.refusals import amount_unit
from betonflow.reading.cases import Rows
from betonflow.reading.materials import read_materials
from betonflow.reading.measurements import UntestedNote
from betonflow.reading.text import quoted

TABLES = ("open", "changes", "conformity", "mixes", "specimens")
_DATES = ("cast", "due", "since", "noticed", "first", "last")


@dataclass(frozen=True, repr=False)
class Review:
    """A plant's production as it stood on one day. docs/production.md describes each column.

    Attributes
    ----------
    open : the batches that await their result, the likeliest to fail first.
    changes : the steps in the level of strength, and any growth of its scatter.
    conformity : each class against the acceptance rules.
    mixes : each mix's level, and the cement to add or save.
    specimens : the specimens that disagree with the others of their batch.
    history : each batch's strength, as a share above or below its mix's usual one.
    findings : for each of the first four tables, its answer and then its notes, in sentences.
    remarks, doubts : how the register was read, and what should be checked about that.
    """

    title: str
    today: pd.Timestamp
    unit: str
    amount_unit: str
    synthetic: bool
    open: pd.DataFrame
    changes: pd.DataFrame
    conformity: pd.DataFrame
    mixes: pd.DataFrame
    specimens: pd.DataFrame
    history: pd.DataFrame
    findings: Mapping[str, findings.Finding]
    remarks: list[str]
    doubts: list[str]

    def __repr__(self) -> str:
        answers = [sentence for own in self.findings.values() for sentence in own.answer]
        return "\n".join(
            [findings.heading(self.title, self.today, self.synthetic), *self.doubts, *answers]
        )


def monitor(
    register: TableSource,
    target: str | None = None,
    *,
    today: str | datetime.date | None = None,
    model: SavedModel | StrPath | None = None,
    code: StrPath | None = None,
    materials: Rows | None = None,
    columns: Mapping[str, str] | None = None,
    extend: bool = False,
    **options: Any,
) -> Review:
    """Review a plant's register, as `betonflow monitor` does. Nothing is asked.

    Parameters
    ----------
    register : a CSV or workbook, or a DataFrame, with casting dates and results.
    target : the header of the results that count; by default the 28-day strength is looked for.
    today : review the register as it stood on this day; by default its latest.
    model : a saved blend, which is brought up to date; by default one is trained.
    code : "en206", "aci318" or a file of acceptance rules; by default as the unit suggests.
    materials : the ingredients' densities, CO₂ factors and prices, as for `design_mix`.
    columns, extend : as for the `model`'s `adapt`.
    **options : the options of `init`, such as `date="Poured"` or `specimen="cube"`.
    """
    return review_draft(
        draft_table(_with_row_numbers(register), target, **options),
        today=today,
        model=model,
        code=code,
        materials=materials,
        layout=CaseLayout.of(None, columns),
        extend=extend,
    )


def _with_row_numbers(register: TableSource) -> TableSource:
    """A frame's index names its rows, unless two of them would have the same name."""
    if isinstance(register, pd.DataFrame) and not register.index.is_unique:
        return register.reset_index(drop=True)
    return register


def review_draft(
    draft: Draft,
    *,
    today: str | datetime.date | None,
    ask_shape: Callable[[], Shape | None] = lambda: None,
    **options: Any,
) -> Review:
    """Review a drafted register. `ask_shape` is called if a class depends on an unknown shape."""
    clean, day, study = draft.clean(), _day(today), draft.study
    records = records_of(study, draft.table, clean.data, day)
    if records.is_shape_assumed and (shape := ask_shape()):
        records = records_of(
            study.model_copy(update={"specimen": shape}), draft.table, clean.data, day
        )
    remarks = [text for text in short_account(draft, clean) if not isinstance(text, UntestedNote)]
    if day is not None:
        remarks.insert(0, "These notes are on the whole register, with any rows of later days.")
    return review(records, remarks=remarks, doubts=doubts(draft, clean), **options)


def review(
    records: Records,
    *,
    model: SavedModel | StrPath | None = None,
    code: StrPath | None = None,
    materials: Rows | None = None,
    layout: Layout | None = None,
    extend: bool = False,
    remarks: Sequence[str] = (),
    doubts: Sequence[str] = (),
) -> Review:
    """Answer the four questions for records that are already read. See `monitor` for options."""
    study = records.study
    rules, rules_file = load_rules(code, records.unit)
    found = _forecasts(records, model, layout, extend=extend)
    ingredients = _ingredients(found.model, materials, layout) if found else None
    classes = conformity(records, rules)
    changes, scatter, factors = list[Change](), None, np.ones(len(records.batches))
    mixes, history = pd.DataFrame(columns=advice.COLUMNS), pd.DataFrame(columns=["cast", "share"])
    on_changes = findings.TOO_EARLY
    if found and found.residuals["batch"].nunique() >= MIN_BATCHES:
        changes, scatter = find_changes(found)
        corrections = level_corrections(found, changes)
        latest = changes[-1].since if changes else np.inf
        factors = np.exp(corrections[0] * (records.batches["cast"].to_numpy() >= latest))
        since = scatter.since if scatter else -np.inf
        mixes = advice.advice(found, rules, classes, corrections, since, ingredients)
        history = _history(found, changes)
        on_changes = findings.on_changes(changes, scatter, records.today)
    tables = {
        "open": open_batches(records, found, factors),
        "changes": _changes_table(changes, scatter),
        "conformity": classes,
        "mixes": mixes,
        "specimens": doubtful_specimens(records, found, rules),
        "history": history,
    }
    said = {
        "open": findings.on_open_batches(tables["open"], records, found),
        "changes": on_changes,
        "conformity": findings.on_conformity(tables["conformity"], records, rules, rules_file),
        "mixes": findings.on_mixes(mixes, rules, ingredients),
    }
    synthetic = study.data.synthetic or bool(found and found.model.card.synthetic)
    return Review(
        study.data.file or study.title,
        pd.Timestamp(records.today, unit="D"),
        study.target.unit,
        cement_unit(study),
        synthetic,
        **{name: mark_synthetic(_with_dates(t), synthetic=synthetic) for name, t in tables.items()},
        findings=said,
        remarks=[*remarks, *_on_model(found, is_given=model is not None)],
        doubts=[*records.doubts, *doubts],
    )


def cement_unit(study: Study) -> str:
    return next((item.unit for item in study.inputs if item.role == "cement"), "")


def _day(today: str | datetime.date | None) -> float | None:
    try:
        date = datetime.date.fromisoformat(today) if isinstance(today, str) else today
    except ValueError:
        raise UserError(f"--today {quoted(today)} needs the form 2026-07-15.") from None
    return None if date is None else float((pd.Timestamp(date) - pd.Timestamp(0)).days)


def _forecasts(
    records: Records, model: SavedModel | StrPath | None, layout: Layout | None, *, extend: bool
) -> Forecasts | None:
    """Train a model, or bring the given one up to date. With too few results, return None."""
    if model is not None:
        saved = model if isinstance(model, SavedModel) else load_model(model)
        return brought_up_to_date(records, saved, layout, extend=extend)
    if len(np.unique(records.batch_of_test)) < MIN_BATCHES:
        return None
    study = records.study
    return read_batches(records, train_blend(records.data, study.legend, study.labelling))


def _ingredients(
    model: SavedModel, materials: Rows | None, layout: Layout | None
) -> Ingredients | None:
    if materials is None and amount_unit(model.card.inputs) is None:
        return None
    found = Ingredients.of(model.card.inputs)
    return found if materials is None else found.with_materials(read_materials(materials, layout))


def _changes_table(changes: list[Change], scatter: ScatterChange | None) -> pd.DataFrame:
    lines: list[dict[str, Any]] = []
    for own in changes:
        size, low, high = np.expm1(own.size + own.error * np.array([0, -1.645, 1.645]))
        lines.append(vars(own) | {"size": size, "size_low": low, "size_high": high})
    if scatter:
        lines.append({"since": scatter.since, "mixes": ALL_MIXES, "scatter": scatter.ratio})
    columns = ["since", "size", "size_low", "size_high", "noticed", "mixes", "scatter"]
    return pd.DataFrame(lines, columns=columns)


def _history(found: Forecasts, changes: list[Change]) -> pd.DataFrame:
    """Return each batch's `share` above its mix's strength before the first change."""
    batches, records = batch_means(found.residuals), found.records
    first = batches[batches["cast"] < min((own.since for own in changes), default=np.inf)]
    latest = next((own for own in reversed(changes) if not own.affected.all()), None)
    is_affected = latest.affected[batches.index] if latest else np.zeros(len(batches), bool)
    # The model's means are pulled down by a change in some mixes, so those have their own baseline.
    baselines = first["value"].groupby(is_affected[: len(first)]).median()
    baseline = pd.Series(is_affected).map(baselines).fillna(first["value"].median()).to_numpy()
    return pd.DataFrame(
        {
            "cast": batches["cast"],
            "share": np.expm1(batches["value"] - baseline),
            "early_only": ~batches.index.isin(records.batch_of_test[~records.is_early]),
            "group": np.where(is_affected, latest.mixes if latest else "", ""),
        }
    ).reset_index(drop=True)


def _with_dates(table: pd.DataFrame) -> pd.DataFrame:
    dates = table.columns.intersection(_DATES)
    return table.assign(
        **{c: pd.to_datetime(np.floor(table[c].astype(float)), unit="D") for c in dates}
    )


def _on_model(found: Forecasts | None, *, is_given: bool) -> list[str]:
    if found is None:
        return []
    card = found.model.card
    said = [f"The model: {card.origin} {card.error_statement} {card.interval_statement}"]
    return [*said, *(f"For the model: {text}" for text in found.remarks if is_given)]
