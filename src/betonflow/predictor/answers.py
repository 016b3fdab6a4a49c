"""The columns that `predict` adds to a table of cases, and its remarks on them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from betonflow.config.study import SHAPES, Shape
from betonflow.errors import UserError
from betonflow.models.hierarchy.early import Early
from betonflow.models.hierarchy.model import Labels, Located
from betonflow.predictor import early_results
from betonflow.predictor.case_labels import labels_of, with_recipes
from betonflow.predictor.cautions import cautions
from betonflow.predictor.forecaster import Forecaster, Novelty
from betonflow.predictor.reach import age_to_reach, maturity_factor
from betonflow.predictor.specified import (
    check_plausible,
    known_shape,
    read_specified,
    shape_remarks,
)
from betonflow.reading.cases import Cases
from betonflow.reading.matching import ColumnFinder
from betonflow.reading.text import listed, quoted, rows_named, text_of

TOO_FEW_MIXES = (
    "No prediction: the model has too few mixes to say anything about one that it does not know."
)
FAR_FROM_NAMED = "Its amounts are far from those of the mix that it names."
OFF_RECIPE = (
    "Its amounts differ from its mix's recipe by more than weighing would explain. Only its "
    "water/binder ratio is allowed for."
)
# The temperatures, in °C, at which concrete hardens as the maturity function says.
_TEMPERATURES = (0, 60)


@dataclass(frozen=True)
class Questions:
    """What is asked about the cases, as by the options of `predict`.

    `specified` is a value, a class or a header. `early` maps an age to the header of the results at
    it, or to one result for all cases.
    """

    level: float | None = None
    specified: float | str | None = None
    reach: float | None = None
    early: Mapping[float, str | float] = field(default_factory=dict)
    temperature: float | None = None
    specimen: Shape | None = None

    def check(self, model: Forecaster) -> None:
        if self.level is not None and not 0.5 <= self.level <= 0.999:
            raise UserError(f"The level is from 0.5 to 0.999, such as 0.95; not {self.level:g}.")
        least = 0 if model.card.target.strength else -np.inf
        if self.reach is not None and not least < self.reach < np.inf:
            raise UserError(f"`reach` cannot be {self.reach:g}.")
        check_plausible(model.card, np.nan if self.reach is None else self.reach)
        if self.early or self.reach is not None:
            model.require_posterior(
                "An early result" if self.early else "The age to reach a strength"
            )
        if not model.card.age and (self.early or (self.reach, self.temperature) != (None, None)):
            raise UserError(
                "An early result, `reach` and `temperature` need a model with an age, and this "
                "one has none."
            )
        if not all(0 < age < np.inf for age in self.early):
            raise UserError("An early result's age must be a positive number.")
        low, high = _TEMPERATURES
        if self.temperature is not None and not low <= self.temperature <= high:
            raise UserError(
                f"The temperature is the concrete's, from {low} to {high} °C; not "
                f"{self.temperature:g}."
            )
        if self.specimen not in (None, *SHAPES):
            raise UserError(f"The specimen is a cube or a cylinder, not {quoted(self.specimen)}.")

    @property
    def maturity(self) -> float:
        return 1.0 if self.temperature is None else maturity_factor(self.temperature)


class Completed(NamedTuple):
    """The cases as they were given, with the answers, and remarks on how they were answered."""

    table: pd.DataFrame
    remarks: list[str]


def complete(model: Forecaster, cases: Cases, questions: Questions) -> Completed:
    questions.check(model)
    card, finder, remarks = model.card, cases.finder, list(cases.notes)
    labels = labels_of(model, finder)
    X, specified = with_recipes(model, cases.X, labels), None
    if (filled := (np.nan_to_num(X) != np.nan_to_num(cases.X)).any(axis=1)).any():
        where = rows_named(cases.columns.index[filled])
        remarks.append(f"In {where}, amounts that are not given are those of the mix's recipe.")
    early = early_results.read_early(model, finder, X, labels, questions.early)
    if questions.specified is not None:
        found = read_specified(card, finder, questions.specified)
        specified = found.on(shape := questions.specimen or known_shape(card, finder))
        check_plausible(card, specified)
        remarks += shape_remarks(card, shape) if found.depends_on_shape else []
    added = answer(model, X, questions, labels, early, specified)
    added["warning"] = (added["warning"] + unknown_ingredients(finder)).str.lstrip()
    if (lost := np.isinf(added["upper"].to_numpy())).any():
        where = rows_named(cases.columns.index[lost])
        raise UserError(f"An input in {where} is too large to compute with. Check its value.")
    if card.synthetic:
        added["data"] = "synthetic"
    table = cases.columns.rename(columns=_make_room(list(cases.columns), list(added)))
    # The copy joins a wide table's blocks, without which pandas warns.
    table = table.copy().assign(**{name: added[name].array for name in added})
    remarks += [
        *finder.remarks(),
        *_unknown_names(model, finder, labels),
        *_on_questions(questions),
    ]
    return Completed(table, remarks)


def answer(
    model: Forecaster,
    X: np.ndarray,
    questions: Questions,
    labels: Labels | None = None,
    early: Early | None = None,
    specified: np.ndarray | None = None,
) -> pd.DataFrame:
    """Answer for a matrix of inputs in the card's order. `specified` has a value for each row."""
    card, level = model.card, questions.level or model.calibration.level
    labels = labels or model.labels(len(X))
    X = X * [questions.maturity if role == "age" else 1 for role in card.roles]
    with np.errstate(all="ignore"):
        refusals, on_volume = _refusals(model, X, labels, early)
        rows = np.flatnonzero(refusals == "")
        X, labels, early = X[rows], labels.take(rows), early and early.take(rows)
        forecast, novelty, cases, moments = model.outlook(X, labels, early)
        lower, upper = forecast.interval(level)
        found = {
            "prediction": forecast.predicted,
            "lower": lower,
            "upper": np.nan_to_num(upper, nan=np.inf, posinf=np.inf),
        }
        is_floored = (forecast.predicted == 0) & card.target.strength & (model.hierarchy is None)
        # A batch is judged by its recipe, since its weights may lie a little outside the range.
        # What was measured on it is judged as given, and a blank stands for the mix's usual value.
        defines_mix = np.array([item.defines_mix for item in card.inputs])
        as_given = ~cases.is_batch[:, None] | model.domain.outside(cases.X)
        judged = np.where(np.where(defines_mix, as_given, ~np.isnan(X)), X, cases.X)
        said = cautions(judged, card.inputs, model.domain, is_floored) + " " + on_volume[rows]
        said += _on_named_mixes(model, X, labels, cases)
        if early and moments:
            said += early_results.warnings(model, early, moments)
        if specified is not None:
            found["chance_below"] = forecast.chance_below(specified[rows])
        if questions.reach is not None:
            ages = age_to_reach(model, X, labels, early, questions.reach, level, questions.maturity)
            said[np.isnan(ages)] += (
                f" The lower limit is not {card.amount(questions.reach)} at any tested age."
            )
            found["age_to_reach"] = ages
    table = pd.DataFrame(found, rows).reindex(range(len(refusals)))
    refusals[rows] = [" ".join(text.split()) for text in said]
    table["warning"] = pd.Series(refusals, dtype=object)
    if card.source or model.known_mixes:
        names = np.array([own.label for own in Novelty], object)
        table["interval_for"] = pd.Series(names[novelty], rows, object).reindex(
            table.index, fill_value=""
        )
    return table


def _on_named_mixes(model: Forecaster, X: np.ndarray, labels: Labels, cases: Located) -> np.ndarray:
    """Warn where a case's amounts are not those of the mix that it names."""
    said, rows = np.full(len(X), "", object), np.flatnonzero(labels.mixes >= 0)
    if model.known_mixes and len(rows):
        fits = model.known_mixes.is_within_weighing(X[rows])[
            np.arange(len(rows)), labels.mixes[rows]
        ]
        said[rows[~fits]] = f" {OFF_RECIPE}"
        is_taken_for_it = (labels.mixes == cases.mixes) & cases.is_batch
        said[rows[~is_taken_for_it[rows]]] = f" {FAR_FROM_NAMED}"
    return said


def impossible_mixes(model: Forecaster, X: np.ndarray) -> np.ndarray:
    """Return a mask of the cases that no concrete can be."""
    return (
        model.possible.judge(X, model.card.inputs)[0] != ""
        if model.possible
        else np.zeros(len(X), bool)
    )


def _refusals(
    model: Forecaster, X: np.ndarray, labels: Labels, early: Early | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return why each case gets no prediction, and a warning on its volume; "" for none."""
    refusals, on_volume = np.full((2, len(X)), "", object)
    if model.possible:
        refusals, on_volume = model.possible.judge(X, model.card.inputs)
    if model.card.only_known_mixes and model.known_mixes:
        refusals[~model.locate(X, labels).is_batch] = TOO_FEW_MIXES
    if early:
        refusals = np.where(refusals == "", early_results.refusals(model, X, early), refusals)
    return refusals, on_volume


def unknown_ingredients(finder: ColumnFinder) -> np.ndarray:
    """Return each row's warning on the ingredients that it has, and the model has not."""
    warnings = np.full(len(finder.table.rows), "", object)
    for header, contains in finder.unknown_ingredients().items():
        warnings[contains] += f" The model cannot know the effect of {quoted(header)}."
    return warnings


def _unknown_names(model: Forecaster, finder: ColumnFinder, labels: Labels) -> list[str]:
    remarks = []
    for purpose, numbers, text in (
        ("source", labels.sources, "Taken as new sources"),
        ("mix", labels.mixes, "Mix codes that the model does not know"),
    ):
        for j in (j for j, own in finder.uses.items() if own == purpose):
            names = dict.fromkeys(map(text_of, pd.unique(finder.table.cells[numbers < 0, j])))
            if unknown := [quoted(name) for name in names if name]:
                remarks.append(f"{text}: {listed(unknown)}.")
    return remarks


def _on_questions(questions: Questions) -> list[str]:
    if questions.temperature is None:
        return ["`age_to_reach` holds only for curing like that of the model's tests."] * (
            questions.reach is not None
        )
    text = (
        f"A day at {questions.temperature:g} °C counts as {questions.maturity:.2f} days of the "
        "model's tests, which are taken to be cured at 20 °C."
    )
    return [text + " Early results are taken to be cured like those too." * bool(questions.early)]


def _make_room(given: list[Any], added: list[str]) -> dict[str, str]:
    """New names for the given columns that the added ones would replace."""
    renamed = {}
    for name in set(added).intersection(given):
        options = (f"{name}_given{n if n > 1 else ''}" for n in range(1, len(given) + 1))
        renamed[name] = next(option for option in options if option not in given)
    return renamed
