"""The calculator page's size and speed in Chromium, beside `betonflow predict` on one case."""

import argparse
import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright
from usage import measure

from betonflow import load_model
from betonflow.app.calculator.page import calculator_page

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from plants import Plant, model_of

# By the page's own clock, from the start of its loading to the frame that shows the answer.
WATCH = """(function look() {
  if (document.getElementById("main")?.hidden === false) window.shown = performance.now() / 1000;
  else requestAnimationFrame(look);
})()"""
SHOWN = "new Promise((done) => requestAnimationFrame(() => done(window.shown)))"
RETYPE = """() => {
  const box = document.querySelector("#mix input");
  box.value = Number(box.value) * 1.001;
  const start = performance.now();
  box.dispatchEvent(new Event("input"));
  return (performance.now() - start) / 1000;
}"""


def page_times(file: Path, repeats: int = 5) -> tuple[float, float]:
    """Median seconds to the first answer, in a browser that is running, and to a new one."""
    with sync_playwright() as driver:
        browser, firsts = driver.chromium.launch(executable_path=shutil.which("chromium")), []
        for _ in range(repeats):
            (page := browser.new_page()).add_init_script(WATCH)
            page.goto(file.as_uri(), timeout=0)
            page.locator("#main").wait_for(timeout=0)
            firsts.append(page.evaluate(SHOWN))
        return median(firsts), median(page.evaluate(RETYPE) for _ in range(15))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--largest", action="store_true", help="Also time the largest page.")
    options = parser.parse_args()
    path, model = options.model, load_model(options.model)
    case = [
        f"--set={i.column}={v:g}"
        for i, v in zip(model.card.inputs, model.background[0], strict=True)
    ]
    command = median(
        measure("-m", "betonflow", "predict", path, *case, quiet=True).seconds for _ in range(5)
    )
    with TemporaryDirectory() as folder:
        measure(
            "-m",
            "betonflow",
            "calculator",
            path,
            "-o",
            file := Path(folder, "page.html"),
            quiet=True,
        )
        first, update = page_times(file)
        print(
            f"{file.stat().st_size / 1e6:.2f} MB; first answer {first:.2f} s, "
            f"{first / command:.2f} of predict's {command:.2f} s; update {1000 * update:.0f} ms, "
            f"{update / command:.3f} of it"
        )
        if options.largest:
            tests, own = Plant().tests(650, (3, 7, 28, 90)), Plant(level=0.8).tests(1000, seed=1)
            file.write_text(calculator_page(model_of(tests, effort="full").adapt(own)), "utf-8")
            largest = page_times(file, 3)[0]
            print(
                f"The largest page, of synthetic tests: {largest / first:.1f} times as long to open"
            )


if __name__ == "__main__":
    main()
