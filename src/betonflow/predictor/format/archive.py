"""Reading and writing a model's zip archive, in memory and with limits on its size."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from betonflow.errors import UserError
from betonflow.files import StrPath, atomic_write

MANIFEST = "model.json"
MAX_GIGABYTES = 2
# The highest compression ratio that is accepted when reading, as a guard against zip bombs.
MAX_EXPANSION = 50


def write_members(members: Mapping[str, bytes], path: StrPath) -> None:
    if (size := sum(map(len, members.values()))) > MAX_GIGABYTES * 10**9:
        raise UserError(
            f"This model takes {size / 1e9:.1f} GB, and a model file holds {MAX_GIGABYTES} GB. "
            "Name a smaller one, such as `blend`, under `save` in the study file."
        )
    with atomic_write(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in members.items():
            # Store a member uncompressed if its compression ratio would exceed MAX_EXPANSION.
            within_limit = len(content) < MAX_EXPANSION * len(zlib.compress(content, 1))
            method = zipfile.ZIP_DEFLATED if within_limit else zipfile.ZIP_STORED
            # A bare ZipInfo has a fixed date, so that one model always gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)


def read_members(path: StrPath) -> dict[str, bytes]:
    """Return the archive's members by name. Raise `UserError` for a bad or oversized file."""
    try:
        with Path(path).open("rb") as file:
            if file.read(2) != b"PK":
                raise not_a_model_error(path)
        with zipfile.ZipFile(path) as archive:
            if MANIFEST not in archive.namelist():
                raise not_a_model_error(path)
            _check_sizes(archive.infolist(), path)
            return {entry.filename: _read(archive, entry) for entry in archive.infolist()}
    except UserError:
        raise
    except OSError as error:
        raise UserError(f"{path}: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise UserError(f"{path} is cut off or damaged. Copy or download it again.") from None


def not_a_model_error(path: StrPath) -> UserError:
    return UserError(
        f"{path} is not a betonflow model. `betonflow run` saves those as "
        "results/<study>/<preset>/models/<model>.zip."
    )


def _check_sizes(entries: list[zipfile.ZipInfo], path: StrPath) -> None:
    # With other compression methods, zipfile cannot stop decompressing at the declared size.
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        raise UserError(f"{path} was packed again by another program. Use the original file.")
    limit = min(10**6 + MAX_EXPANSION * Path(path).stat().st_size, MAX_GIGABYTES * 10**9)
    if (size := sum(entry.file_size for entry in entries)) > limit:
        raise UserError(
            f"{path} would expand to {size / 1e6:,.0f} MB, more than a model file of its size "
            "can. It was not opened."
        )


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as member:
        return member.read(entry.file_size)
