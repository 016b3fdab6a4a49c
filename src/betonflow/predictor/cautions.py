"""The `warning` column: which input makes a prediction doubtful, and why."""

from collections.abc import Sequence

import numpy as np

from betonflow.config.study import Input
from betonflow.evaluation.applicability import ApplicabilityDomain
from betonflow.predictor.card import with_unit
from betonflow.reading.text import listed, quoted, text_of

MOST_NAMED = 8
OPENINGS = {
    "beyond": "Outside the tested range:",
    "untested": "Never tested:",
    "far": "Far from every tested mix; the nearest differs most in",
    "imputed": "Blank, so a typical value was imputed:",
}


def tested_range(item: Input, low: float, high: float) -> str:
    """Format an input's range in the training data, such as "3 to 365 days"."""
    if np.isnan(low):
        return "never given"
    return with_unit(f"only {low:g}" if low == high else f"{low:g} to {high:g}", item.unit)


def range_phrase(item: Input, low: float, high: float) -> str:
    return f"{text_of(item.name)} ({tested_range(item, low, high)})"


def level_phrase(item: Input, code: int) -> str:
    return f"{text_of(item.name)} {quoted((item.levels or {})[code])}"


def cautions(
    X: np.ndarray, inputs: Sequence[Input], domain: ApplicabilityDomain, negative: np.ndarray
) -> np.ndarray:
    """Return the warning for each case, or "" if it has none.

    A case gets a warning if an input is outside its tested range, has an untested level or was
    imputed, if the mix is far from every tested one, or if its prediction was `negative`. Every
    warning starts with fixed words, so that a spreadsheet cannot take a user's label for a formula.
    """
    names = [text_of(item.name) for item in inputs]
    outside, blank = domain.outside(X), np.isnan(X)
    # If an input was blank in every training row, any value for it is outside the tested range.
    outside |= np.isnan(domain.low) & ~blank
    out_of_range, untested, imputed = {}, {}, {}
    for j, item in enumerate(inputs):
        if item.levels:
            for code in item.levels:
                untested[j, level_phrase(item, code)] = outside[:, j] & (X[:, j] == code)
        else:
            out_of_range[j, range_phrase(item, domain.low[j], domain.high[j])] = outside[:, j]
        imputed[j, names[j]] = blank[:, j]
    distance, most_different = domain.nearest(X)
    far = domain.far(distance)
    farthest = {(j, name): far & (most_different == j) for j, name in enumerate(names)}
    texts = np.full(len(X), "", object)
    for opening, flags in zip(
        OPENINGS.values(), (out_of_range, untested, farthest, imputed), strict=True
    ):
        _add_sentence(texts, opening, flags)
    texts[negative] += " The model gave a negative strength, which was replaced by 0."
    return np.array([text.lstrip() for text in texts], object)


def _add_sentence(
    texts: np.ndarray, opening: str, flags: dict[tuple[int, str], np.ndarray]
) -> None:
    """Append to each case's text a sentence that lists the phrases flagged for that case.

    `flags` maps (input position, phrase) to a mask over the cases.
    """
    if not flags:
        return
    phrases = np.array([phrase for _, phrase in flags], object)
    table = np.column_stack(list(flags.values()))
    for row in np.flatnonzero(table.any(axis=1)):
        texts[row] += f" {opening} {listed(phrases[table[row]], MOST_NAMED)}."
