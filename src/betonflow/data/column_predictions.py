"""Reading predictions that were made elsewhere from a column of the study's data file."""

from pathlib import Path

import numpy as np
import pandas as pd

from betonflow.config.study import DataSettings, Variable
from betonflow.data.dataset import Dataset
from betonflow.data.ingest import open_study_table
from betonflow.errors import UserError
from betonflow.reading.inputs import check_unit
from betonflow.reading.numbers import read_numbers
from betonflow.reading.text import quoted, rows_named


def read_column_predictions(
    file: Path, data: Dataset, settings: DataSettings, column: str
) -> pd.DataFrame:
    """Return the prediction in `column` for each test in `data`.

    A blank is an error, because all models must be compared on the same rows.
    """
    if settings.target.gives_age:
        raise UserError("one column cannot predict a row's several ages; give an `expression`")
    table = open_study_table(settings, file)
    (j,) = table.locate([Variable(column=column)])
    check_unit(table, j, settings.target)
    values = read_numbers(table.take(np.isin(table.rows, data.rows)), j).values
    if (blank := np.isnan(values)).any():
        raise UserError(f"{quoted(column)} is blank in {rows_named(data.rows[blank])}")
    return pd.DataFrame({"row": data.rows, "given": values})
