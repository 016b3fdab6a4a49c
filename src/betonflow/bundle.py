"""Locating the workflow, notebooks, studies and data that are shipped with betonflow."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries these folders inside the package; a checkout has them at its top.
BUNDLE = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
