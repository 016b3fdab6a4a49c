"""The real window, on an X server of its own, driven by key presses."""

import gc
import os
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from plants import COLUMNS, plant_model
from saved_models import LEGEND, fitted, save, synthetic_data

from betonflow import load_model
from betonflow.app.window import open_window
from betonflow.config.study import Input
from betonflow.errors import UserError

tk = pytest.importorskip("tkinter")
pytestmark = pytest.mark.xdist_group("window")


@pytest.fixture(scope="module")
def display():
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    read, write = os.pipe()
    # Xlib kills a process whose X server disappears, so the server must outlive its last client.
    options = ["-screen", "0", "1280x900x24", "-nolisten", "tcp", "-terminate"]
    subprocess.Popen(
        ["Xvfb", "-displayfd", str(write), *options],
        pass_fds=[write],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    os.close(write)
    with os.fdopen(read) as pipe, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", f":{pipe.readline().strip()}")
        patch.setenv("NUMBA_DISABLE_JIT", "1")
        tk.Tk().destroy()
        yield


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return save(tmp_path_factory.mktemp("model") / "model.zip")


class User:
    def __init__(self, model):
        from betonflow.app.window.shell import MainWindow

        self.root, self.errors = tk.Tk(), []
        self.root.report_callback_exception = lambda *error: self.errors.append(error[1])
        self.shell = MainWindow(self.root)
        self.shell.show(model)
        self.page = self.shell.page
        self.wait(self.root.focus_get)

    def wait(self, condition):
        for _ in range(12_000):
            self.root.update()
            assert not self.errors
            if condition():
                return
            time.sleep(0.01)
        pytest.fail("The window never got there.")

    def press(self, *keys):
        for key in keys:
            # Through Tcl, since a drop-down's list has no Python object.
            self.root.tk.call("event", "generate", self.root.tk.call("focus"), f"<{key}>")
            self.root.update()

    def type(self, text):
        names = {",": "comma", "-": "minus"}
        self.press("<SelectAll>", "BackSpace", *(f"Key-{names.get(c, c)}" for c in text))

    def answer(self):
        self.wait(lambda: "MPa" in self.page.number["text"])
        return float(self.page.number["text"].split()[0])

    def axes(self, chart):
        self.wait(lambda: not chart.cover.winfo_manager())
        return chart.figure.axes[0]

    def texts(self, widget=None):
        widget = widget or self.root
        own = [str(widget["text"])] if widget.winfo_class() == "TLabel" else []
        return " | ".join([*own, *map(self.texts, widget.winfo_children())])


@pytest.fixture
def start(display, path):
    users = []

    def start(model=None):
        users.append(User(model or load_model(path)))
        return users[-1]

    yield start
    while users:
        users.pop().shell.close()
    gc.collect()


def predicted(case):
    return pytest.approx(fitted("de_lssvm").predict([case]).item(), abs=0.051)


def test_it_starts_from_a_tested_case_and_explains_it(start):
    user = start()
    case = user.page.form.case()
    assert (case == synthetic_data().X).all(axis=1).any()
    assert user.answer() == predicted(case)
    for said in (
        "Cement (kg/m³)",
        "Tested: 200 to 500",
        "2 levels",
        "90% interval",
        "RMSE",
        "synthetic",
    ):
        assert said in user.texts()
    bars = [bar.get_width() for bar in user.axes(user.page.shap).patches]
    average = fitted("de_lssvm").predict(user.page.model.background).mean()
    assert len(bars) == 5 and average + sum(bars) == predicted(case)
    ages, curve = user.axes(user.page.curve).lines[0].get_data()
    assert (ages[0], ages[-1]) == (3, 90)
    assert curve[-1] == predicted([*case[:4], 90])


def test_a_case_is_entered_and_varied_from_the_keyboard(start):
    user = start()
    for text in ("350", "180,5", "100"):
        user.type(text)
        user.press("Tab")
    user.press("Down", "Control-End", "Up", "Return")
    assert user.page.form.fields[3].text.get() == "oven"
    user.press("Return")
    user.type("365")
    assert user.answer() == predicted([350, 180.5, 100, 5, 365])
    assert "Age (3 to 90 days). Never tested: Curing 'oven'" in user.page.warning["text"]
    user.press("Alt-w", "Down", "Up", "Return")
    axes = user.axes(user.page.curve)
    assert [label.get_text() for label in axes.get_yticklabels()] == ["air", "steam", "oven"]
    assert axes.lines[0].get_xdata()[0] == predicted([350, 180.5, 100, 1, 365])
    user.press("Control-r")
    assert user.answer() == predicted(user.page.model.background[0])


def test_a_faulty_entry_takes_every_result_away(start):
    user = start()
    user.axes(user.page.curve)
    for text, said in (("35x", "Not a number"), ("-3", "negative"), ("1,250", "1250 or 1.250")):
        user.type(text)
        assert said in user.page.form.fields[0].hint["text"]
        assert "Correct Cement" in user.page.warning["text"]
        assert (user.page.number["text"], user.page.interval["text"]) == ("–", "")
        assert user.page.curve.cover.winfo_ismapped() and user.page.shap.cover.winfo_ismapped()
    user.type("")
    user.wait(lambda: "No prediction: the mix has no binder" in user.page.warning["text"])
    assert "taken as 0" in user.texts() and user.page.number["text"] == "–"


def test_a_level_a_specified_value_and_an_early_result(start):
    user = start(model := plant_model())
    bar, case = user.page.questions, dict(zip(COLUMNS, model.background[0], strict=True))
    for box, text in ((bar.level, "95"), (bar.specified, "30"), (bar.early[1][1], "15,5")):
        box.focus_force()
        user.wait(lambda box=box: user.root.focus_get() is box)
        user.type(text)
    row = model.predict(case, level=0.95, specified=30, early={7: 15.5}).iloc[0]
    assert user.answer() == pytest.approx(row["prediction"], abs=0.051)
    assert f"95% interval: {row['lower']:.1f} to" in user.page.interval["text"]
    ratio = case["water"] / (case["cement"] + case["slag"] + case["fly_ash"])
    for said in ("Chance of a test below 30.0 MPa", f"w/b {ratio:.2f}", "volume 0.980 m³"):
        assert said in user.page.details["text"]
    ages, curve = user.axes(user.page.curve).lines[0].get_data()
    assert np.interp(7, ages, curve) == pytest.approx(15.5, rel=0.15)
    assert "Given 15.5 at age 7" in user.page.details["text"]

    other = case | {"slag": case["slag"] + 20}
    for mix, early in ((other, {}), (case, {7: 15.5})):
        user.page.form.fill(np.array(list(mix.values())))
        expected = model.predict(mix, early=early)["prediction"].item()
        assert user.answer() == pytest.approx(expected, abs=0.051)
        # The result comes back with the age that it had, whatever was typed for the other mix.
        bar.early[1][0].insert(0, "1")


def test_the_form_answers_while_the_model_is_busy_and_a_late_result_is_dropped(start, path):
    model, busy, release, threads = load_model(path), threading.Event(), threading.Event(), set()

    class Slow:
        def predict(self, X):
            threads.add(threading.current_thread())
            busy.set()
            release.wait(120)
            return model.predictor.predict(X)

    user = start(replace(model, predictor=Slow()))
    user.wait(busy.is_set)
    user.type("480")
    assert user.page.number["text"] == "–"
    release.set()
    assert user.answer() == predicted([480, *model.background[0, 1:]])
    assert user.answer() != predicted(model.background[0])
    assert threading.main_thread() not in threads


def test_many_long_names_scroll_into_view_and_are_told_apart(start, tmp_path):
    names = [f"Ground slag $a_$ (component {j}) in the mixture as batched" for j in range(20)]
    data, X = synthetic_data(), np.random.default_rng(0).uniform(size=(90, 20))
    schema = replace(data.schema, inputs=tuple(names), roles=(None,) * 20, categorical=())
    legend = LEGEND.model_copy(update={"inputs": tuple(Input(column=name) for name in names)})
    saved = save(tmp_path / "m.zip", data=replace(data, schema=schema, X=X), legend=legend)
    user = start(load_model(saved))
    canvas, last = user.page.form.canvas, user.page.form.fields[-1].box
    assert last.winfo_rooty() > canvas.winfo_rooty() + canvas.winfo_height()
    user.press(*["Tab"] * 19)
    assert user.root.focus_get() is last
    assert 0 < last.winfo_rooty() - canvas.winfo_rooty() < canvas.winfo_height()
    axes = user.axes(user.page.shap)
    labels = [label.get_text().rsplit("\n", 1)[0] for label in axes.get_yticklabels()]
    assert len(set(labels)) == len(labels) and labels[-1].endswith("other inputs")


def test_without_a_model_it_asks_until_one_opens(display, path, tmp_path, monkeypatch):
    chosen, seen = [str(path), str(tmp_path / "none.zip")], []
    monkeypatch.setattr("tkinter.filedialog.askopenfilename", lambda **_: chosen.pop())
    monkeypatch.setattr("tkinter.messagebox.showerror", lambda _, text, **__: seen.append(text))

    def look_and_quit(root):
        seen.append(root.title())
        root.update()
        root.after(1, lambda: root.focus_get().event_generate("<Control-q>"))
        tk.Misc.mainloop(root)

    monkeypatch.setattr(tk.Tk, "mainloop", look_and_quit)
    open_window(None)
    assert "none.zip" in seen[0] and seen[1] == "Synthetic mixes – betonflow (synthetic)"


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 can lack a display")
def test_without_a_display_it_says_what_to_do(path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(UserError, match=r"needs a display.*betonflow predict"):
        open_window(path)


def test_without_tk_it_says_what_to_do(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tkinter", None)
    with pytest.raises(UserError, match="python3-tk"):
        open_window(path)
