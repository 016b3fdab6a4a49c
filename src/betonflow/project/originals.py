"""The files that a project's data were copied from, so that an edit of one is not missed."""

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
    """`sha256` is of the content when the copy and the original last agreed."""

    path: str
    sha256: str


def remember(folder: Path, copy: Path, original: Path) -> dict[Path, str]:
    """The record's path and new content, with this copy in it."""
    entry = Original(path=str(original.resolve()), sha256=sha256_of(original))
    entries = {name: e.model_dump() for name, e in (_read(folder) | {copy.name: entry}).items()}
    return {folder / RECORD: json.dumps(entries, indent=1) + "\n"}


def sync_originals(folder: Path) -> Iterator[str]:
    """Take in each original that has changed, keep the earlier copy, and say what was done."""
    for name, entry in _read(folder).items():
        copy, original = folder / "data" / Path(name).name, Path(entry.path)
        if not original.is_file():
            yield f"{original} is not there, so the project's copy of it is used."
            continue
        theirs, ours = sha256_of(original), sha256_of(copy) if copy.exists() else None
        if ours and theirs == entry.sha256:
            continue
        if ours not in (None, entry.sha256, theirs):
            raise UserError(
                f"Both {original} and the project's copy of it, {copy}, have been changed. Put "
                "all changes into the first and delete the second, then try again."
            )
        if ours != theirs:
            kept = _keep(copy) if ours else None
            with atomic_write(copy) as scratch:
                shutil.copyfile(original, scratch)
            yield f"{original} was read again." + (
                f" It has changed; the earlier copy is kept as {kept}." if kept else ""
            )
        write_text(remember(folder, copy, original)[folder / RECORD], folder / RECORD)


def _keep(copy: Path) -> Path:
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
