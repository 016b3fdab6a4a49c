"""`betonflow run`: Snakemake on a project folder, and then the result in a few lines."""

import re
import shlex
import signal
import subprocess
import sys
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

import yaml

from betonflow.bundle import BUNDLE
from betonflow.errors import UserError
from betonflow.keys import read_yaml
from betonflow.pipeline.project import Project, require_project

_BUILDS_NOTHING = re.compile(
    r"-[pkqF]*n[pkqF]*|-[hlSD]|--(dry-?run|unlock|help|lint|report|list.*|.*summary|.*dag|.*graph|delete.*)"
)


def run_project(folder: Path, preset: str | None, arguments: list[str]) -> int:
    """Snakemake's exit status. `arguments` are targets, then its own options."""
    targets = list(takewhile(_is_value, arguments))
    settings, options = _take_config(arguments[len(targets) :])
    settings |= {"preset": preset} if preset else {}
    if not targets and "studies" not in settings:
        require_project(folder)
    project = Project.open(folder, _overrides(settings, options))
    building = not any(map(_BUILDS_NOTHING.fullmatch, options))
    status = _wait_for(
        [
            *(sys.executable, "-m", "snakemake", *targets),
            *(["--config", *(f"{k}={v}" for k, v in settings.items())] if settings else []),
            *(["--quiet", "rules", "host"] if building else []),
            *("--snakefile", str(BUNDLE / "workflow" / "Snakefile"), "--directory", str(folder)),
            *("--workflow-profile", str(BUNDLE / "profiles" / "default")),
            *_find_profile(options, folder),
        ]
    )
    if status and any((folder / ".snakemake" / "locks").glob("*")):
        unlock = shlex.join(["betonflow", "run", "-d", str(folder), *targets, "--", "--unlock"])
        raise UserError(f"The folder is locked. If no other run is using it, run: {unlock}")
    if status == 0 and building:
        studies = [name for name in targets if name in project.study_names()]
        if not targets or {"all", "reports"} & set(targets):
            studies += project.selected()
        for name in dict.fromkeys(studies):
            _print_result(folder / "results" / name / project.config.preset)
    return status


def _is_value(argument: str) -> bool:
    return not argument.startswith("-")


def _take_config(options: list[str]) -> tuple[dict[str, str], list[str]]:
    """Snakemake keeps only the last `--config`, so the user's is merged with ours."""
    for position, option in enumerate(options):
        if option in ("--config", "-C"):
            pairs = list(takewhile(_is_value, options[position + 1 :]))
            rest = options[:position] + options[position + 1 + len(pairs) :]
            return dict(pair.partition("=")[::2] for pair in pairs), rest
    return {}, options


def _overrides(settings: dict[str, str], options: list[str]) -> dict[str, Any]:
    """The configuration that Snakemake will make of `--configfile` and `--config`."""
    files = [name for flag, name in pairwise(options) if flag in ("--configfile", "--configfiles")]
    overrides = read_yaml(Path(files[-1])) if files else {}
    try:
        return overrides | {key: yaml.safe_load(value) for key, value in settings.items()}
    except yaml.YAMLError:
        raise UserError("--config takes pairs of the form key=value, with YAML values.") from None


def _find_profile(options: list[str], folder: Path) -> list[str]:
    """Let `--profile slurm` name the project's profile of that name, or else the bundled one."""
    found = list(options)
    for position, name in enumerate(options[1:], 1):
        if options[position - 1] == "--profile":
            places = [Path(), folder, folder / "profiles", BUNDLE, BUNDLE / "profiles"]
            profiles = [place / name for place in places if (place / name).is_dir()]
            found[position] = str(profiles[0].resolve()) if profiles else name
    return found


def _wait_for(command: list[str]) -> int:
    """Ctrl-C reaches Snakemake by itself, which must be left to clean up."""
    with subprocess.Popen(command) as snakemake:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: snakemake.terminate())
        return snakemake.wait()


def _print_result(results: Path) -> None:
    from betonflow.reports.findings.summary import accuracy
    from betonflow.reports.results import Results

    if (manifest := results / "reports" / "notebooks" / "index.json").exists():
        found = Results(manifest)
        print(f"\n{found.study.title}" + " (synthetic data)" * found.study.legend.synthetic)
        print(accuracy(found))
        for model in found.study.save:
            if (file := results / "models" / f"{model}.zip").exists():
                print(f"Model:  {file}")
        print(f"Report: {results / 'reports' / 'index.html'}")
