"""Giving a saved blend further tests: those of a new laboratory, or a plant's own later ones."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from betonflow.config.study import Layout, Shape
from betonflow.errors import UserError
from betonflow.evaluation.metrics import rmse
from betonflow.forecast.calibration import Calibration, groups_needed
from betonflow.models.hierarchy.mixed_model import Effects, fit_mixed_model
from betonflow.models.hierarchy.model import Hierarchy
from betonflow.models.hierarchy.updating import (
    follows_cells,
    for_laboratory,
    for_plant,
    latest_result,
)
from betonflow.predictor.answers import impossible_mixes
from betonflow.predictor.card import Adaptation, production_date
from betonflow.predictor.cautions import range_phrase
from betonflow.predictor.forecaster import AnyForecaster, Forecaster
from betonflow.predictor.kept_tests import UNNAMED, KeptTests, compare, digests_of
from betonflow.predictor.own_tests import OwnTests, described, number_mixes, read_own_tests
from betonflow.reading.cases import Rows
from betonflow.reading.dates import are_stray, date_in_words
from betonflow.reading.text import counted, key_of, listed, rows_named

FEWEST_MIXES = 3
# A result is named if it has less weight than this, which is that of 3.5 SDs.
NAMED_WEIGHT = 0.4
# An input is far outside the tested range if it is off by this share of the range, and of its edge.
_FAR_SHARE = 0.25
# Concrete is commonly tested up to this age in days, so a younger one is never taken for a slip.
_OLDEST_USUAL_DAYS = 91


class NoNewTestsError(UserError):
    """The model was trained on every test that it is given."""


def adapt_to(
    model: AnyForecaster,
    rows: Rows,
    layout: Layout | None = None,
    *,
    extend: bool = False,
    specimen: Shape | None = None,
) -> tuple[AnyForecaster, list[str]]:
    """Return the new model, and remarks. `extend` accepts inputs far outside the tested range."""
    model.require_posterior("Adapting")
    read = read_own_tests(model, rows, layout, specimen)
    origin, answers = read.table.origin, read.answers
    if len(refused := answers[impossible_mixes(model, read.tests.X)]):
        raise UserError(f"{origin}, row {refused['row'].iloc[0]}: {refused['warning'].iloc[0]}")
    if not extend:
        _refuse_far_inputs(model, read)
        _refuse_stray_dates(model, read)
    trained, own, is_taken, remarks = _merged(model, read)
    if not len(own):
        raise NoNewTestsError(f"{origin}: the model was trained on all of these tests.")
    _require_dates(model, origin, own.take(np.arange(len(own) - is_taken.sum(), len(own))))
    card = model.card
    files = [*(card.adaptation.files if card.adaptation else ())]
    files += [Path(rows).name] if isinstance(rows, str | os.PathLike) and is_taken.any() else []
    shape = card.specimen if model.own is not None or model.is_of_plant else None
    if shape and read.shape not in (None, shape):
        raise UserError(
            f"{origin} has {read.shape}s, and the model's own tests are of {shape}s. The two "
            "differ in strength, and nothing is converted: keep a model for each."
        )
    shape = shape or read.shape
    model = replace(model, tests=trained, card=card.model_copy(update={"specimen": shape}))
    adapted = with_own_tests(model, own, files, read.mix_names)

    assert adapted.own is not None
    weights = adapted.own.weights[len(own) - is_taken.sum() :]
    if len(outliers := answers[is_taken][weights < NAMED_WEIGHT]):
        remarks.append(
            "These results do not fit the others, and get little weight: "
            f"{described(model, outliers)}. If one is mistyped, adapt again with it corrected."
        )
    return adapted, [*read.notes, *remarks]


def _merged(
    model: Forecaster, read: OwnTests
) -> tuple[KeptTests, KeptTests, np.ndarray, list[str]]:
    """Add a file's tests to those that the model has, each once, and apply any corrections.

    Returns the training tests that still stand, all the own tests with the file's last, a mask of
    the file's tests that were taken, and remarks.
    """
    assert model.tests is not None
    new = read.tests
    earlier = model.own if model.own is not None else new.take(np.empty(0, int))
    mixes = number_mixes(model, earlier.joined(new))
    new = replace(new, mixes=mixes[len(earlier) :])
    earlier = replace(earlier, mixes=mixes[: len(earlier)])
    kept = earlier.joined(model.tests)
    if not model.is_of_plant:
        # Another laboratory's batch names say nothing about these.
        kept = replace(
            kept, batch_names=np.append(earlier.batch_names, 0 * model.tests.batch_names)
        )
    matches = compare(kept, new, model.card.age_position)
    is_known, corrects = matches.is_known, matches.corrects
    if not model.is_of_plant and model.digests is not None and model.card.rows > len(model.tests):
        is_known = is_known | np.isin(new.digests(), model.digests)
    new = _with_earlier_specimens(new, kept, corrects)
    keeps_date = (corrects >= 0) & np.isnan(new.dates)
    new = replace(new, dates=np.where(keeps_date, kept.dates[corrects], new.dates))
    stands = ~np.isin(np.arange(len(kept)), corrects)

    remarks = []
    if is_known.any():
        remarks.append(
            f"The model already has {counted(is_known.sum(), 'test')} of these, which count once."
        )
    if (corrects >= 0).any():
        where = rows_named(read.answers["row"][corrects >= 0].unique())
        remarks.append(f"These correct, or add specimens to, tests that the model has: {where}.")
    if (new.batch_names == UNNAMED).any():
        remarks.append(
            "A test of an unnamed batch is recognised only by its inputs and its result, so a "
            "correction counts beside the wrong one. Add a column such as 'Batch' to avoid that."
        )
    own = earlier.take(stands[: len(earlier)]).joined(new.take(~is_known))
    return model.tests.take(stands[len(earlier) :]), own, ~is_known, remarks


def _with_earlier_specimens(new: KeptTests, kept: KeptTests, corrects: np.ndarray) -> KeptTests:
    """Where specimens have names, a test keeps those of its earlier ones that the file lacks."""
    rows = np.flatnonzero((corrects >= 0) & new.specimen_names.any(axis=1))
    earlier = kept.take(corrects[rows])
    is_repeated = (earlier.specimen_names[:, :, None] == new.specimen_names[rows][:, None]).any(
        axis=2
    )
    stays = ~is_repeated & (earlier.specimen_names != UNNAMED)
    if not stays.any():
        return new
    specimens, names = (
        np.full((len(new), stays.shape[1]), np.nan),
        np.zeros((len(new), stays.shape[1]), np.uint64),
    )
    specimens[rows], names[rows] = (
        np.where(stays, earlier.specimens, np.nan),
        earlier.specimen_names * stays,
    )
    specimens, y = np.hstack([new.specimens, specimens]), new.y.copy()
    y[rows] = np.nanmean(specimens[rows], axis=1)
    return replace(
        new, y=y, specimens=specimens, specimen_names=np.hstack([new.specimen_names, names])
    )


def with_own_tests(
    model: AnyForecaster,
    own: KeptTests,
    files: Sequence[str] = (),
    codes: dict[int, str] | None = None,
) -> AnyForecaster:
    """Condition the model, as it was trained, on `own`. `codes` maps digests to new mix codes."""
    trained, card = model.predictor, model.card
    assert isinstance(trained, Hierarchy) and model.tests is not None
    own = replace(own, mixes=number_mixes(model, own))
    before, after, mixes = rmse(own.y, trained.predict(own.X)), None, len(np.unique(own.mixes))
    tests, batch_calibration = model.tests, model.batch_calibration
    if model.is_of_plant:
        learnt = own.joined(tests)
        effects = fit_mixed_model(
            learnt.X, learnt.y, learnt.sources, learnt.register, model.columns
        )
        today = latest_result(learnt.X, learnt.register, model.columns)
        adapted = for_plant(trained.blend, effects, today)
        # Conditioning cannot follow a new age, or a mix that has left the others.
        if not follows_cells(adapted, effects.cells):
            from betonflow.models.hierarchy.estimator import refitted_for_plant

            adapted = refitted_for_plant(effects, model.columns, today)
        weights = effects.weights[: len(own)]
        tests = replace(tests, weights=effects.weights[len(own) :])
    else:
        learnt, unit = own, model.calibration.after(mixes, model.known_calibration).unit
        adapted, weights, without_mix, found = for_laboratory(
            trained, own.X, own.y, own.register, model.columns, len(card.source_names), unit
        )
        believed = weights >= NAMED_WEIGHT
        after = rmse(own.y[believed], without_mix[believed]) if mixes >= FEWEST_MIXES else None
        batch_calibration = _batch_calibration(model, adapted, own, found) if found else None

    about = Adaptation(
        files=tuple(dict.fromkeys(files)),
        tests=len(own),
        mixes=mixes,
        before=before,
        after=after,
        trained_mix_names=card.trained_mix_names,
        same_plant=model.is_of_plant,
    )
    changes = {
        "adaptation": about,
        "source": card.source if model.is_of_plant else None,
        "mix_names": _mix_names(model, learnt, codes or {}) if adapted.mixes else (),
        "as_of": production_date(adapted),
    }
    return replace(
        model,
        card=card.model_copy(update=changes),
        tests=tests,
        own=replace(own, weights=weights),
        adapted=adapted,
        batch_calibration=batch_calibration,
        domain=model.domain.widened(own.X),
        possible=model.possible and model.possible.widened(own.X, card.inputs),
    )


def _batch_calibration(
    model: Forecaster, adapted: Hierarchy, own: KeptTests, effects: Effects
) -> Calibration | None:
    """Calibrate the next batch's interval on a laboratory's batches, each left out in turn."""
    rows, level = np.isfinite(effects.held_out), model.calibration.level
    batches, predicted = own.register.batches[rows], effects.held_out[rows]
    if len(np.unique(batches)) < groups_needed(level):
        return None
    spread = effects.held_out_sd[rows] * adapted.link.root_slope(predicted)
    return Calibration.learn(
        own.y[rows], predicted, batches, level, strength=model.card.target.strength, spread=spread
    )


def _mix_names(
    model: Forecaster, tests: KeptTests, codes: dict[int, str]
) -> tuple[tuple[str, ...], ...]:
    """Return the codes of each mix that has tests, in the order of the mixes' numbers."""
    earlier = [
        name for names in (*model.card.mix_names, *model.card.trained_mix_names) for name in names
    ]
    codes = codes | dict(zip(map(int, digests_of(map(key_of, earlier))), earlier, strict=True))
    by_mix = pd.Series(tests.codes).groupby(tests.mixes).unique()
    trained = model.card.trained_mix_names[: model.trained_mixes]
    return tuple(
        trained[mix]
        if mix < len(trained)
        else tuple(codes[int(code)] for code in own if code != UNNAMED)
        for mix, own in by_mix.items()
    )


def _require_dates(model: Forecaster, origin: str, new: KeptTests) -> None:
    """Undated tests would pass for old ones, and hardly move a forecast of current production."""
    if model.hierarchy and model.hierarchy.levels and len(new) and np.isnan(new.dates).all():
        raise UserError(
            f"{origin} has no casting dates, and this model follows the plant's level by date. Add "
            'a column of them, or name it with --column "date=HEADER".'
        )


def _refuse_stray_dates(model: Forecaster, read: OwnTests) -> None:
    dates = read.tests.dates
    if (stray := are_stray(np.append(dates, model.all_tests.dates))[: len(dates)]).any():
        raise UserError(
            f"{read.table.origin} has a casting date far from all the others: "
            f"{date_in_words(dates[stray][0])}, in "
            f"{rows_named(read.answers['row'][stray].unique())}. Check its year. If it is right, "
            "add --extend."
        )


def _refuse_far_inputs(model: Forecaster, read: OwnTests) -> None:
    """Stop at inputs that a slip by a factor of ten, or another unit, would explain."""
    X, low, high = read.tests.X, model.domain.low, model.domain.high
    margin = _FAR_SHARE * (high - low)
    is_far = (high + np.maximum(margin, _FAR_SHARE * np.abs(high)) < X) | (
        low - np.maximum(margin, _FAR_SHARE * np.abs(low)) > X
    )
    problems = []
    for j, item in enumerate(model.card.inputs):
        if item.role == "age":
            is_far[:, j] &= X[:, j] * model.columns.age_unit > _OLDEST_USUAL_DAYS
        if is_far[:, j].any() and not item.levels and not (item.measured and model.is_of_plant):
            values = listed([f"{value:g}" for value in np.unique(X[is_far[:, j], j])], 3)
            where = rows_named(read.answers["row"][is_far[:, j]].unique())
            problems.append(f"{range_phrase(item, low[j], high[j])} is {values} in {where}")
    if problems:
        raise UserError(
            f"{read.table.origin} has inputs far outside the tested range: {'; '.join(problems)}. "
            "Check their units and decimal marks. If they are right, add --extend."
        )
