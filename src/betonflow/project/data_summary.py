"""The size of a study's data, which decides the jobs and so must be known before any starts."""

import hashlib
import json
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from betonflow.config.study import Study
from betonflow.files import read_json, write_json, write_table
from betonflow.jobs.environment import Environment
from betonflow.jobs.fingerprint import fingerprint

# Summaries are cached, because on a cluster every job plans the workflow again.
_CACHE = Path(".snakemake", "betonflow")


@dataclass(frozen=True)
class DataSummary:
    """The number of tests in a study's data, and a hash of its content.

    `units` maps each protocol that the data supports to its number of rows, mixes or sources.
    `digest` is a hash of everything that ingestion writes, so a change to the study that leaves it
    the same refits no model.
    """

    rows: int
    units: dict[str, int]
    digest: str = ""


def cached_data_summary(study: Study, file: Path | None) -> DataSummary:
    """Return the summary, computing it only if the study, its file or the code has changed.

    Bad data raises the same `UserError` as ingestion. `file` is None for generated data.
    """
    files = [path.stat() for path in study.files(file) if path.exists()] if file else []
    libraries = [model.estimator.partition(".")[0] for model in study.models.values()]
    code = fingerprint(__name__, *libraries, environment=Environment())
    key = [study.reading(), [(own.st_size, own.st_mtime_ns) for own in files], code]
    key.append(study.model_dump(mode="json", include={"models", "formulas"}))
    stored = _CACHE / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()[:16]}.json"
    if not stored.exists():
        write_json(asdict(summarise_data(study, file)), stored)
    return DataSummary(**read_json(stored))


def summarise_data(study: Study, file: Path | None) -> DataSummary:
    """Ingest the study's data, try its user-defined models on it, and summarise it."""
    from betonflow.data.ingest import ingest
    from betonflow.data.splits import protocols, units
    from betonflow.data.synthetic import generate
    from betonflow.project.trial_fits import try_own_models

    with tempfile.TemporaryDirectory() as scratch:
        file = file or Path(scratch, "synthetic.csv")
        if study.data.formula:
            write_table(generate(study.data.formula, study.target.column), file)
        data, record = ingest(study, file)
        try_own_models(study, data, file)
    arrays = (
        data.X,
        data.y,
        data.rows,
        data.groups,
        data.sources,
        data.batches,
        data.dates,
        data.specimens,
    )
    digest = hashlib.sha256(repr((data.schema, record)).encode())
    for array in arrays:
        digest.update(b"" if array is None else array.tobytes())
    counts = {name: len(set(units(data, name))) for name in protocols(data)}
    return DataSummary(len(data), counts, digest.hexdigest()[:16])
