"""Keeping a project's copies of data files up to date with the originals that users edit."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

from pydantic import RootModel, ValidationError

from betonflow.config.settings import Settings
from betonflow.errors import UserError
from betonflow.files import atomic_write, sha256_of, write_text
from betonflow.project.folder import Project
from betonflow.reading.text import listed

RECORD = Path("data", "originals.json")


class Original(Settings):
    """Where a copy came from. `sha256` is of the content when the two were last identical."""

    path: str
    sha256: str


def record_with_copies(
    folder: Path, originals: Mapping[Path, Path], *, copied: bool = False
) -> dict[Path, str]:
    """Return {path: new content} for the record, with these copies and their originals in it.

    If they are `copied` already, the originals may since have changed again.
    """
    entries = _read(folder) | {
        copy.name: Original(
            path=str(original.resolve()), sha256=sha256_of(copy if copied else original)
        )
        for copy, original in originals.items()
    }
    content = {name: entry.model_dump() for name, entry in entries.items()}
    return {folder / RECORD: json.dumps(content, indent=1) + "\n"}


def sync_originals(folder: Path, *, dry_run: bool = False) -> Iterator[str]:
    """Copy in the originals that have changed, and yield messages on what was done.

    Nothing is replaced unless every study can read the new files, and nothing in a `dry_run`. The
    previous copy is kept in data/earlier/.
    """
    changed = {}
    for name, entry in _read(folder).items():
        copy, original = folder / "data" / Path(name).name, Path(entry.path)
        if not original.is_file():
            yield f"{original} is not there, so the project's copy of it is used."
        elif not copy.exists() or sha256_of(original) != entry.sha256:
            if copy.exists() and sha256_of(copy) not in (entry.sha256, sha256_of(original)):
                raise UserError(
                    f"Both {original} and the project's copy of it, {copy}, have been changed. Put "
                    "all changes into the first and delete the second, then try again."
                )
            changed[copy] = original
    if dry_run:
        for original in changed.values():
            yield f"{original} has changed. A dry run uses the earlier copy; a real run will not."
        return
    if not changed:
        return
    with tempfile.TemporaryDirectory() as scratch:
        # Work on a snapshot, so that what is copied in is exactly what was read.
        snapshots = {
            copy: Path(shutil.copyfile(changed[copy], Path(scratch, copy.name))) for copy in changed
        }
        _require_readable(folder, changed, Path(scratch))
        for copy, snapshot in snapshots.items():
            if copy.exists() and sha256_of(copy) == sha256_of(snapshot):
                continue
            kept = (
                f" It has changed; the earlier copy is kept as {_back_up(copy)}."
                if copy.exists()
                else ""
            )
            with atomic_write(copy) as part:
                shutil.copyfile(snapshot, part)
            yield f"{changed[copy]} was read again.{kept}"
    write_text(record_with_copies(folder, changed, copied=True)[folder / RECORD], folder / RECORD)


def _require_readable(folder: Path, changed: Mapping[Path, Path], snapshots: Path) -> None:
    """Read each study that uses a changed file, from the folder of `snapshots`."""
    from betonflow.data.ingest import ingest

    project = Project.open(folder)
    for name in project.config.studies:
        study, file = project.study(name), project.data_file(name)
        if file is None or not (affected := set(files := study.files(file)) & set(changed)):
            continue
        for other in filter(Path.exists, set(files) - affected):
            shutil.copyfile(other, snapshots / other.name)
        try:
            ingest(study, snapshots / file.name)
        except UserError as error:
            originals = listed([changed[copy] for copy in sorted(affected)])
            raise UserError(
                f"{originals} has changed, but the study {name} cannot read it, so the project's "
                f"copy was left as it is. Correct the file, or move it away to go on with the "
                f"copy. {error}"
            ) from None


def _back_up(copy: Path) -> Path:
    """Back up a copy in data/earlier/ under its date and hash, and return the backup's path."""
    saved = datetime.fromtimestamp(copy.stat().st_mtime)
    name = f"{copy.stem} {saved:%Y-%m-%d} {sha256_of(copy)[:8]}{copy.suffix}"
    with atomic_write(kept := copy.parent / "earlier" / name) as scratch:
        shutil.copy2(copy, scratch)
    return kept


def _read(folder: Path) -> dict[str, Original]:
    if not (record := folder / RECORD).exists():
        return {}
    try:
        return RootModel[dict[str, Original]].model_validate_json(record.read_bytes()).root
    except ValidationError:
        raise UserError(f"{record} is damaged. Delete it, and the copies are used.") from None
