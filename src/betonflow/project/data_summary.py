"""The few facts about a study's data that shape its jobs, known before any job starts."""

import hashlib
import json
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from betonflow.config.study import Study
from betonflow.files import read_json, write_json, write_table
from betonflow.jobs.environment import Environment
from betonflow.jobs.fingerprint import fingerprint

# Every job on a cluster plans the workflow again, and must not read the data again to do so.
_CACHE = Path(".snakemake", "betonflow")


@dataclass(frozen=True)
class DataSummary:
    """`units` counts the rows, mixes or sources of each protocol that the data supports.

    `digest` is of all that ingestion writes. An edit that leaves it alone refits nothing.
    """

    rows: int
    units: dict[str, int]
    digest: str = ""


def cached_data_summary(study: Study, file: Path | None) -> DataSummary:
    """Raises the `UserError` that ingestion would. `file` is None for synthetic data."""
    status = file.stat() if file and file.exists() else None
    libraries = [own.estimator.partition(".")[0] for own in study.models.values()]
    code = fingerprint(__name__, *libraries, environment=Environment())
    key = [study.reading(), status and (status.st_size, status.st_mtime_ns), code]
    key.append(study.model_dump(mode="json", include={"models", "formulas"}))
    stored = _CACHE / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()[:16]}.json"
    if not stored.exists():
        write_json(asdict(summarise_data(study, file)), stored)
    return DataSummary(**read_json(stored))


def summarise_data(study: Study, file: Path | None) -> DataSummary:
    from betonflow.data.ingest import ingest
    from betonflow.data.splits import protocols, units
    from betonflow.data.synthetic import generate
    from betonflow.project.trial_fits import try_own_models

    with tempfile.TemporaryDirectory() as scratch:
        file = file or Path(scratch, "synthetic.csv")
        if study.data.formula:
            write_table(generate(study.data.formula, study.target.column), file)
        data, account = ingest(study, file)
        try_own_models(study, data, file)
    arrays = (data.X, data.y, data.rows, data.groups, data.sources)
    digest = hashlib.sha256(repr((data.schema, account)).encode())
    for array in arrays:
        digest.update(b"" if array is None else array.tobytes())
    counts = {name: len(set(units(data, name))) for name in protocols(data)}
    return DataSummary(len(data), counts, digest.hexdigest()[:16])
