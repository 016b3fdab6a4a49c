"""A digest of the code that a job runs, so that Snakemake reruns it when that code changes."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

_SOURCE = Path(__file__).resolve().parents[2]

# The distributions behind an import, where that is not just its own name.
_DISTRIBUTIONS = {
    "sklearn": ("scikit-learn", "scipy"),
    "shap": ("shap", "numba"),
    "bs4": ("beautifulsoup4",),
    "yaml": ("pyyaml",),
    "PIL": ("pillow",),
    "docx": ("python-docx",),
    "IPython": ("ipython",),
}


@cache
def fingerprint(*code: str) -> str:
    """Of the modules named (as "module" or "module:function"), every module of ours that they
    import, anywhere in their text, and the libraries' versions. Comments, docstrings and
    formatting do not count."""
    seen: set[str] = set()
    waiting = [name.partition(":")[0] for name in code]
    while waiting:
        if (module := waiting.pop()) not in seen:
            seen.add(module)
            waiting += [name for file in _files(module) for name in _imports(file)]
    digest = hashlib.sha256()
    for module in sorted(seen):
        digest.update(module.encode() + _identity(module))
    return digest.hexdigest()[:16]


@cache
def _files(module: str) -> list[Path]:
    """A module's file, or all of a package's; none if it is not ours."""
    if not module.startswith("betonflow."):
        return []
    path = _SOURCE.joinpath(*module.split("."))
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path.with_suffix(".py")]
    return [file for file in files if file.exists()]


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


@cache
def _syntax(file: Path) -> ast.AST:
    return _WithoutDocstrings().visit(ast.parse(file.read_bytes()))


@cache
def _imports(file: Path) -> list[str]:
    found = _imported(_syntax(file))
    return [name if name.startswith("betonflow.") else name.partition(".")[0] for name in found]


def _imported(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if _files(submodule) else node.module


@cache
def _identity(module: str) -> bytes:
    if module.startswith("betonflow"):
        return "".join(ast.unparse(_syntax(file)) for file in _files(module)).encode()
    if module in sys.stdlib_module_names:
        return b""
    return " ".join(map(_version, _DISTRIBUTIONS.get(module, (module,)))).encode()


def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        # Such as xgboost, from xgboost-cpu.
        return " ".join(
            map(metadata.version, metadata.packages_distributions().get(distribution, ()))
        )
