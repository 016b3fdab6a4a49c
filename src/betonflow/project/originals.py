"""Keeping a project's copies of data files up to date with the originals that users edit."""

import json
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from pydantic import RootModel, ValidationError

from betonflow.config.settings import Settings
from betonflow.errors import UserError
from betonflow.files import atomic_write, sha256_of, write_text

RECORD = Path("data", "originals.json")


class Original(Settings):
    """Where a copy came from. `sha256` is of the content when the two were last identical."""

    path: str
    sha256: str


def record_with_copy(folder: Path, copy: Path, original: Path) -> dict[Path, str]:
    """Return {path: new content} for the record of originals, with this copy added or updated."""
    entry = Original(path=str(original.resolve()), sha256=sha256_of(original))
    entries = {name: e.model_dump() for name, e in (_read(folder) | {copy.name: entry}).items()}
    return {folder / RECORD: json.dumps(entries, indent=1) + "\n"}


def sync_originals(folder: Path) -> Iterator[str]:
    """Copy in each original that has changed, and yield messages on what was done.

    The previous copy is kept in data/earlier/. It is an error if the original and the copy have
    both been changed.
    """
    for name, entry in _read(folder).items():
        copy, original = folder / "data" / Path(name).name, Path(entry.path)
        if not original.is_file():
            yield f"{original} is not there, so the project's copy of it is used."
            continue
        original_hash, copy_hash = sha256_of(original), sha256_of(copy) if copy.exists() else None
        if copy_hash and original_hash == entry.sha256:
            continue
        if copy_hash not in (None, entry.sha256, original_hash):
            raise UserError(
                f"Both {original} and the project's copy of it, {copy}, have been changed. Put "
                "all changes into the first and delete the second, then try again."
            )
        if copy_hash != original_hash:
            kept = _back_up(copy) if copy_hash else None
            with atomic_write(copy) as scratch:
                shutil.copyfile(original, scratch)
            message = f"{original} was read again."
            if kept:
                message += f" It has changed; the earlier copy is kept as {kept}."
            yield message
        write_text(record_with_copy(folder, copy, original)[folder / RECORD], folder / RECORD)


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
