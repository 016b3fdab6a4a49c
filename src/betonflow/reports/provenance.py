"""The data, settings and software versions that a report was made from."""

import json
import platform
import shutil
import subprocess
from datetime import UTC, datetime
from importlib import metadata

import yaml

from betonflow.bundle import BUNDLE
from betonflow.reports.results import Results

_LIBRARIES = (
    "betonflow",
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "catboost",
    "shap",
    "matplotlib",
)


def provenance(results: Results) -> list[tuple[str, str]]:
    """Return the (term, description) pairs that are listed at the end of each page."""
    study = results.study
    record = results.ingest_record
    versions = [f"{name} {metadata.version(name)}" for name in _LIBRARIES]
    versions.insert(1, f"snakemake {results.manifest.snakemake_version}")
    # Add the packages that the study's own models come from.
    packages = {model.estimator.partition(".")[0] for model in study.models.values()} - {"sklearn"}
    for package in sorted(packages):
        versions += [
            f"{n} {metadata.version(n)}" for n in metadata.packages_distributions().get(package, ())
        ]
    study_keys = {
        "models",
        "formulas",
        "train_fraction",
        "hybrid_train_fraction",
        "interval",
        "explain",
        "save",
    }
    settings = study.model_dump(mode="json", include=study_keys)
    settings |= results.preset.model_dump(mode="json", exclude={"seeds"})
    seeds = ", ".join(map(str, results.preset.seeds))
    return [
        ("Data", f"{record.file}. {study.data.credit}".strip()),
        ("SHA-256", record.sha256),
        ("Preset", results.manifest.preset_name),
        ("Settings", yaml.safe_dump(settings, default_flow_style=True, width=10**6).strip()[1:-1]),
        ("Seeds", f"{study.seed} for the main splits and first folds; {seeds} for the seed table"),
        ("Versions", ", ".join([f"Python {platform.python_version()}", *versions])),
        ("Commit", _commit()),
        ("Rendered", f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"),
    ]


def _commit() -> str:
    """Return the Git commit of the checkout or, failing that, the one that pip installed from."""
    if (BUNDLE / ".git").exists() and shutil.which("git"):
        command = ["git", "describe", "--always", "--abbrev=12", "--dirty= with local changes"]
        if found := subprocess.run(command, cwd=BUNDLE, capture_output=True, text=True).stdout:
            return found.strip()
    origin = json.loads(metadata.distribution("betonflow").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id", "not recorded by this installation")
