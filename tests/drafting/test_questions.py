"""What is not sure becomes a question, in a terminal or in the study file."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from lab_table import lab_table, noise
from plants import Plant, plant_model
from projects import Project

from betonflow.app.check import check_project
from betonflow.config.study import load_study
from betonflow.drafting.options import Answer
from betonflow.drafting.readings import Use
from betonflow.reading.cases import read_cases

T = lab_table().drop(columns="Curing")
N, MIX = len(T), np.arange(len(T)) // 3
UNCLEAR = T.rename(columns={"Slag": "Ecobind"}).assign(Xr=T.Strength * noise(N, 0.15, 5))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")


def asked(study):
    return {column for entry in study.unconfirmed for column in entry.columns}


def roles(study):
    return {item.column: item.role for item in study.inputs}


def test_a_plain_table_raises_no_question(init, tmp_path):
    assert not init(T)[0].unconfirmed
    assert "unconfirmed: []" in next(tmp_path.glob("*/config/studies/*")).read_text()


def test_a_large_unknown_amount_and_a_likely_result_are_asked_about(init):
    study, _, account = init(UNCLEAR)
    assert asked(study) == {"Ecobind", "Xr"} and "Not confirmed" in account
    assert roles(study)["Ecobind"] is None and "Xr" not in roles(study)


@pytest.mark.parametrize(
    ("header", "role"),
    [("Cemnet", "cement"), ("cementcontent", "cement"), ("TotalCementkg", "cement")],
)
def test_words_are_found_in_misspelt_and_run_together_headers(init, header, role):
    assert roles(init(T.rename(columns={"Cement": header}))[0])[header] == role


@pytest.mark.parametrize(
    ("header", "values", "expected"),
    [
        ("Calcium chloride (%)", MIX % 4 / 2, None),
        ("Shrinkage reducing admixture (%)", MIX % 4 / 2, None),
        ("Class F fly ash (kg)", 20 * (MIX % 5), "fly_ash"),
        ("Load at break (t)", T.Strength * noise(N, 0.1, 5), "out"),
        ("RA%", 25 * (MIX % 5), None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_headers_that_hold_a_misleading_word(init, header, values, expected):
    study, _, _ = init(T.assign(**{header: values})[[header, *T]])
    assert roles(study).get(header, "out") == expected
    assert not any(item.measured for item in study.inputs)


def test_a_members_symbols_are_no_ingredients_and_its_geometry_stays(init):
    rng = np.random.default_rng(0)
    side, depth = rng.integers(150, 400, N), rng.integers(80, 300, N)
    slabs = T[[]].assign(c1=side, c2=side * (1 + MIX % 2), d=depth, h=depth + 30, s=50 + 5 * MIX)
    slabs["fc (MPa)"], slabs["fy (MPa)"] = T.Strength, 400 + 50 * (MIX % 4)
    load = side * depth * T.Strength**0.5 / 400 * noise(N, 0.1)
    study, _, _ = init(slabs.assign(**{"V (kN)": load}), "V (kN)")
    assert roles(study) == dict.fromkeys(slabs)


def test_symbols_that_differ_only_in_case_are_two_columns(init):
    table = T.assign(D=50 + MIX, d=10 + MIX % 5)[["D", "d", *T]]
    study, _, _ = init(table)
    swapped = read_cases(table.iloc[:, ::-1], study.inputs)
    np.testing.assert_array_equal(swapped.X[:, :2], table[["D", "d"]])


def test_beside_the_sand_plain_aggregate_is_the_stone(init):
    study, _, _ = init(T.rename(columns={"Gravel": "Aggregate"}).assign(Sand=700 + MIX))
    assert roles(study)["Aggregate"] == "coarse_aggregate"


def test_names_are_never_parsed_as_numbers(init):
    names = [f"{25 + m}.{k}" for k, m in enumerate(MIX)]
    assert "Name" in init(T.assign(Name=["25.626.3", *names[1:]]))[0].left_out


def test_check_asks_again_and_keeps_the_users_edits(init, tmp_path):
    init(UNCLEAR)
    path = next(tmp_path.glob("*/config/studies/*"))
    path.write_text(path.read_text() + "seed: 7  # Mine\n")

    def answer_only_the_ingredient(question):
        columns = {column.header: column for column in question.defaults}
        return {columns["Ecobind"]: Answer(Use.INPUT, "slag")} if "Ecobind" in columns else None

    said = "".join(check_project(path.parents[2], answer_only_the_ingredient))
    study = load_study(path)
    assert roles(study)["Ecobind"] == "slag" and asked(study) == {"Xr"}
    assert "seed: 7  # Mine" in path.read_text() and "Assumed: 'Xr': left out" in " ".join(
        said.split()
    )


def test_an_answer_that_cannot_be_used_is_asked_for_again(init):
    problems = []

    def first_a_date_and_then_a_category(question):
        problems.append(question.problem)
        return dict.fromkeys(question.defaults, Answer(Use.INPUT if problems[1:] else Use.DATE))

    study, _, _ = init(
        T.assign(Kiln=[f"K{m % 7}" for m in MIX])[["Kiln", *T]],
        ask=first_a_date_and_then_a_category,
    )
    assert study.variable("Kiln").levels and "is not a date" in problems[1]


@posix_only
class TestInATerminal:
    @pytest.fixture
    def start(self, tmp_path):
        import pexpect

        UNCLEAR.to_csv(tmp_path / "tests.csv", index=False)

        def start(*options):
            command = [
                "-m",
                "betonflow",
                "init",
                "p",
                "--data",
                "tests.csv",
                "--target",
                "Strength",
            ]
            return pexpect.spawn(
                sys.executable,
                [*command, *options],
                cwd=tmp_path,
                encoding="utf-8",
                timeout=120,
                # Ctrl-C is ignored by the children of a shell's background job.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

        return start

    def finish(self, terminal, folder):
        said = terminal.read()
        terminal.close()
        assert terminal.exitstatus == 0, said
        return load_study(folder / "p/config/studies/tests.yaml")

    def test_answers_change_the_study_and_enter_accepts_the_default(self, start, tmp_path):
        terminal = start()
        for expected, reply in [
            (r"'Ecobind' \(0, 50, 90, 140\): an ordinary input.*Is that right", "n"),
            (r" 2  slag.*Number \[\d+\]", "99"),
            ("Number", "2"),
            ("before the test.*'Xr' .*: left out.*Is that right", ""),
        ]:
            terminal.expect(expected)
            terminal.sendline(reply)
        study = self.finish(terminal, tmp_path)
        assert roles(study)["Ecobind"] == "slag" and "Xr" in study.left_out
        assert not study.unconfirmed

    def test_yes_never_waits_and_a_run_repeats_what_is_open(self, start, tmp_path):
        assert asked(self.finish(start("--yes"), tmp_path)) == {"Ecobind", "Xr"}
        assert "Assumed: 'Xr': left out" in " ".join(
            Project(tmp_path / "p").run("--", "-n").split()
        )

    def test_nothing_is_written_if_the_user_breaks_off(self, start, tmp_path):
        terminal = start()
        terminal.expect("Is that right")
        terminal.sendintr()
        assert "Traceback" not in terminal.read() and not (tmp_path / "p").exists()

    def test_predict_asks_which_column_is_meant(self, tmp_path):
        import pexpect

        plant_model().save(tmp_path / "m.zip")
        Plant().tests(1).rename(columns={"fine_aggregate": "FA"}).to_csv(tmp_path / "c.csv")
        command = [sys.executable, "-m", "betonflow", "predict", "m.zip", "c.csv", "-o"]
        terminal = pexpect.spawn(command[0], [*command[1:], "a.csv"], cwd=tmp_path, timeout=120)
        terminal.expect("Which column is 'fine_aggregate'.* 1  'FA'.*Number")
        terminal.sendline("1")
        assert b"'FA' as fine_aggregate" in terminal.read()
        subprocess.run(
            [*command, "b.csv", "--column", "fine_aggregate=FA"], cwd=tmp_path, check=True
        )
        assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()
