"""A plant's register gives the same tests in every layout."""

import numpy as np
import pandas as pd
import pytest
from registers import AMOUNTS, CUBES, EARLY, MEAN, per_specimen, recipes, register

from betonflow.errors import UserError

R = register()
MIXES = pd.factorize(R["Mix code"])[0]
RESULTS = np.column_stack([R[EARLY], R[MEAN]]).ravel()


def assert_is_the_register(dataset):
    np.testing.assert_allclose(dataset.y, RESULTS)
    np.testing.assert_array_equal(dataset.X[:, dataset.schema.age], [7, 28] * len(R))
    np.testing.assert_array_equal(dataset.groups, MIXES.repeat(2))
    np.testing.assert_array_equal(dataset.batches, np.arange(len(R)).repeat(2))
    days = (R["Cast date"] - pd.Timestamp("1970-01-01")).dt.days
    np.testing.assert_array_equal(dataset.dates, days.repeat(2))


def test_labels_are_levels_and_never_inputs(init):
    study, dataset, _ = init(R, MEAN)
    assert (study.batch, study.date) == ("Ticket no", "Cast date")
    assert (study.group, study.strength_class) == ("Mix code", "Strength class")
    assert [item.column for item in study.inputs] == [*AMOUNTS, "Age"]
    assert study.specimen == "cube" and not study.unconfirmed
    assert_is_the_register(dataset)
    np.testing.assert_array_equal(dataset.specimens[1::2], R[CUBES])


@pytest.mark.parametrize(
    ("table", "target"),
    [
        (R.drop(columns=MEAN), CUBES[0]),
        (R.drop(columns=CUBES), MEAN),
        (per_specimen(R), "Strength (MPa)"),
        (R.drop(columns=["Mix code", "Strength class"]), MEAN),
        (R.drop(columns=AMOUNTS), MEAN),
        (R.assign(**{"Cast date": (R["Cast date"] - pd.Timestamp("1899-12-30")).dt.days}), MEAN),
        (R.assign(**{"Cast date": R["Cast date"].dt.strftime("%d/%m/%Y")}), MEAN),
    ],
    ids=["no mean", "no cubes", "per specimen", "no codes", "no amounts", "day numbers", "dmy"],
)
def test_other_layouts(init, table, target):
    assert_is_the_register(init(table, target)[1])


def test_numbered_pairs_of_age_and_result(init):
    pairs = {"Age 1": 7, "Strength 1": R[EARLY]}
    for k, cube in enumerate(CUBES, 2):
        pairs |= {f"Age {k}": 28, f"Strength {k}": R[cube]}
    assert_is_the_register(
        init(R.drop(columns=[EARLY, *CUBES, MEAN]).assign(**pairs), "Strength 1")[1]
    )


def test_results_that_are_still_to_come(init):
    table = R.astype(dict.fromkeys([*CUBES, MEAN], object))
    table.loc[len(R) - 2 :, CUBES], table.loc[len(R) - 2 :, MEAN] = "due", "#DIV/0!"
    np.testing.assert_allclose(init(table, MEAN)[1].y, np.delete(RESULTS, [-3, -1]))


@pytest.mark.parametrize("in_one_file", [True, False])
def test_recipes_are_joined_by_the_mix_code(init, tmp_path, in_one_file):
    book, options = tmp_path / "plant.xlsx", {}
    with pd.ExcelWriter(book) as writer:
        R.drop(columns=AMOUNTS).to_excel(writer, sheet_name="Cubes", index=False)
        if in_one_file:
            recipes()[::-1].to_excel(writer, sheet_name="Recipes", index=False)
    if not in_one_file:
        options["recipes"] = tmp_path / "recipes.csv"
        recipes().to_csv(options["recipes"], index=False, sep=";", decimal=",")
    _, dataset, _ = init(book, MEAN, **options)
    assert_is_the_register(dataset)
    nominal = recipes().set_index("Mix code").loc[R["Mix code"]]
    np.testing.assert_array_equal(dataset.X[::2, :-1], nominal)


def test_a_code_without_a_recipe_is_named(init, tmp_path):
    recipes()[1:].to_csv(file := tmp_path / "recipes.csv", index=False)
    with pytest.raises(UserError, match="no recipe for 'M100'"):
        init(R.drop(columns=AMOUNTS), MEAN, recipes=file)


def test_a_row_that_was_entered_twice_counts_once(init):
    _, dataset, account = init(pd.concat([R, R[5:6]]), MEAN)
    assert_is_the_register(dataset)
    assert f"count once: row {len(R) + 2}" in account


def test_a_register_does_not_guess_the_order_of_its_dates(init):
    table = R.assign(**{"Cast date": [f"{1 + k % 12}/{1 + k // 12}/2025" for k in range(len(R))]})
    with pytest.raises(UserError, match="--dates"):
        init(table, MEAN)


def test_naming_a_cube_keeps_the_rows_that_have_only_a_mean(init):
    table = R.copy()
    table.loc[:9, CUBES] = np.nan
    assert_is_the_register(init(table, CUBES[0])[1])


def test_recipes_may_have_the_same_file_name_as_the_tests(init, tmp_path):
    (file := tmp_path / "other/Lab tests.csv").parent.mkdir()
    recipes().rename(columns={"Mix code": "Code"}).to_csv(file, index=False)
    assert_is_the_register(init(R.drop(columns=AMOUNTS), MEAN, recipes=file)[1])


@pytest.mark.parametrize(
    "layout", [lambda table: (table, MEAN), lambda table: (per_specimen(table), "Strength (MPa)")]
)
def test_a_cube_of_zero_was_not_tested(init, layout):
    table = R.copy()
    table.loc[3, CUBES[0]], table.loc[3, MEAN] = 0, R[CUBES[1]][3] / 2
    _, dataset, account = init(*layout(table))
    assert dataset.y[7] == R[CUBES[1]][3] and "0 in row" in account


def test_the_weight_of_each_cube_does_not_make_it_a_test_of_its_own(init):
    table = per_specimen(R)
    table.insert(
        5, "Wt. of cube (kg)", np.random.default_rng(0).normal(8.2, 0.1, len(table)).round(2)
    )
    assert_is_the_register(init(table, "Strength (MPa)")[1])
