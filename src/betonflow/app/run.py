"""`betonflow run`: start Snakemake on a project folder."""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import pairwise, takewhile
from pathlib import Path

from platformdirs import user_cache_path

from betonflow import paths
from betonflow.bundle import BUNDLE
from betonflow.errors import UserError
from betonflow.project.folder import PRESET_VARIABLE, Project, require_project
from betonflow.project.originals import sync_originals

# Snakemake's options for a dry run, and those that only print or tidy up.
_BUILDS_NOTHING = re.compile(
    r"-[pqkrfF]*n\w*"
    r"|--(dry-?run|(d3)?dag|(rule|file)graph|(detailed-)?summary|list.*|lint|unlock)(=.*)?"
)


def run_project(folder: Path, preset: str | None, arguments: list[str]) -> int:
    """Run Snakemake and return its exit status.

    `arguments` are the targets, followed by any options to pass on to Snakemake.
    """
    targets = list(takewhile(lambda argument: not argument.startswith("-"), arguments))
    if not targets and not any(argument.startswith("studies=") for argument in arguments):
        require_project(folder)
    _require_writable(folder)
    for remark in sync_originals(folder, dry_run=any(map(_BUILDS_NOTHING.fullmatch, arguments))):
        print(remark, file=sys.stderr)
    arguments = [*_expand_targets(targets, folder, preset), *arguments[len(targets) :]]
    command = [
        *(sys.executable, "-P", "-m", "snakemake"),
        *("--snakefile", str(BUNDLE / "workflow" / "Snakefile"), "--directory", str(folder)),
        *("--workflow-profile", str(BUNDLE / "profiles" / "default")),
        *(
            _profile(argument, folder) if before == "--profile" else argument
            for before, argument in pairwise(["", *arguments])
        ),
    ]
    variables = os.environ | {PRESET_VARIABLE: preset or ""} | _writable_cache(folder)
    with subprocess.Popen(command, env=variables) as snakemake:
        # The terminal sends Ctrl-C to Snakemake too. Ignore it here, and wait for its clean-up.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: snakemake.terminate())
        status = snakemake.wait()
    if status and any((folder / ".snakemake" / "locks").glob("*")):
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        unlock = join(["betonflow", "run", "-d", str(folder), *targets, "--", "--unlock"])
        raise UserError(f"The folder is locked. If no other run is using it, run: {unlock}")
    return status


def _expand_targets(targets: list[str], folder: Path, preset: str | None) -> Iterator[str]:
    """Expand a short target such as `tables/seeds.csv` to that file of each configured study."""
    for target in targets:
        if re.match(r"(tables|figures|models|reports)[/.]", target):
            project = Project.open(folder, {"preset": preset} if preset else {})
            for study in project.selected():
                file = f"{paths.RUN.format(study=study, preset=project.config.preset)}/{target}"
                yield from project.config.figures.with_formats([file])
        else:
            yield target


def _require_writable(folder: Path) -> None:
    try:
        _try_writing(folder)
    except OSError as error:
        raise UserError(f"Results cannot be written in {folder}: {error.strerror}.") from None


def _writable_cache(folder: Path) -> dict[str, str]:
    """Return environment variables that move the caches into the project, if necessary.

    Snakemake and Matplotlib keep their caches in the home folder, which may not be writable.
    """
    try:
        _try_writing(user_cache_path("snakemake"))
    except OSError:
        cache = folder.resolve() / ".snakemake" / "cache"
        return {"XDG_CACHE_HOME": str(cache), "MPLCONFIGDIR": str(cache / "matplotlib")}
    return {}


def _try_writing(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
        probe.write(b"room")


def _profile(name: str, folder: Path) -> str:
    """Let `--profile slurm` name the project's profile of that name, or else the bundled one."""
    places = [Path(), folder, folder / "profiles", BUNDLE, BUNDLE / "profiles"]
    return next((str((p / name).resolve()) for p in places if (p / name).is_dir()), name)
