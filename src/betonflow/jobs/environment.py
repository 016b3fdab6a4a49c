"""The Python that jobs run in: Snakemake's own, or that of a conda environment."""

import atexit
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import betonflow
from betonflow.jobs.job import JobError

# One thread each, so that no result depends on the number of cores. Compiling shap's loops with
# Numba takes longer than it saves.
_VARIABLES = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")},
    "VECLIB_MAXIMUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "NUMBA_DISABLE_JIT": "1",
}


@dataclass(frozen=True)
class Environment:
    """The conda environment in the folder `conda_prefix` or, without one, this Python's own."""

    conda_prefix: Path | None = None

    def python(self) -> str:
        if self.conda_prefix is None:
            return sys.executable
        folders = os.pathsep.join(map(str, [self.conda_prefix / "bin", self.conda_prefix]))
        if python := shutil.which("python", path=folders):
            return python
        raise JobError(
            f"The conda environment {self.conda_prefix} is missing or has no Python. Delete that "
            "folder if it is there, and run again: it is then made anew, and all results with it."
        )

    def variables(self) -> dict[str, str]:
        """Return the environment variables of the job server."""
        if self.conda_prefix is None:
            return os.environ | _VARIABLES
        isolated = {"PYTHONPATH": _folder_with_only_betonflow(), "PYTHONNOUSERSITE": "1"}
        return os.environ | _VARIABLES | isolated

    def package_folders(self) -> tuple[str, ...]:
        """Return the folders that libraries are installed in; none if the environment is absent."""
        if self.conda_prefix is None:
            return tuple(sys.path)
        patterns = ("lib/python3.*/site-packages", "Lib/site-packages")
        return tuple(str(path) for pattern in patterns for path in self.conda_prefix.glob(pattern))


def _folder_with_only_betonflow() -> str:
    """Lend this betonflow to another Python, without the libraries that are installed beside it.

    A conda environment holds only the libraries, so jobs always run the code that planned them.
    """
    folder = tempfile.mkdtemp(prefix="betonflow-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    # Symbolic links need special rights on Windows.
    link = shutil.copytree if sys.platform == "win32" else os.symlink
    link(Path(betonflow.__file__).parent, Path(folder, "betonflow"))
    installed = metadata.distribution("betonflow")
    record = Path(folder, f"betonflow-{installed.version}.dist-info")
    record.mkdir()
    for name in ("METADATA", "direct_url.json"):
        (record / name).write_text(installed.read_text(name) or "", encoding="utf-8")
    return folder
