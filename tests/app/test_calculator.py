"""The calculator in Chromium must agree with Python. All models but concrete's are synthetic."""

import io
import re
import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from plants import CO2, COLUMNS, LEGEND, Plant, model_of, plant_model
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


def thinned(model):
    """Return the model as a large one is kept, with only some tests reducing its variance."""
    blend = model.hierarchy.blend
    return replace(
        model, adapted=model.hierarchy.with_blend(blend.changed(process=blend.process.thinned(100)))
    )


MODELS = {
    "concrete": of_concrete,
    "levels and blanks": lambda: model_of(synthetic_data().frame(), LEVELLED),
    "no roles": cache(without_roles),
    "sources": with_sources_and_a_ratio,
    "adapted": lambda: plant_model().adapt(pd.concat([Plant(level=0.8).tests(4, seed=1)] * 2)),
    "thinned": lambda: thinned(MODELS["adapted"]()),
    "a register": cache(lambda: model_of_register(with_slump(Works(mixes=11).history(300)))),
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
  const boxes = [...document.querySelectorAll("#mix [id^=x]")];
  boxes.push(document.getElementById("early-1"), document.getElementById("early-2"));
  boxes.forEach((box, j) => box && (box.value = row[j]));
  const source = document.getElementById("source");
  if (source) source.value = row.at(-1).slice(4) || "-1";
  boxes[0].dispatchEvent(new Event("input"));
  // That event changed the mix, which may have cleared the early results.
  boxes.forEach((box, j) => box && (box.value = row[j]));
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
    for text, said in (
        ("9,250", "9250 or 9.25"),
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
    expect(page.locator("#paste-status")).to_contain_text("Choose the column of slag")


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


MIX = dict(zip(COLUMNS, [330, 40, 0, 180, 4, 1030, 790, 28], strict=True))


def type_mix(page, mix):
    for name, value in mix.items():
        page.locator(f"input[name={name}]").fill(str(value))


def shown(page, name="prediction"):
    return float(page.locator(f"output[name={name}]").get_attribute("data-value"))


def predicted(mix, name="prediction", **asked):
    return pytest.approx(plant_model().predict(mix, **asked)[name].item())


def copied_rows(page):
    page.get_by_role("button", name="Copy the answers").click()
    expect(page.locator("#paste-status")).to_contain_text("Copied")
    return [row.split("\t") for row in page.evaluate("navigator.clipboard.readText()").split("\n")]


def test_a_whole_visit(visit):
    page, slag_mix = visit(plant_model()), MIX | {"cement": 220, "slag": 150}
    reminder, pins = page.locator("#reminder"), page.locator("#pins")

    # She types four amounts, and is told which are not hers yet.
    expect(reminder).to_contain_text("This is an example")
    type_mix(page, {name: MIX[name] for name in COLUMNS[:4]})
    expect(reminder).to_contain_text("Still example values: superplasticizer, coarse_aggregate")
    expect(page.locator("input.example")).to_have_count(4)
    type_mix(page, MIX | {"coarse_aggregate": "1,030"})
    page.get_by_label("Specified").fill("30 MPa")
    page.get_by_label("Interval level").fill("95%")
    assert shown(page, "lower") == predicted(MIX, "lower", level=0.95)

    # A 7-day result belongs to that mix, and to no other.
    page.get_by_label("Early result").fill("33")
    assert shown(page) == predicted(MIX, early={7: 33})
    expect(page.locator("#answer h2")).to_contain_text("given 33.0 MPa at age 7")
    page.get_by_role("button", name="Pin to compare").click()
    expect(page.locator("#pinned")).to_contain_text("Pinned as mix 1")
    type_mix(page, slag_mix)
    assert shown(page, "chance_below") == predicted(slag_mix, "chance_below", specified=30)
    expect(reminder).to_contain_text("The early result was of another mix")
    page.get_by_role("button", name="Pin to compare").click()
    page.locator("#early-age-1").fill("5")
    expect(pins.locator("tr", has_text="Early").locator("td")).to_have_text(
        ["33.0 MPa at age 7", ""]
    )
    type_mix(page, MIX | {"age": 56})
    assert shown(page) == predicted(MIX | {"age": 56}, early={7: 33})

    # A bad factor spoils only what depends on it, and Reset leaves the factors alone.
    page.get_by_text("CO₂ factors and prices", exact=True).click()
    page.get_by_label("CO₂ of cement").last.fill("1")
    page.get_by_label("CO₂ of fly_ash").last.fill("29000")
    page.get_by_label("Price of slag").last.fill("-1")
    page.get_by_role("button", name="Reset").click()
    co2 = [np.dot(list(mix.values())[:7], [1, *CO2[1:]]) for mix in (MIX, slag_mix)]
    expect(pins.locator("tr", has_text="CO₂e").locator("td")).to_have_text(
        [f"{c:.0f}" for c in co2]
    )
    expect(pins.locator("tr", has_text="Cost").locator("td")).to_have_text(["needs a factor"] * 2)
    page.get_by_label("Specified").fill("C30/37")
    expect(page.locator("#pin-warnings")).to_contain_text("as a number")
    expect(pins.locator("tr", has_text="CO₂e").locator("td").first).to_have_text(f"{co2[0]:.0f}")
    page.get_by_label("Specified").fill("30 MPa")
    expect(page.locator("#price-1-fault")).to_have_text("Cannot be negative")
    expect(page.get_by_label("Early result")).to_have_value("")
    expect(page.get_by_label("Specified")).to_have_value("30 MPa")

    # She pastes rows under her own headers, one of which she must choose.
    headers = ["PFA", *(f"{name} [kg/m3]" for name in COLUMNS[:7] if name != "fly_ash"), "Age"]
    row = "\t".join(str(MIX[name]) for name in ["fly_ash", *(n for n in COLUMNS if n != "fly_ash")])
    page.get_by_label("Paste rows").fill("\n".join(["\t".join(headers), row, "", row]) + "\n")
    expect(page.locator("#paste-status")).to_have_text("Choose the column of fly_ash.")
    page.get_by_label("Column of fly_ash").select_option(label="PFA")
    page.get_by_label("Specified").fill("40")
    head, first, empty, last = copied_rows(page)
    assert first == last and not any(empty)
    chance = plant_model().predict(MIX, specified=40)["chance_below"].item()
    assert float(first[head.index("chance_below")]) == pytest.approx(chance, rel=1e-5)

    # In print nothing is smaller than 8 pt, and the nearest mixes keep their amounts.
    page.emulate_media(media="print")
    sizes = """[...document.querySelectorAll("main *:not(svg *)")].filter((e) => e.offsetParent)
        .map((e) => parseFloat(getComputedStyle(e).fontSize))"""
    assert min(page.evaluate(sizes)) * 0.75 >= 7.9
    expect(page.locator("#nearest tr", has_text="fine_aggregate")).to_be_visible()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 2


def test_a_known_mix_is_picked_by_its_code(visit):
    page = visit(model := MODELS["a register"]())
    page.get_by_label("Mix code").select_option(label="M120")
    expected = model.predict({"Mix code": "M120"}).iloc[0]
    assert [shown(page, name) for name in NUMBERS[:3]] == pytest.approx(
        expected[NUMBERS[:3]].tolist()
    )
    expect(page.locator("#kind")).to_have_text(" for a next batch")
    page.get_by_role("button", name="Pin to compare").click()
    expect(page.locator("#pins tr", has_text="Mix code")).to_contain_text("M120")
    page.get_by_label("Cement").first.fill("444")
    expect(page.get_by_label("Mix code")).to_have_value("-1")


def test_pasted_rows_are_never_read_under_the_wrong_header_or_unit(visit):
    page, row = visit(plant_model()), list(map(str, MIX.values()))
    swapped = [COLUMNS[0], COLUMNS[2], COLUMNS[1], *COLUMNS[3:]]
    for rows, said in [
        ([[f"{k} {name[:3]}" for k, name in enumerate(COLUMNS)], row], "Choose the column"),
        ([COLUMNS, [*["kg"] * 7, "h"], row], "Row 2 has “h” in the column of age"),
        ([COLUMNS, row, swapped, row], "Row 3 has “fly_ash” in the column of slag"),
        ([[*COLUMNS, "Silica fume"], ["[kg/m3]"] * 7, [*row, "30"], [*row, "0"]], "Not used"),
    ]:
        page.get_by_label("Paste rows").fill("\n".join(map("\t".join, rows)))
        expect(page.locator("#paste-status")).to_contain_text(said)
    head, _, with_fume, without = copied_rows(page)
    assert with_fume[head.index("warning")].endswith("Not used: Silica fume.")
    assert "Not used" not in without[head.index("warning")]


def test_what_is_measured_on_a_batch_keeps_its_early_result_and_is_checked(visit):
    table = Works().history(120)
    table.insert(5, "Slump (mm)", np.random.default_rng(0).integers(80, 160, len(table)))
    page = visit(model_of_register(table))
    page.get_by_label("Mix code").select_option(label="M120")
    page.get_by_label("Early result").fill("20")
    page.get_by_label("Slump").first.fill("280")
    expect(page.locator("#answer h2")).to_contain_text("given 20.0 MPa at age 7")
    expect(page.locator("output[name=warning]")).to_contain_text("Outside the tested range: Slump")


@pytest.fixture
def page_file(tmp_path):
    (tmp_path / "page.html").write_text(calculator_page(plant_model()), "utf-8")
    return tmp_path / "page.html"


def test_rows_without_headers_come_back_without_any_and_in_the_users_decimal_mark(
    browser, page_file
):
    page = browser.new_page(locale="de-DE", permissions=["clipboard-read", "clipboard-write"])
    page.goto(page_file.as_uri())
    page.get_by_label("Paste rows").fill("\t".join(map(str, MIX.values())))
    (row,) = copied_rows(page)
    assert "," in row[8] and float(row[8].replace(",", ".")) == pytest.approx(
        plant_model().predict(MIX)["prediction"].item(), rel=1e-5
    )


def test_many_rows_are_answered_without_freezing_the_page(visit):
    page = visit(plant_model())
    paste = """(text) => {
      const box = document.getElementById("rows");
      box.value = text;
      box.dispatchEvent(new Event("input"));
      return document.getElementById("paste-status").textContent;
    }"""
    assert "Working" in page.evaluate(paste, Plant().tests(1000).to_csv(sep="\t", index=False))
    assert len(copied_rows(page)) == 2001


def test_it_works_where_the_address_cannot_be_changed(browser, page_file):
    page = browser.new_page()
    page.add_init_script(
        "history.replaceState = () => { window.calls = (window.calls ?? 0) + 1; throw Error() }"
    )
    page.goto(page_file.as_uri())
    page.evaluate(
        "for (let k = 0; k < 120; k++) document.getElementById('x0').dispatchEvent(new "
        "Event('input'))"
    )
    type_mix(page, MIX)
    assert shown(page) == predicted(MIX) and page.evaluate("window.calls") < 100


def test_on_a_phone_the_form_stays_still_and_a_refusal_is_on_the_screen(browser, page_file):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto(page_file.as_uri())
    water = page.locator("input[name=water]")
    type_mix(page, MIX)
    top = "document.getElementById('x3').getBoundingClientRect().top + scrollY"
    before = page.evaluate(top)
    water.fill("290")
    expect(page.locator("output[name=warning]")).to_contain_text("Outside the tested range")
    assert page.evaluate(top) == before
    page.get_by_label("Paste rows").fill("\t".join(map(str, (MIX | {"water": 0}).values())))
    reason = page.locator("#paste-warnings p", has_text="Row 1. No prediction").bounding_box()
    assert reason["x"] + reason["width"] <= 360


def test_without_scripts_the_page_says_what_to_do(browser, page_file):
    page = browser.new_page(java_script_enabled=False)
    page.goto(page_file.as_uri())
    expect(page.get_by_role("alert")).to_contain_text("An iPhone or iPad only previews files")
