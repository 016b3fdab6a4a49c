"""Limits as users write them, against pandas's own arithmetic. All mixes are synthetic."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plants import COLUMNS, LEGEND, Plant, model_of, plant_model

from betonflow import design_mix
from betonflow.design.ingredients import Ingredients
from betonflow.design.limits import parse_limit
from betonflow.design.request import build_problem
from betonflow.design.search import Search
from betonflow.errors import UserError

AMOUNTS, TESTS = COLUMNS[:-1], Plant().tests(80, ages=(28,))
# Headers that look like parts of a limit.
ODD = {"slag": "GGBS/slag 0.5*", "fly_ash": "cement+ash", "fine_aggregate": "Sand <4 mm (0/4)"}


@cache
def with_odd_headers():
    model = plant_model()
    inputs = [
        i.model_copy(update={"column": ODD.get(i.column, i.column)}) for i in model.card.inputs
    ]
    return replace(model, card=model.card.model_copy(update={"inputs": tuple(inputs)}))


terms = st.lists(
    st.tuples(st.sampled_from([1, 1, 0.4, 2.5]), st.sampled_from(AMOUNTS)),
    min_size=1,
    max_size=3,
    unique_by=lambda term: term[1],
)


def written(side, names):
    return "(" + " + ".join(f"{f'{k}*' * (k != 1)}{names.get(n, n)}" for k, n in side) + ")"


@settings(max_examples=20, deadline=None, derandomize=True)
@given(terms, st.none() | terms, st.sampled_from(["<=", ">=", "<", ">"]), st.booleans())
def test_every_limit_that_is_accepted_holds_for_every_mix(above, below, sign, is_odd):
    def quantity(names):
        return written(above, names) + (f"/{written(below, names)}" if below else "")

    value = float(np.round(TESTS.eval(quantity({})).replace(np.inf, np.nan).median(), 3))
    model = with_odd_headers() if is_odd else plant_model()
    try:
        problem = build_problem(
            model, 25, limits=[f"{quantity(ODD if is_odd else {})} {sign} {value}"]
        )
    except UserError as refusal:
        assert any(why in str(refusal) for why in ("as a fraction", "with %", "No tested mix"))
        return
    mixes = pd.DataFrame(Search(problem, 0.02).run(problem.required).amounts, columns=AMOUNTS)
    assert mixes.eval(quantity({})).round(9).to_frame("x").eval(f"x {sign} {value}").all()
    assert len(mixes) or above == below or value == 0 or len({*above, *(below or ())}) == 1


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("water/(cement+0.4*fly_ash)<=0.5", "water / (cement + 0.4 × fly_ash) ≤ 0.5"),
        (
            "w / (c + 0,4 fly ash + slag×0.6) ≤ 50 %",
            "water / (cement + 0.6 × slag + 0.4 × fly_ash) ≤ 0.5",
        ),
        ("cement+0.4*(slag+fly_ash)>=300", "cement + 0.4 × slag + 0.4 × fly_ash ≥ 300 kg/m³"),
        ("fly_ash<=0.33*cement", "fly_ash − 0.33 × cement ≤ 0 kg/m³"),
        ("cement >= 203 kg/m3", "cement ≥ 203 kg/m³"),
        ("slag<=30%", "slag / (cement + slag + fly_ash) ≤ 0.3"),
        ("fine_aggregate>=48%", "fine_aggregate / (coarse_aggregate + fine_aggregate) ≥ 0.48"),
        ("silica_fume+slag=none", "slag = 0 kg/m³"),
    ],
)
def test_how_a_limit_is_understood(text, meaning):
    ingredients = Ingredients.of(LEGEND.inputs)
    assert parse_limit(text, ingredients).meaning(ingredients) == meaning


def with_ratio(header):
    ratio = {"column": header, "role": "water_binder_ratio", "unit": ""}
    inputs = tuple(i.model_copy(update=ratio if i.role == "water" else {}) for i in LEGEND.inputs)
    tests = TESTS.assign(water=TESTS.eval("water / (cement + slag + fly_ash)").round(3))
    return model_of(
        tests.rename(columns={"water": header}), LEGEND.model_copy(update={"inputs": inputs})
    )


def test_a_limit_on_an_input_that_is_a_ratio_holds_and_is_repeated():
    mixes = design_mix(with_ratio("w/b"), 25, limits=["w/b>=0.5", "w/b<=0.6"])
    assert mixes["w/b"].between(0.5, 0.6).all()
    np.testing.assert_allclose(mixes["limit_1"], mixes["w/b"], atol=1e-5)
    assert "`limit_1`: water / (cement + slag + fly_ash) ≥ 0.5." in mixes.attrs["remarks"]


def test_a_header_that_could_mean_two_ratios_is_refused():
    with pytest.raises(UserError, match="water/binder or water/cement"):
        design_mix(with_ratio("w/c"), 25, limits=["w/c<=0.5"])


@pytest.mark.parametrize(
    ("limits", "holds"),
    [
        (
            ["superplasticizer=1%"],
            "0.0099 <= superplasticizer / (cement + slag + fly_ash) <= 0.0101",
        ),
        (["cement>=2*slag", "slag=0"], "slag == 0"),
        (["coarse_aggregate=1002"], "coarse_aggregate == 1002"),
    ],
)
def test_limits_that_fix_an_amount_or_a_share(limits, holds):
    assert design_mix(plant_model(), 30, limits=limits).eval(holds).all()


@pytest.mark.parametrize(
    "text", ["slag/binder*100<=15", "water/2*cement<=0.5", "water<=0.5", "coarse_aggregate>=1.050"]
)
def test_a_limit_that_was_probably_meant_otherwise_is_refused(text):
    with pytest.raises(UserError, match=r"put brackets|would mean"):
        parse_limit(text, Ingredients.of(LEGEND.inputs))
