"""Run a notebook with papermill, and render its outputs as one self-contained page."""

import json
import os
import sys
import tempfile
from pathlib import Path

import papermill
from bs4 import BeautifulSoup
from ipykernel.kernelspec import get_kernel_dict
from jinja2 import Template
from markupsafe import Markup
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from traitlets.config import Config

from betonflow.files import atomic, write_text
from betonflow.reports.results import Results


def render_report(
    notebook: Path, template: Path, manifest: Path, executed: Path, page: Path
) -> None:
    """The executed notebook is kept beside its manifest, where it can be run again."""
    with atomic(executed) as scratch:
        cells = _execute(notebook, scratch, manifest)
    exporter = HTMLExporter(
        template_name="basic",
        exclude_input=True,
        exclude_output_prompt=True,
        exclude_input_prompt=True,
        exclude_anchor_links=True,
    )
    body = BeautifulSoup(exporter.from_notebook_node(cells)[0], "html.parser")
    sections = []
    for position, heading in enumerate(body.find_all("h2"), 1):
        heading["id"] = f"section-{position}"
        sections.append((heading["id"], heading.get_text()))
    layout = Template(template.read_text(encoding="utf-8"), autoescape=True)
    write_text(layout.render(results=Results(manifest), sections=sections, body=Markup(body)), page)


def _execute(notebook: Path, output: Path, manifest: Path) -> NotebookNode:
    with tempfile.TemporaryDirectory() as private:
        # The user's own "python3" kernel may belong to another environment.
        kernel = Path(private, "kernels", "python3")
        kernel.mkdir(parents=True)
        launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        (kernel / "kernel.json").write_text(json.dumps(get_kernel_dict() | {"argv": launch}))
        os.environ.update(JUPYTER_PATH=private, IPYTHONDIR=private)
        # Kernels that start together race for TCP ports; each has its own socket files instead.
        sockets = Config({"KernelManager": {"transport": "ipc", "ip": str(Path(private, "k"))}})
        return papermill.execute_notebook(
            notebook.resolve(),
            output.resolve(),
            parameters={"manifest": manifest.name},
            kernel_name="python3",
            cwd=manifest.parent,
            progress_bar=False,
            request_save_on_cell_execute=False,
            config=sockets,
        )
