"""A hash of the code that a job runs, so that Snakemake reruns the job when that code changes."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from betonflow.jobs.environment import Environment

_SOURCE = Path(__file__).resolve().parents[2]
# This module has a function for every model. Each counts alone, and only where a job names it.
_BUILDERS = "betonflow.models.builders"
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


def fingerprint(*code: str, environment: Environment) -> str:
    """Hash some modules, given as "module" or "module:function", and all that they import.

    Our own modules count with their syntax trees, so comments, docstrings and formatting do not
    matter. A library counts with the version that `environment` has.
    """
    return _fingerprint(code, environment.package_folders())


@cache
def _fingerprint(code: tuple[str, ...], package_folders: tuple[str, ...]) -> str:
    waiting = [name if name.startswith(_BUILDERS) else name.partition(":")[0] for name in code]
    seen: set[str] = set()
    while waiting:
        if (name := waiting.pop()) not in seen and name != _BUILDERS:
            seen.add(name)
            waiting += _imports(name)
    digest = hashlib.sha256()
    for name in sorted(seen):
        content = _source(name) if name.startswith("betonflow") else _version(name, package_folders)
        digest.update(f"{name}{content}".encode())
    return digest.hexdigest()[:16]


@cache
def _files(module: str) -> list[Path]:
    """Return a module's file, or all of a package's files; none if the module is not ours."""
    if not module.startswith("betonflow."):
        return []
    path = _SOURCE.joinpath(*module.split("."))
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path.with_suffix(".py")]
    return [file for file in files if file.exists()]


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


@cache
def _parse(file: Path) -> ast.Module:
    return _WithoutDocstrings().visit(ast.parse(file.read_bytes()))


def _syntax_trees(name: str) -> list[ast.AST]:
    """Return the syntax of a module or package or, for "module:function", of that function."""
    module, _, function = name.partition(":")
    trees = [_parse(file) for file in _files(module)]
    if function:
        # The function itself, and all that it may share with the others: imports and constants.
        return [node for node in trees[0].body if _is_needed_by(function, node)]
    return [*trees]


def _is_needed_by(function: str, node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        return node.name == function or node.name.startswith("_")
    return True


@cache
def _source(name: str) -> str:
    return "".join(map(ast.unparse, _syntax_trees(name)))


@cache
def _imports(name: str) -> list[str]:
    """Return our modules, and the top-level libraries, that are imported anywhere in the code."""
    found = [module for tree in _syntax_trees(name) for module in _imported_modules(tree)]
    return [each if each.startswith("betonflow.") else each.partition(".")[0] for each in found]


def _imported_modules(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if _files(submodule) else node.module


@cache
def _version(library: str, package_folders: tuple[str, ...]) -> str:
    if library in sys.stdlib_module_names:
        return ""
    folders = list(package_folders)
    found = [
        distribution
        for name in _DISTRIBUTIONS.get(library, (library,))
        for distribution in list(metadata.distributions(name=name, path=folders))[:1]
    ]
    if not found:
        # A user's library may have another name than its module, as xgboost-cpu does.
        found = [each for each in metadata.distributions(path=folders) if _provides(each, library)]
    return " ".join(distribution.version for distribution in found)


def _provides(distribution: metadata.Distribution, module: str) -> bool:
    record = distribution.read_text("RECORD") or ""
    return any(line.startswith((f"{module}/", f"{module}.py,")) for line in record.splitlines())
