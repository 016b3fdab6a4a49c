"""The calculator in Chromium must agree with Python. All models but concrete's are synthetic."""

import io
import re
import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest
from plants import COLUMNS, LEGEND, Plant, model_of, plant_model
from playwright.sync_api import expect, sync_playwright
from registers import Works, model_of_register, register
from samples import concrete, study
from saved_models import LEGEND as LEVELLED
from saved_models import save, synthetic_data

from betonflow.app.calculator.command import calculator_command
from betonflow.app.calculator.page import calculator_page
from betonflow.config.study import Legend
from betonflow.errors import UserError

pytestmark = [
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium"),
    pytest.mark.xdist_group("calculator"),
]
NUMBERS = ["prediction", "lower", "upper", "chance_below"]
HOSTILE = ["</script><b>x</b>", "=1+1", 'a "b" & {{c}}']


def of_concrete():
    tests = concrete().frame()[::2].rename(columns={"compressive_strength": "strength"})
    return model_of(tests, study().legend)


def without_roles():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.lognormal(size=60), rng.normal(size=60), rng.integers(1, 3, 60)])
    inputs = [{"column": HOSTILE[0]}, {"column": HOSTILE[1], "signed": True}]
    inputs.append({"column": HOSTILE[2], "levels": ["<i>", "</option>", "@A1"]})
    target = {"column": "strength", "label": "<b>y</b>", "unit": "<u>", "strength": False}
    legend = Legend(title=HOSTILE[0], synthetic=True, target=target, inputs=inputs)
    return model_of(pd.DataFrame(X, columns=HOSTILE).assign(strength=X @ [1, 3, 2] - 4), legend)


def with_sources_and_a_ratio():
    tests = Plant().tests(45)
    tests.insert(0, "w/b", tests.eval("water / (cement + slag + fly_ash)").round(2))
    tests.loc[::5, "water"] = np.nan
    inputs = [{"column": "w/b", "role": "water_binder_ratio"}, *LEGEND.inputs]
    return model_of(tests, Legend(**dict(LEGEND) | {"inputs": inputs}), sources=np.arange(90) // 18)


def with_slump(table):
    rng = np.random.default_rng(0)
    table.insert(5, "Slump (mm)", rng.integers(80, 160, len(table)))
    table.insert(6, "Weather", rng.choice(["dry", "wet"], len(table)))
    return table


MODELS = {
    "concrete": of_concrete,
    "levels and blanks": lambda: model_of(synthetic_data().frame(), LEVELLED),
    "no roles": cache(without_roles),
    "sources": with_sources_and_a_ratio,
    "adapted": lambda: plant_model().adapt(pd.concat([Plant(level=0.8).tests(4, seed=1)] * 2)),
    "a register": lambda: model_of_register(with_slump(Works(mixes=11).history(300))),
    "a register of few mixes, brought up to date": lambda: model_of_register(register()).adapt(
        Works(loss=0.1, since=0).cast(np.arange(400, 420), 1)
    ),
    "a laboratory's register": lambda: plant_model().adapt(register()),
}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults, requests = context.new_page(), [], []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def visit(model, edit=lambda text: text):
        (tmp_path / "page.html").write_text(edit(calculator_page(model)), "utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield visit
    context.close()
    assert faults == [] and set(requests) == {(tmp_path / "page.html").as_uri()}


def perturbed_cases(model, count):
    """Return tested rows with small or large random changes, blanks, zeros and random levels."""
    rng, inputs, tests = np.random.default_rng(0), model.card.inputs, model.all_tests
    X = tests.X[rng.integers(len(tests.y), size=count)]
    X *= rng.lognormal(0, rng.choice([0, 0.02, 0.3], (count, 1)), X.shape)
    X *= rng.choice([1, 1.69], (count, 1), p=[0.95, 0.05])
    X *= rng.choice([1, 0, np.nan, 0.05], X.shape, p=[0.94, 0.02, 0.02, 0.02])
    cases = (
        pd.DataFrame(X.round(3), columns=[item.column for item in inputs]).astype(str).fillna("")
    )
    for item in (item for item in inputs if item.levels):
        cases[item.column] = rng.choice([*item.levels.values(), ""], count)
    cases = cases[(cases != "").any(axis=1)]
    results = tests.y.mean() * rng.lognormal(-0.4, 0.7, (2, len(cases)))
    first, second = np.where(rng.random(results.shape) < 0.5, results.round(2).astype(str), "")
    sources = rng.choice(["", "Lab 1", "Lab 3"], len(cases))
    return cases.assign(first=first, second=second, lab=sources)


TYPE_AND_READ = """([rows, names]) => rows.map((row) => {
  const boxes = [...document.querySelectorAll("#mix input, #mix select:not(#source)")];
  boxes.push(document.getElementById("early-1"), document.getElementById("early-2"));
  boxes.forEach((box, j) => box && (box.value = row[j]));
  const source = document.getElementById("source");
  if (source) source.value = row.at(-1).slice(4) || "-1";
  boxes[0].dispatchEvent(new Event("input"));
  const out = (name) => document.querySelector(`output[name=${name}]`);
  return [...names.map((name) => parseFloat(out(name).dataset.value)), out("warning").textContent];
})"""


@pytest.mark.parametrize("name", MODELS)
def test_it_answers_as_python_does(visit, name):
    page = visit(model := MODELS[name]())
    cases, specified = perturbed_cases(model, 300), round(float(model.all_tests.y.mean()), 1)
    page.get_by_label("Specified").fill(str(specified))
    page.get_by_label("Interval level").fill("97,5")
    found = page.evaluate(TYPE_AND_READ, [cases.to_numpy().tolist(), NUMBERS])
    found = pd.DataFrame(found, columns=[*NUMBERS, "warning"])
    early = {7: "first", 3: "second"} if model.card.age else None
    expected = model.predict(cases, level=0.975, specified=specified, early=early)
    assert found["warning"].tolist() == expected["warning"].tolist()
    np.testing.assert_allclose(found[NUMBERS], expected[NUMBERS], rtol=1e-6, atol=1e-9)
    assert expected["prediction"].count() > 50 and expected["warning"].nunique() > 5


def test_typing_pinning_and_reloading(visit):
    page = visit(model := plant_model())
    mix, output = (
        dict(zip(COLUMNS, model.background[0], strict=True)),
        page.locator("output[name=prediction]"),
    )
    page.get_by_role("button", name="Pin to compare").click()
    page.locator("input[name=fly_ash]").focus()
    page.keyboard.press("Tab")
    page.keyboard.type("171,5")
    page.get_by_label("Early result").fill("20")
    expected = model.predict(mix | {"water": 171.5}, early={7: 20})["prediction"].item()
    page.get_by_role("button", name="Pin to compare").click()
    page.get_by_text("CO₂ factors and prices", exact=True).click()
    page.get_by_label("CO₂ of cement").last.fill("1")
    page.reload()
    assert float(output.get_attribute("data-value")) == pytest.approx(expected)
    co2 = np.dot(model.background[0, :7], [1, 0.085, 0.029, 0, 3.2, 0.004, 0.003])
    expect(page.locator("#pins tr", has_text="CO₂e").locator("td")).to_have_text([f"{co2:.0f}"] * 2)
    expect(page.locator("#pins tr", has_text="Prediction").locator("td").last).to_have_text(
        f"{expected:.1f} MPa"
    )
    assert page.locator("#ageing .early").count() == page.locator("#what-if .case").count() == 1
    expect(page.locator("#nearest")).to_contain_text("at age 28")
    page.get_by_role("button", name="Remove mix 1").click()
    expect(page.locator("#pins button")).to_have_count(1)
    for water in range(5):
        page.locator("input[name=water]").fill(str(250 + water))
        page.get_by_role("button", name="Pin to compare").click()
    expect(page.locator("#pins button")).to_have_count(6)
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) <= 2
    for text, said in (
        ("1,250", "1250 or 1.25"),
        ("x3", "not a number"),
        ("", "water is not given"),
    ):
        page.locator("input[name=water]").fill(text)
        expect(page.locator("output[name=warning]")).to_contain_text(said)
        assert output.get_attribute("data-value") == ""
        expect(page.locator("#ageing svg")).to_have_count(0)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(
        "[...document.querySelectorAll('input,select,textarea')].every(c => c.labels.length)"
    )


def test_pasted_rows_come_back_with_their_answers(visit):
    page, cases = visit(plant_model()), Plant().tests(3, seed=3).iloc[:, ::-1].assign(note="=A1")
    page.get_by_label("Paste rows").fill(
        cases.rename(columns=str.upper).to_csv(sep="\t", decimal=",", index=False)
    )
    page.get_by_role("button", name="Copy the answers").click()
    expect(page.locator("#paste-status")).to_contain_text("Copied")
    copied = pd.read_csv(
        io.StringIO(page.evaluate("navigator.clipboard.readText()")), sep="\t", decimal=","
    )
    np.testing.assert_allclose(copied["lower"], plant_model().predict(cases)["lower"], rtol=1e-5)
    assert set(copied["NOTE"]) == {"'=A1"} and set(copied["data"]) == {"synthetic"}
    page.get_by_label("Paste rows").fill("330\t40\t0\t180\t4,5\t1.030\t790\t28 days")
    mix = dict(zip(COLUMNS, [330, 40, 0, 180, 4.5, 1030, 790, 28], strict=True))
    expected = plant_model().predict(mix)["prediction"].item()
    expect(page.locator("#pasted")).to_contain_text(f"{expected:.6g}".replace(".", ","))
    page.get_by_label("Paste rows").fill("cement\twater\n300\t180")
    expect(page.locator("#paste-status")).to_contain_text("There is no column slag")


def test_users_text_stays_text(visit):
    page = visit(MODELS["no roles"]())
    page.get_by_role("button", name="Pin to compare").click()
    expect(page.locator("#pins")).to_contain_text(HOSTILE[0])
    assert page.inner_text("h1") == HOSTILE[0] and page.locator("b, i, u").count() == 0
    assert "default-src 'none'" in page.locator("meta[http-equiv]").get_attribute("content")
    assert "synthetic" in page.inner_text(
        "header"
    ) and "holds the model's tests" in page.inner_text("footer")


def test_a_page_that_cannot_reproduce_its_cases_shows_no_numbers(visit):
    page = visit(plant_model(), lambda text: text.replace('"law_share": 0.', '"law_share": 1.'))
    expect(page.get_by_role("alert")).to_contain_text("does not reproduce")
    assert not page.locator("output[name=prediction]").is_visible()


def test_the_command_replaces_only_its_own_page_and_points_other_models_to_the_window(tmp_path):
    plant_model().save(model := tmp_path / "m.zip")
    for _ in range(2):
        calculator_command(model, page := tmp_path / "page.html")
    page.write_text(page.read_text("utf-8").replace("<title>", "<title>Our "), "utf-8")
    with pytest.raises(UserError, match="--force"):
        calculator_command(model, page)
    with pytest.raises(UserError, match="betonflow gui"):
        calculator_command(save(tmp_path / "other.zip"), tmp_path / "other.html")
