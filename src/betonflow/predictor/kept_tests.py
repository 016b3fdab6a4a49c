"""The tests that a saved model holds, and recognising them when a file brings them again."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from betonflow.data.groups import label_rows
from betonflow.data.register import Register

UNNAMED = 0
# A recipe with more results than this at one age may well repeat one by chance.
_FEW_RESULTS = 3


@dataclass(frozen=True)
class KeptTests:
    """A row for each test. Names are kept only as the numbers of `digests_of`.

    Attributes
    ----------
    mixes, sources : the model's numbers for the test's mix and source.
    codes, batch_names : the names of its mix and its batch, or `UNNAMED`.
    batches : labels that say which tests without a batch name are of one batch.
    dates : the casting date in days since 1970, or NaN.
    specimens, specimen_names : the results whose mean is `y`, padded with NaN, and their names.
    weights : the weight with which the model has learnt the result.
    """

    X: np.ndarray
    y: np.ndarray
    mixes: np.ndarray
    sources: np.ndarray
    codes: np.ndarray
    batch_names: np.ndarray
    batches: np.ndarray
    dates: np.ndarray
    specimens: np.ndarray
    specimen_names: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, **known: Any) -> Self:
        """Fill in whatever is not `known`: each test is then an unnamed batch of one specimen."""
        known = {name: value for name, value in known.items() if value is not None}
        unnamed, each = np.zeros(len(y), np.uint64), np.arange(len(y))
        specimens = known.setdefault("specimens", y[:, None])
        defaults = {"mixes": each, "sources": 0 * each, "codes": unnamed, "batch_names": unnamed}
        defaults |= {"batches": each, "dates": np.full(len(y), np.nan), "weights": np.ones(len(y))}
        return cls(
            X, y, **defaults | {"specimen_names": np.zeros(specimens.shape, np.uint64)} | known
        )

    def __len__(self) -> int:
        return len(self.y)

    def take(self, which: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    def joined(self, other: Self) -> Self:
        parts = {f.name: [getattr(self, f.name), getattr(other, f.name)] for f in fields(self)}
        parts["batches"][1] = other.batches + self.batches.max(initial=0) + 1
        width = max(self.specimens.shape[1], other.specimens.shape[1])
        for name, blank in (("specimens", np.nan), ("specimen_names", UNNAMED)):
            parts[name] = [
                np.pad(part, ((0, 0), (0, width - part.shape[1])), constant_values=blank)
                for part in parts[name]
            ]
        return type(self)(**{name: np.concatenate(pair) for name, pair in parts.items()})

    @property
    def register(self) -> Register:
        """The tests' levels. A named batch has its date even where only one file gave it."""
        is_named = self.batch_names != UNNAMED
        keys = label_rows([self.batch_names, np.where(is_named, -1, self.batches), self.mixes])
        dates = (
            pd.Series(self.dates)
            .fillna(pd.Series(self.dates).groupby(keys).transform("first"))
            .to_numpy()
        )
        mixes = np.unique(self.mixes, return_inverse=True)[1]
        return Register(mixes, label_rows([keys, dates]), dates, self.specimens)

    def digests(self) -> np.ndarray:
        """Return a number for each test, which is the same for a copy of it to six digits."""
        values = np.nan_to_num(np.column_stack([self.X, self.y]), nan=-np.pi)
        scale = 10.0 ** np.floor(np.log10(np.abs(values) + (values == 0)))
        words = (np.round(values / scale, 5) * scale + 0.0).astype(np.float32).view(np.uint32)
        digests = np.zeros(len(words), np.uint64)
        for column in words.T:
            digests = (digests ^ column) * np.uint64(0x9E3779B97F4A7C15)
            digests ^= digests >> np.uint64(29)
        return digests


def digests_of(keys: Iterable[str]) -> np.ndarray:
    """Return a number for each name, from which the name cannot be read; `UNNAMED` for ""."""
    which, names = pd.factorize(np.array(list(keys), object))
    numbers = [
        int.from_bytes(hashlib.sha256(_without_zeros(name).encode()).digest()[:8])
        if name
        else UNNAMED
        for name in names
    ]
    return np.array(numbers, np.uint64)[which]


def _without_zeros(name: str) -> str:
    """A spreadsheet drops the leading zeros of a ticket such as 002000."""
    return (name.lstrip("0") or "0") if name.isdecimal() else name


class Matches(NamedTuple):
    """For each new test: whether the model has it already, or else the test that it corrects."""

    is_known: np.ndarray
    corrects: np.ndarray


def compare(kept: KeptTests, new: KeptTests, age: int | None) -> Matches:
    """Recognise tests by batch and age where both have batch names, or else by their values."""
    same_batch = same_test(kept, new, age)
    is_known, rows = np.zeros(len(new), bool), np.flatnonzero(same_batch >= 0)
    given, held = _values(new)[rows], _values(kept)[same_batch[rows]]
    # A file that lacks a column, or rounds it, does not correct it. A result has its first decimal.
    rounding = _rounding(given)
    rounding[-1] = min(rounding[-1], 0.05001)
    is_known[rows] = (np.isnan(given) | (np.abs(given - held) <= rounding)).all(axis=1)
    is_known[rows] &= ~(np.abs(new.dates[rows] - kept.dates[same_batch[rows]]) > 0)
    taken = np.isin(np.arange(len(kept)), same_batch)
    is_named = new.batch_names != UNNAMED
    for rows, candidates in (
        (np.flatnonzero(~is_named), ~taken),
        (np.flatnonzero(is_named & (same_batch < 0)), kept.batch_names == UNNAMED),
    ):
        if len(rows) and candidates.any():
            is_known[rows] = _equal_values(kept.take(candidates), new.take(rows))
    return Matches(is_known, np.where(is_known, -1, same_batch))


def same_test(kept: KeptTests, new: KeptTests, age: int | None) -> np.ndarray:
    """Return the position of the kept test with each new one's batch name and age, or −1.

    Plants use a number again, so the dates must not differ, and the mix or the result must agree.
    Where numbers are hardly ever used again, the same mix and result show a corrected date.
    """

    def named(tests: KeptTests) -> pd.DataFrame:
        ages = 0 if age is None else tests.X[:, age].round(6)
        columns = {
            "name": tests.batch_names,
            "age": ages,
            "date": tests.dates,
            "mix": tests.mixes,
            "y": tests.y,
        }
        return pd.DataFrame(columns)[tests.batch_names != UNNAMED].reset_index(names="at")

    ours = named(kept)
    pairs = named(new).merge(ours, on=["name", "age"], suffixes=("", "_kept"))
    other_date = (pairs["date"] - pairs["date_kept"]).abs() > 0
    same_mix, same_result = (pairs[key] == pairs[f"{key}_kept"] for key in ("mix", "y"))
    names_are_unique = ours.duplicated(["name", "age"]).mean() < 0.02
    is_redated = same_mix & same_result & names_are_unique
    pairs = pairs[(~other_date & (same_mix | same_result)) | is_redated]
    pairs = pairs.sort_values("date_kept", na_position="first").drop_duplicates("at", keep="last")
    found = np.full(len(new), -1)
    found[pairs["at"]] = pairs["at_kept"]
    return found


def _equal_values(kept: KeptTests, new: KeptTests) -> np.ndarray:
    """Return which new tests are copies of kept ones, to within the rounding of the new ones.

    A recipe that is cast often can repeat a result by chance. Its matching results count as copies
    only if it has at most three kept results, or all its new results match, or about 90% of its
    kept results are matched, as in a log that has grown.
    """
    from scipy.spatial import KDTree

    with_dates = np.isfinite(kept.dates).all() and np.isfinite(new.dates).all()
    ours, theirs = (
        np.column_stack([_values(tests), tests.dates if with_dates else 0 * tests.y])
        for tests in (kept, new)
    )
    given = ~np.isnan(theirs).all(axis=0)
    ours, theirs = ours[:, given], theirs[:, given]
    steps = _rounding(theirs)
    ours, theirs = (np.nan_to_num(values / steps, nan=-1e15) for values in (ours, theirs))

    def count_kept(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Label the new tests that agree in these columns, and count the kept ones that do too."""
        distinct, label = np.unique(theirs[:, columns], axis=0, return_inverse=True)
        counts = KDTree(ours[:, columns]).query_ball_point(
            distinct, 1, p=np.inf, return_length=True
        )
        return label, counts[label]

    everything = np.arange(theirs.shape[1])
    test, copies = count_kept(everything)
    is_equal = pd.Series(test).groupby(test).cumcount().to_numpy() < copies
    recipe, results = count_kept(np.delete(everything, -2))
    equal, all_new = np.bincount(recipe, is_equal)[recipe], np.bincount(recipe)[recipe]
    return is_equal & (
        (results <= _FEW_RESULTS) | (equal == all_new) | (equal >= 0.9 * results - 1)
    )


def _values(tests: KeptTests) -> np.ndarray:
    return np.column_stack([tests.X, tests.y])


def _rounding(values: np.ndarray) -> np.ndarray:
    """Return half a unit in the last decimal place that each column shows, and a little more."""
    steps = np.full(values.shape[1], 1e-6)
    for places in range(5, -1, -1):
        is_rounded = ~(np.abs(values - values.round(places)) > 1e-9).any(axis=0)
        steps[is_rounded] = 0.5001 * 10.0**-places
    return steps
