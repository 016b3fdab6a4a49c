"""Run a page's notebooks with papermill, and render their outputs as one self-contained page."""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from jinja2 import Template
from markupsafe import Markup

from betonflow.bundle import BUNDLE
from betonflow.files import write_json, write_text
from betonflow.reports.results import Manifest

# On Windows, pyzmq has only TCP, and kernels that start together can race for the same port.
PRIVATE_SOCKETS = sys.platform != "win32"


class RenderedPage(NamedTuple):
    """The HTML page, its executed notebook, and the manifest needed to run the notebook again."""

    page: str
    notebook: str
    manifest: str


def page_sources(notebooks: Sequence[str]) -> list[Path]:
    """Return the page's template, and then the files of these notebooks."""
    folder = BUNDLE / "notebooks"
    return [folder / "page.html.j2", *(folder / f"{name}.ipynb" for name in notebooks)]


def render_page(
    notebooks: Sequence[str],
    shown: Sequence[Path],
    manifest: Manifest,
    stored_as: Path,
) -> RenderedPage:
    """Run the notebooks of one page, and return their output as HTML.

    The manifest is first written to `stored_as`, where the notebooks read it. `shown` lists the
    rule's input files; it is not used here, because the notebooks find them through the manifest.
    """
    import nbformat
    from bs4 import BeautifulSoup
    from nbconvert import HTMLExporter

    template, *sources = page_sources(notebooks)
    write_text(manifest.model_dump_json(), stored_as)
    executed = _execute(_merge_notebooks([nbformat.read(path, 4) for path in sources]), stored_as)
    hidden = ("input", "output_prompt", "input_prompt", "anchor_links")
    exporter = HTMLExporter(template_name="basic", **{f"exclude_{part}": True for part in hidden})
    body = BeautifulSoup(exporter.from_notebook_node(executed)[0], "html.parser")
    sections = []
    for position, heading in enumerate(body.find_all("h2"), 1):
        heading["id"] = f"section-{position}"
        sections.append((heading["id"], heading.get_text()))
    layout = Template(template.read_text(encoding="utf-8"), autoescape=True)
    page = layout.render(results=manifest, sections=sections, body=Markup(body))
    return RenderedPage(page, nbformat.writes(executed), manifest.model_dump_json())


def _merge_notebooks(notebooks: list[Any]) -> Any:
    """Return the first notebook, with the others inserted in place of its cell tagged "analyses".

    The inserted notebooks lose their first cell, which holds their parameters.
    """
    frame, *others = notebooks
    inserted = [cell for notebook in others for cell in notebook.cells[1:]]
    cells = []
    for cell in frame.cells:
        cells += inserted if "analyses" in cell.metadata.get("tags", ()) else [cell]
    frame.cells = cells
    return frame


def _execute(notebook: Any, manifest: Path) -> Any:
    """Run a notebook in the manifest's folder, with a kernel of the current Python.

    papermill is given no file paths, because it would treat braces in them as template fields.
    """
    import papermill
    from ipykernel.kernelspec import get_kernel_dict
    from traitlets.config import Config

    with tempfile.TemporaryDirectory() as private:
        # The user's own "python3" kernel may belong to another environment.
        kernel = Path(private, "kernels", "python3")
        launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        write_json(get_kernel_dict() | {"argv": launch}, kernel / "kernel.json")
        sockets = {"transport": "ipc", "ip": str(Path(private, "k"))} if PRIVATE_SOCKETS else {}
        with patch.dict(os.environ, JUPYTER_PATH=private, IPYTHONDIR=private):
            return papermill.execute_notebook(
                notebook,
                None,
                parameters={"manifest": manifest.name},
                kernel_name="python3",
                cwd=manifest.parent,
                progress_bar=False,
                config=Config({"KernelManager": sockets}),
            )
