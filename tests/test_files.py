import numpy as np
import pandas as pd
import pytest

from betonflow.files import atomic_write, read_table, write_table


def test_text_stays_text_and_numbers_keep_every_digit(tmp_path):
    texts = ["", "NA", "007", "1e3", "None", 'a,"b"\n']
    table = pd.DataFrame({"variable": texts, "note": "", "mean": [np.nan, *(np.arange(5) / 7)]})
    write_table(table, tmp_path / "table.csv")
    pd.testing.assert_frame_equal(read_table(tmp_path / "table.csv"), table, check_exact=True)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as scratch:
        scratch.write_text("half of the n")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
