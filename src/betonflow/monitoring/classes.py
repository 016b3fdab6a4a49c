"""The strength class of each row of a register, and the strength that it specifies."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from betonflow.config.study import SHAPES, Study, Variable
from betonflow.mix.classes import parse_class
from betonflow.predictor.specified import Specified, specified_in_column
from betonflow.reading.table import Table
from betonflow.reading.text import distinct, text_of
from betonflow.reading.vocabulary import bundled_vocabulary


class Classes(NamedTuple):
    """`shape_note` says which of a class's two strengths was taken; "" if none has two."""

    labels: np.ndarray
    specified: np.ndarray
    shape_note: str
    is_shape_assumed: bool


def read_classes(study: Study, table: Table, codes: np.ndarray) -> Classes:
    """Read the column of classes or, without one, a class such as C30/37 in the mix's code."""
    if study.strength_class:
        (column,) = table.locate([Variable(column=study.strength_class)])
        texts = np.array([text_of(cell) for cell in table.cells[:, column]], object)
        values = _with_pairs(specified_in_column(table, column, study.target)[0], texts)
    else:
        # A code such as M30 may be a mere number, but C30/37 can only be a class.
        named = {code: parse_class(code) for code in set(codes)}
        pairs = {code: own for code, own in named.items() if own and own.cylinder < own.cube}
        texts = np.full(len(codes), "", object)
        values = Specified(*np.transpose([pairs.get(code, (np.nan, np.nan)) for code in codes]))
    labels, shapes = _labels(values, texts), _shapes_by_row(table)
    if not values.depends_on_shape:
        return Classes(labels, values.cube, "", False)
    if shapes is not None:
        is_mixed = pd.Series(shapes).groupby(labels).transform("nunique").to_numpy() > 1
        labels = np.where(is_mixed & (labels != ""), labels + " (" + shapes + "s)", labels)
        specified = np.where(shapes == "cylinder", values.cylinder, values.cube)
        return Classes(
            labels, specified, "Each class is taken at the strength for its row's specimens.", False
        )
    note = (
        f"Each class is taken at its {study.specimen} strength."
        if study.specimen
        else "Nothing says whether the specimens are cubes or cylinders, so each class is taken at "
        "its cube strength, which is the stricter. Say which with --specimen."
    )
    return Classes(labels, values.on(study.specimen), note, not study.specimen)


def _with_pairs(values: Specified, texts: np.ndarray) -> Specified:
    """In a column that also has C30/37, a plain C30 is short for that class."""
    is_pair = values.cylinder < values.cube
    cube_of = dict(zip(values.cylinder[is_pair], values.cube[is_pair], strict=True))
    is_short = ~is_pair & np.array([text[:1] in ("C", "c") for text in texts])
    longer = pd.Series(values.cylinder).map(cube_of).to_numpy(float)
    return Specified(values.cylinder, np.where(is_short & ~np.isnan(longer), longer, values.cube))


def _labels(values: Specified, texts: np.ndarray) -> np.ndarray:
    """Give one name to all the spellings of a class, such as 'C30/37 XC4' and 'c30/37'."""
    labels, is_pair, is_single = (
        texts.copy(),
        values.cylinder < values.cube,
        values.cylinder == values.cube,
    )
    labels[is_pair] = [f"C{a:g}/{b:g}" for a, b in np.transpose(values)[is_pair]]
    labels[is_single] = (
        pd.Series(texts[is_single]).groupby(values.cube[is_single]).transform("first")
    )
    return labels


def _shapes_by_row(table: Table) -> np.ndarray | None:
    """Return each row's shape of specimen, if a column names one in every row."""
    read = bundled_vocabulary().read
    for cells in table.cells.T:
        which, kinds = distinct(cells)
        if len(kinds) <= 2 * len(SHAPES):
            named = [
                [shape for shape in SHAPES if read(text_of(kind)).says(shape)] for kind in kinds
            ]
            if all(len(own) == 1 for own in named):
                return np.array([own[0] for own in named], object)[which]
    return None
