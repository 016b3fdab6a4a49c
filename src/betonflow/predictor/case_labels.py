"""Telling which source, mix and date each row of a user's table is of, in a model's own numbers."""

from collections.abc import Sequence

import numpy as np

from betonflow.config.study import Layout
from betonflow.mix.proportions import total
from betonflow.mix.roles import BINDERS, INGREDIENTS
from betonflow.models.hierarchy.known_mixes import UNKNOWN_MIX
from betonflow.models.hierarchy.model import Labels
from betonflow.predictor.forecaster import Forecaster
from betonflow.reading.cases import Cases, Rows, read_cases
from betonflow.reading.labels import casting_dates, label_column, label_keys
from betonflow.reading.matching import ColumnFinder
from betonflow.reading.text import key_of


def read_model_cases(model: Forecaster, rows: Rows, layout: Layout | None = None) -> Cases:
    return read_cases(
        rows, model.card.inputs, layout, lambda finder: optional_inputs(model, finder)
    )


def optional_inputs(model: Forecaster, finder: ColumnFinder) -> list[str]:
    """A plant's model needs neither what is measured on a batch, nor a named mix's amounts."""
    card = model.card
    optional = [item.column for item in card.inputs if item.measured and model.is_of_plant]
    if _takes_codes(model) and label_column(finder, "mix", card.group) is not None:
        amounts = [item for item in card.inputs if item.role in INGREDIENTS]
        if amounts and not finder.has_any(amounts):
            optional += [item.column for item in card.inputs if item.defines_mix]
    return optional


def labels_of(model: Forecaster, finder: ColumnFinder) -> Labels:
    """Read those labels of each row that make a difference to this model.

    A blank is a new source: cases, unlike a compiled table, are not filled from above.
    """
    card, labels = model.card, model.labels(len(finder.table.rows))
    if card.source:
        keys = label_keys(finder, "source", card.source)
        labels = labels._replace(sources=numbers_of(keys, card.source_names, model.own_source))
    if _takes_codes(model):
        keys = label_keys(finder, "mix", card.group)
        labels = labels._replace(mixes=numbers_of(keys, card.mix_names, UNKNOWN_MIX))
    if model.hierarchy and model.hierarchy.levels:
        labels = labels._replace(dates=casting_dates(finder, card))
    return labels


def with_recipes(model: Forecaster, X: np.ndarray, labels: Labels) -> np.ndarray:
    """Fill a case that names a known mix, and has no binder, from that mix's recipe."""
    if (mixes := model.known_mixes) is None:
        return X
    has_binder = total(np.nan_to_num(X), model.card.roles, BINDERS) > 0
    defines_mix = [item.defines_mix for item in model.card.inputs]
    by_code = (labels.mixes >= 0) & ~has_binder
    return np.where(by_code[:, None] & defines_mix & ~(X > 0), mixes.recipes[labels.mixes], X)


def numbers_of(keys: np.ndarray, names: Sequence[Sequence[str]], default: int) -> np.ndarray:
    """Return the position in `names` of the list that has each key, or else `default`."""
    known = {key_of(name): k for k, own in enumerate(names) for name in own}
    return np.array([known.get(key, default) for key in keys], int)


def _takes_codes(model: Forecaster) -> bool:
    """A mix's code is read as a label, unless it is an input."""
    card = model.card
    return any(card.mix_names) and all(item.column != card.group for item in card.inputs)
