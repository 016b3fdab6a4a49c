"""The answers to the four questions, in a plant's words."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.data.ingest import MIN_BATCHES
from betonflow.design.ingredients import Ingredients
from betonflow.monitoring import advice, conformity
from betonflow.monitoring.changes import DAYS_BEFORE, LEAST_SIZE, Change, ScatterChange
from betonflow.monitoring.forecasts import Forecasts
from betonflow.monitoring.open_batches import LOST_AFTER_DAYS, awaiting_result
from betonflow.monitoring.records import Records
from betonflow.monitoring.rules import Rules
from betonflow.reading.dates import date_in_words
from betonflow.reading.text import counted, listed, text_of

QUESTIONS = {
    "open": "Which open batches are at risk?",
    "changes": "Has anything changed?",
    "conformity": "Does each class conform?",
    "mixes": "What should each mix change?",
}
# A batch is at risk if it has this chance of falling below its class.
AT_RISK = 0.1
_NEEDED = f"recent results from {MIN_BATCHES} batches. A mix counts once it has three"


class Finding(NamedTuple):
    """`answer` comes before the table, and `notes`, on how to read it, after it."""

    answer: list[str]
    notes: list[str]
    needs_action: bool = False


TOO_EARLY = Finding([f"That cannot be told yet. It needs {_NEEDED}."], [])


def heading(title: str, today: pd.Timestamp, synthetic: bool) -> str:
    day = date_in_words((today - pd.Timestamp(0)).days)
    return f"Production on {day}, from {text_of(title)}" + " (synthetic data)" * synthetic


def on_open_batches(table: pd.DataFrame, records: Records, found: Forecasts | None) -> Finding:
    at_risk, unjudged = table[table["chance_below"] >= AT_RISK], table["chance_below"].isna().sum()
    answer, notes = [], []
    if not len(table):
        answer.append(f"No batch awaits its {records.age:g}-day result.")
    elif found is None:
        answer.append(
            f"No forecast yet for {counted(len(table), 'open batch')}. It needs {_NEEDED}."
        )
    elif len(at_risk):
        worst = at_risk.iloc[0]
        answer.append(
            f"{len(at_risk):,} of {counted(len(table), 'open batch')} "
            f"{'has' if len(at_risk) == 1 else 'have'} a chance of {AT_RISK:.0%} or more of "
            f"falling below the class. The worst is {worst['batch']}, at "
            f"{chance(worst['chance_below'])}."
        )
    elif unjudged < len(table):
        answer.append(
            f"None of {counted(len(table) - unjudged, 'open batch')} has a chance of {AT_RISK:.0%} "
            "or more of falling below its class."
        )
    if found and unjudged:
        answer.append(
            f"No chance can be given for {counted(unjudged, 'open batch')}, for lack of a class or "
            "of a forecast."
        )
    if found and len(table):
        notes.append(
            f"The forecast is of the {records.age:g}-day result, with its "
            f"{found.model.calibration.level:.0%} interval, given the batch's early results."
        )
    if len(lost := awaiting_result(records)[1]):
        names = listed(records.batches["batch"].to_numpy()[lost][::-1])
        notes.append(
            f"Not listed, because the result is over {LOST_AFTER_DAYS} days overdue: {names}."
        )
    return Finding(answer, [*notes, *filter(None, [records.shape_note])], bool(len(at_risk)))


def chance(share: float) -> str:
    """Format a chance without claiming certainty."""
    return "under 1%" if share < 0.005 else "over 99%" if share >= 0.995 else f"{share:.0%}"


def on_changes(changes: list[Change], scatter: ScatterChange | None, today: float) -> Finding:
    notes = [
        "Each point is one batch: how far its results are above or below its mix's usual strength "
        "at the same age, allowing for its water/binder ratio. A change is reported when it is "
        f"clearly more than {LEAST_SIZE:.0%} from the previous {DAYS_BEFORE} days."
    ]
    answer = []
    for k, change in enumerate(reversed(changes)):
        size, day = f"{abs(np.expm1(change.size)):.0%}", date_in_words(change.since)
        where = f"in {change.mixes}" + ("" if change.affected.all() else " only")
        side, verb = ("lower", "fell") if change.size < 0 else ("higher", "rose")
        if k == 0:
            answer.append(f"Strengths have been about {size} {side} since {day}, {where}.")
        elif change.since > today - 365:
            answer.append(f"Before that, strengths {verb} by about {size} on {day}, {where}.")
    if scatter:
        answer.append(
            f"The scatter has grown: since {date_in_words(scatter.since)} it has been about "
            f"{scatter.ratio:.1f} times as large."
        )
    harmful = [own.since for own in changes if own.size < 0] + ([scatter.since] if scatter else [])
    nothing = ["No change in the level of strength or in its scatter was found."]
    return Finding(answer or nothing, notes, any(day > today - DAYS_BEFORE for day in harmful))


def on_conformity(table: pd.DataFrame, records: Records, rules: Rules, file: str) -> Finding:
    if not len(table):
        text = "No class is known. The register needs a column such as 'Strength class'."
        return Finding([text], [])
    answer, unit = [], text_of(records.unit)
    table = table[table["remark"] != conformity.NOT_IN_USE]
    for verdict, text in {
        conformity.FAILS: "Not conforming",
        conformity.CONFORMS: "Conforming",
        conformity.TOO_FEW: "Not enough results",
        conformity.UNKNOWN_CLASS: "Neither a strength nor a class such as C30/37, so not judged",
        conformity.NO_RULE: f"The rules have no limits in {unit or 'an unknown unit'} for",
    }.items():
        classes = table.loc[table["verdict"] == verdict, "class"]
        if names := [f"{name} {unit}".strip() if name.isdecimal() else name for name in classes]:
            answer.append(f"{text}: {listed(names, 12)}.")
    notes = [
        f"This is a calculation from the rules of {text_of(rules.title)} as given in the file "
        f"{text_of(file)}, and is no certificate. The rules that come with betonflow are from "
        "secondary sources: check them against the standard and your national annex.",
        f"Each class is assessed on its {records.age:g}-day results of the last "
        f"{rules.period.days} days, going further back if needed to reach {rules.period.results} "
        "results. A loss that only the early results show is not in this table yet.",
    ]
    if unclassed := (records.batches["class"] == "").sum():
        notes.append(f"Not assessed, for having no class: {counted(unclassed, 'batch')}.")
    late = conformity.results_at_other_ages(records, rules)
    is_low = late["result"] < late["specified"]
    for sentences, text, batches in (
        (answer, "Tested too late to be assessed, and below the class even then", late[is_low]),
        (notes, "Not assessed, for being tested at a later age", late[~is_low]),
    ):
        if named := [f"{b.batch} ({b.result:g} at {b.age:g} days)" for b in batches.itertuples()]:
            sentences.append(f"{text}: {listed(named, 12)}.")
    fails = (table["verdict"] == conformity.FAILS).any() or is_low.any()
    return Finding(answer, [*notes, *filter(None, [records.shape_note])], bool(fails))


def on_mixes(table: pd.DataFrame, rules: Rules, ingredients: Ingredients | None) -> Finding:
    if not len(table):
        return TOO_EARLY
    judged, change = table.dropna(subset="target_mean"), table["cement_change"]
    if not len(judged):
        return Finding(["Without a class, only each mix's level and scatter can be given."], [])
    notes = [
        f"The mean needed is that at which {advice.AIMED_RISK:.0%} of results fall below the "
        f"class, or the one that {text_of(rules.title)} requires if that is higher. Mixes that "
        f"were not cast in the last {conformity.IN_USE_DAYS} days, or have under three batches, "
        "are not listed."
    ]
    lacking = judged.loc[judged["margin"] < 0, "mix"].to_numpy()
    if change.isna().all():
        text = (
            f"Below the mean needed: {listed(lacking, 12)}."
            if len(lacking)
            else "Every mix has the mean that it needs."
        )
        notes.append("Without the amounts of cement and water, only the margins can be given.")
        return Finding([text], notes, bool(len(lacking)))
    answer = [
        f"{text} {listed(table.loc[rows, 'mix'].to_numpy(), 12)}."
        for text, rows in (("Add cement to", change > 0), ("Cement can be saved in", change < 0))
        if rows.any()
    ]
    if len(unknown := table.loc[(table["margin"] < 0) & change.isna(), "mix"].to_numpy()):
        answer.append(
            f"Below the mean needed, with no estimate of the cement: {listed(unknown, 12)}."
        )
    notes.append(
        "The water stays as it is, and sand keeps the yield. The range is the 90% interval of the "
        "change that would give just the mean needed. A saving is advised only as far as it is "
        f"{advice.SAVING_CONFIDENCE:.0%} certain, in a class that conforms, and by at most "
        f"{advice.MOST_SAVED:.0%} of the cement. Check it against your limits on w/c and cement "
        "content, which are not known here."
    )
    notes += [ingredients.whose_factors()] if ingredients else []
    return Finding(answer or ["No mix needs a change."], notes, bool(len(lacking)))
