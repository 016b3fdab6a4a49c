"""The answers to the four questions, in a plant's words."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.data.ingest import MIN_BATCHES
from betonflow.design.ingredients import Ingredients
from betonflow.monitoring import advice, conformity
from betonflow.monitoring.changes import DAYS_BEFORE, LEAST_SIZE, Change
from betonflow.monitoring.forecasts import Forecasts
from betonflow.monitoring.open_batches import LOST_AFTER_DAYS, awaiting_result
from betonflow.monitoring.records import Records
from betonflow.monitoring.rules import Rules
from betonflow.reading.dates import date_in_words
from betonflow.reading.text import counted, listed, quoted, text_of

QUESTIONS = {
    "open": "Which open batches are at risk?",
    "changes": "Has anything changed?",
    "conformity": "Does each class conform?",
    "mixes": "What should each mix change?",
}
# A batch is at risk if it has this chance of falling below its class.
AT_RISK = 0.1
_TOO_FEW = f"results of {MIN_BATCHES} batches, of mixes that were cast at least three times"


class Finding(NamedTuple):
    """`answer` comes before the table, and `notes`, on how to read it, after it."""

    answer: list[str]
    notes: list[str]
    needs_action: bool = False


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
            f"{counted(len(table), 'batch')} await a result. A forecast needs {_TOO_FEW}."
        )
    elif len(at_risk):
        worst = at_risk.iloc[0]
        answer.append(
            f"{len(at_risk):,} of {counted(len(table), 'open batch')} "
            f"{'has' if len(at_risk) == 1 else 'have'} a chance of {AT_RISK:.0%} or more of "
            "falling "
            f"below the class. The worst is {worst['batch']}, at {chance(worst['chance_below'])}."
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
    return Finding(answer, [*notes, *_on_shape(records)], bool(len(at_risk)))


def chance(share: float) -> str:
    """Format a chance without claiming certainty."""
    return "under 1%" if share < 0.005 else "over 99%" if share >= 0.995 else f"{share:.0%}"


def _on_shape(records: Records) -> list[str]:
    if not records.depends_on_shape:
        return []
    if shape := records.study.specimen:
        return [f"Each class is taken at its {shape} strength."]
    return [
        "Nothing says whether the specimens are cubes or cylinders, so each class is taken at its "
        "cube strength, which is the stricter. Say which with --specimen."
    ]


def on_changes(changes: list[Change], records: Records, *, is_followed: bool) -> Finding:
    if not is_followed:
        return Finding([f"That cannot be told yet. It needs {_TOO_FEW}."], [])
    notes = [
        "Each point is a batch's mean result against that of its mix at the same ages, allowing "
        "for its water/binder ratio where that is recorded. A change is reported if it is surely "
        "at least "
        f"{LEAST_SIZE:.0%}, against the {DAYS_BEFORE} days before it, and is clearly more than "
        "chance."
    ]
    if not changes:
        return Finding(["No change in the level of strength or in its scatter was found."], notes)
    recent = [own for own in changes if own.since > records.today - DAYS_BEFORE]
    latest, *earlier = sorted(changes, key=lambda own: -own.since)
    shown = [latest, *(own for own in earlier if own.since > records.today - 365)]
    answer = [_in_words(own, changes) for own in shown]
    return Finding(answer, notes, any(not own.size > 0 for own in recent))


def _in_words(change: Change, changes: list[Change]) -> str:
    day = date_in_words(change.since)
    if np.isnan(change.size):
        return (
            f"The scatter has grown: since {day} it has been about {change.scatter:.1f} times as "
            "large."
        )
    size, where = f"{abs(np.expm1(change.size)):.0%}", f"in {change.mixes}"
    where += "" if change.affected.all() else " only"
    if any(own.since > change.since and own.size == own.size for own in changes):
        return (
            f"Before that, strengths {'fell' if change.size < 0 else 'rose'} by about {size} on "
            f"{day}, {where}."
        )
    side = "lower" if change.size < 0 else "higher"
    return f"Strengths have been about {size} {side} since {day}, {where}."


def on_conformity(table: pd.DataFrame, records: Records, rules: Rules, file: str) -> Finding:
    if not len(table):
        text = "No class is known. The register needs a column such as 'Strength class'."
        return Finding([text], [])
    answer, unit = [], quoted(records.unit or "no unit")
    for verdict, text in {
        conformity.FAILS: "Not conforming",
        conformity.CONFORMS: "Conforming",
        conformity.TOO_FEW: "Not enough results",
        conformity.UNKNOWN_CLASS: "Neither a strength nor a class such as C30/37, so not judged",
        conformity.NO_RULE: f"Not judged, as the rules are not for {unit} (see --unit, --code)",
    }.items():
        if len(names := table.loc[table["verdict"] == verdict, "class"]):
            answer.append(f"{text}: {listed(names.to_numpy(), 12)}.")
    notes = [
        f"This is a calculation from the rules of {text_of(rules.title)} as given in the file "
        f"{text_of(file)}, and is no certificate. Check those rules against your own copy of the "
        "standard and its national annex.",
        f"Each class is assessed on its {records.age:g}-day results of the last "
        f"{rules.period.days} "
        f"days, or on its last {rules.period.results} if those are more. A loss that only the "
        "early "
        "results show is not in this table yet.",
    ]
    if unclassed := (records.batches["class"] == "").sum():
        notes.append(f"Not assessed, for having no class: {counted(unclassed, 'batch')}.")
    fails = (table["verdict"] == conformity.FAILS).any()
    return Finding(answer, [*notes, *_on_shape(records)], bool(fails))


def on_mixes(table: pd.DataFrame, rules: Rules, ingredients: Ingredients | None) -> Finding:
    if not len(table):
        return Finding([f"That cannot be told yet. It needs recent {_TOO_FEW}."], [])
    judged, change = table.dropna(subset="target_mean"), table["cement_change"]
    if not len(judged):
        return Finding(["Without a class, only each mix's level and scatter can be given."], [])
    notes = [
        f"The mean needed is that at which {advice.AIMED_RISK:.0%} of results fall below the "
        "class, or "
        f"the one that {text_of(rules.title)} requires if that is higher. Mixes that were not cast "
        f"in the last {advice.IN_USE_DAYS} days, or have under three batches, are not listed."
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
    notes.append(
        "The water stays as it is, and sand keeps the yield. The range is the 90% interval of the "
        "change that would give just the mean needed. A saving is advised only as far as it is "
        f"{advice.SAVING_CONFIDENCE:.0%} certain, in a class that conforms, and by at most "
        f"{advice.MOST_SAVED:.0%} of the "
        "cement. "
        "Check it against your limits on w/c and cement content, which are not known here."
    )
    notes += ingredients.credits() if ingredients else []
    return Finding(answer or ["No mix needs a change."], notes, bool(len(lacking)))
