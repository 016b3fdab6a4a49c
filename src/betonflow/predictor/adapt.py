"""A saved blend, conditioned on one laboratory's own tests."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from betonflow.config.study import CaseLayout
from betonflow.errors import UserError
from betonflow.evaluation.metrics import rmse
from betonflow.predictor.card import Adaptation
from betonflow.predictor.forecaster import AnyForecaster, Forecaster
from betonflow.predictor.measured import KeptTests
from betonflow.predictor.score import described, read_tests, suspects
from betonflow.reading.cases import Rows
from betonflow.reading.text import counted

MAX_TESTS, FEWEST_MIXES = 2000, 3


def adapt_to(
    model: AnyForecaster, rows: Rows, layout: CaseLayout | None = None
) -> tuple[AnyForecaster, list[str]]:
    """The new model, and remarks."""
    model.require_posterior("Adapting")
    tested = read_tests(model, rows, layout)
    if len(refused := tested.answers[tested.answers["prediction"].isna()]):
        first = refused.iloc[0]
        raise UserError(f"{tested.table.origin}, row {first['row']}: {first['warning']}")
    if len(slips := suspects(model, tested.answers)):
        raise UserError(
            f"{tested.table.origin}: these results are too far from the rest to be believed: "
            f"{described(model, slips)}. Correct them, or leave those cells blank."
        )
    earlier = model.own or tested.tests.take(np.empty(0, int))
    new = tested.tests.take(~model.recognises(tested.tests))
    own = KeptTests(np.vstack([earlier.X, new.X]), np.append(earlier.y, new.y))
    if not len(own.y):
        raise UserError(f"{tested.table.origin}: the model was trained on all of these tests.")
    if len(own.y) > MAX_TESTS:
        raise UserError(
            f"That makes {len(own.y):,} tests, and `adapt` takes {MAX_TESTS:,}. With so many, "
            "train a study of your own: see `betonflow init`."
        )
    names = [Path(rows).name] if isinstance(rows, str | os.PathLike) and len(new.y) else []
    files = (*(model.card.adaptation.files if model.card.adaptation else ()), *names)
    known = len(tested.tests.y) - len(new.y)
    remarks = [f"The model already has {counted(known, 'test')} of these, which count once."]
    return with_own_tests(model, own, files), tested.notes + remarks * bool(known)


def with_own_tests(
    model: AnyForecaster, own: KeptTests, files: Sequence[str] = ()
) -> AnyForecaster:
    inputs = model.card.inputs
    recipe = [j for j, item in enumerate(inputs) if item.defines_mix]
    mixes = np.unique(np.nan_to_num(own.X[:, recipe], nan=-1), axis=0, return_inverse=True)[1]
    adapted = replace(
        model,
        own=own,
        domain=model.domain.widened(own.X),
        possible=model.possible and model.possible.widened(own.X, inputs),
    )
    before, after = _errors(adapted, own, mixes)
    about = Adaptation(
        files=tuple(dict.fromkeys(files)),
        tests=len(own.y),
        mixes=mixes.max() + 1,
        before=before,
        after=after,
    )
    return replace(
        adapted, card=model.card.model_copy(update={"adaptation": about, "source": None})
    )


def _errors(model: Forecaster, own: KeptTests, mixes: np.ndarray) -> tuple[float, float | None]:
    """The RMSE of the model as trained, and once it has the tests of all the other mixes."""
    blend = model.awaiting
    predicted = blend.predict(own.X)
    if mixes.max() + 1 < FEWEST_MIXES:
        return rmse(own.y, predicted), None
    points, surprises = blend.surprises(own.X, own.y, np.full(len(own.y), model.own_source))
    noise = blend.process.noise or 0
    inverse = np.linalg.inv(
        blend.process.posterior_covariance(points) + noise**2 * np.eye(len(own.y))
    )
    shifts, pulls = surprises.copy(), inverse @ surprises
    for rows in (mixes == mix for mix in range(mixes.max() + 1)):
        shifts[rows] -= np.linalg.solve(inverse[rows][:, rows], pulls[rows])
    power = blend.target.power
    roots = predicted ** (1 / power) + shifts * blend.target.scale * blend.step(points)
    return rmse(own.y, predicted), rmse(
        own.y, (np.maximum(roots, 0) if power == 2 else roots) ** power
    )
