"""The terminal display of a run: its progress, each saved model, and the path of the report."""

import sys
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from betonflow import paths
from betonflow.analyses.summary.findings import accuracy
from betonflow.config.study import Legend
from betonflow.predictor.format.file import read_card
from betonflow.reading.text import text_of

# The label of the progress bar, by the folder that the latest job writes to.
_STAGES = {
    "data": "Reading the data",
    "splits": "Splitting the rows",
    "fits": "Tuning and fitting",
    "explanations": "Explaining",
    "figures": "Drawing figures",
    "models": "Saving the model",
    "reports": "Writing reports",
}
_LINES_WITHOUT_A_TERMINAL = 4


class RunDisplay:
    """Shows progress and messages on stderr, and results on stdout.

    Without a terminal, a few lines replace the progress bar. If `bar` is false, no progress is
    shown.
    """

    def __init__(self, *, bar: bool) -> None:
        self._console, self._folder = Console(stderr=True, highlight=False), Path.cwd()
        columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
        self._bar = Progress(
            TextColumn("{task.description:<20}"),
            *columns,
            console=self._console,
            transient=True,
            refresh_per_second=2,
            redirect_stdout=sys.stdout.isatty(),
            disable=not (bar and self._console.is_terminal),
        )
        self._task = self._bar.add_task("Starting", total=None)
        self._lines = bar and not self._console.is_terminal
        self._outputs: dict[int, Sequence[str]] = {}
        self._targets: list[tuple[Legend, Sequence[str]]] = []
        self._last_shown = ""

    def say(self, text: str) -> None:
        self._console.print(text, markup=False, emoji=False, soft_wrap=True)

    def expect(self, legend: Legend, files: Sequence[str]) -> None:
        """Register a named target's files. `stop` shows the models and the report among them."""
        self._targets.append((legend, files))
        self._folder = Path.cwd()

    def start(self, total: int) -> None:
        self._folder = Path.cwd()
        self._bar.update(self._task, total=total)
        self._bar.start()

    def job_started(self, job: int, outputs: Sequence[str]) -> None:
        self._outputs[job] = outputs
        if outputs:
            stage = _STAGES.get(paths.kind(outputs[0]), "Making tables")
            self._bar.update(self._task, description=stage)

    def job_finished(self, job: int) -> None:
        for file in self._outputs.pop(job, ()):
            if file.endswith(".zip"):
                self._show_model(file)

    def advance(self, done: int, total: int) -> None:
        parts = _LINES_WITHOUT_A_TERMINAL
        if self._lines and parts * done // total > parts * self._bar.tasks[0].completed // total:
            self.say(f"{done} of {total} jobs are done.")
        self._bar.update(self._task, completed=done, total=total)

    def stop(self, *, succeeded: bool) -> None:
        """Remove the progress bar and, after a successful run, list the models and reports."""
        if not self._bar.disable:
            self._bar.stop()
        if succeeded:
            for legend, files in self._targets:
                self._show_results(legend, files)
        self._targets = []

    def _show_results(self, legend: Legend, files: Sequence[str]) -> None:
        models = [file for file in files if file.endswith(".zip")]
        summaries = [file for file in files if Path(file).name == "index.html"]
        # With no report to show, do not repeat a model that was printed a moment ago.
        if summaries or (models and models[-1] != self._last_shown):
            mark = " (synthetic data)" if legend.synthetic else ""
            _print(f"\n{text_of(legend.title)}{mark}")
            for file in models:
                self._show_model(file, marked=True)
            for file in summaries:
                _print(f"Report: {self._folder / file}")

    def _show_model(self, file: str, *, marked: bool = False) -> None:
        """Print a model's accuracy and path. If `marked`, a heading has flagged synthetic data."""
        card = read_card(self._folder / file)
        mark = "Synthetic data. " if card.synthetic and not marked else ""
        _print(mark + accuracy(card.name, dict(card.accuracy), text_of(card.target.unit)))
        _print(f"Model:  {self._folder / file}")
        self._last_shown = file


def _print(text: str) -> None:
    """Print text, escaping characters such as ³ that the terminal or pipe cannot encode."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
