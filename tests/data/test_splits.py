import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import concrete, dataset, mixes
from scipy.sparse.csgraph import connected_components

from betonflow.data.folds import fold_pairs, sample_groups
from betonflow.data.groups import group_equal_rows
from betonflow.data.splits import Split, protocols, units

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)
labels = st.lists(st.integers(0, 25), min_size=2, max_size=120).filter(lambda g: len(set(g)) > 1)


def test_the_concrete_table_is_315_mixes():
    assert len(np.unique(concrete().groups)) == 315


@quick
@given(st.lists(st.tuples(*[st.integers(0, 6)] * 3), min_size=1, max_size=40))
def test_groups_are_the_chains_of_rows_within_tolerance(rows):
    values, tolerances = np.array(rows, float), np.array([1.0, 2.0, 0.0])
    near = (np.abs(values[:, None] - values) <= tolerances).all(axis=2)
    expected, found = connected_components(near)[1], group_equal_rows(values, tolerances)
    assert np.array_equal(expected[:, None] == expected, found[:, None] == found)


@quick
@given(labels, st.integers(2, 10), st.integers(0, 99))
def test_folds_hold_out_every_row_once_and_divide_no_group(groups, folds, seed):
    groups = np.array(groups)
    pairs = fold_pairs(len(groups), groups, folds, seed)
    assert sorted(np.concatenate([held for _, held in pairs])) == list(range(len(groups)))
    for kept, held in pairs:
        assert len(kept) and len(held)
        assert set(groups[kept]).isdisjoint(groups[held])


@pytest.mark.parametrize("protocol", ["new_groups", "new_sources"])
def test_no_mix_is_on_both_sides_of_an_outer_fold(protocol):
    data = mixes()
    for index in range(3):
        split = Split(protocol, 1, index=index)
        train, test = split.train_test(data, split.assign_rows(data, 3))
        assert len(train) + len(test) == len(data)
        assert set(train.groups).isdisjoint(test.groups)
        assert set(units(train, protocol)).isdisjoint(units(test, protocol))


def test_a_holdout_has_the_papers_sizes_and_keeps_its_rows_over_repeats():
    first, repeat = Split("holdout", 2025, 0.9), Split.parse("holdout-0.9-2025", 3)
    (train, test), (_, again) = (
        s.train_test(concrete(), s.assign_rows(concrete())) for s in (first, repeat)
    )
    assert (len(train), len(test)) == (927, 103)
    assert np.array_equal(test.rows, again.rows)
    assert first.model_seed != repeat.model_seed


def test_a_sample_takes_whole_groups():
    groups = concrete().groups
    taken = sample_groups(len(groups), groups, 500, 0)
    assert 480 < len(taken) <= 500
    assert np.isin(groups, groups[taken]).sum() == len(taken)


@pytest.mark.parametrize(
    ("sizes", "strictest"),
    [([10, 10, 10], "new_sources"), ([15, 15], "new_groups"), ([28, 1, 1], "new_groups")],
)
def test_sources_are_held_out_only_if_rows_remain_to_learn_from(sizes, strictest):
    data = dataset(np.ones((30, 1)), np.ones(30), sources=np.repeat(range(len(sizes)), sizes))
    assert protocols(data)[-1] == strictest
