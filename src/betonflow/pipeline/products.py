"""Tables, figures and pages as data: what each is made from, by which function."""

from dataclasses import dataclass, field
from typing import Any

Needs = dict[str, str | list[str]]


@dataclass(frozen=True)
class Product:
    """`function(**needs, **settings)` returns it, given each file in `needs` loaded.

    A figure's function also gets the study's `legend`. One that is not `default` is built only
    when something needs it or it is asked for.
    """

    path: str
    function: str
    needs: Needs
    settings: dict[str, Any] = field(default_factory=dict)
    caption: str = ""
    default: bool = True


@dataclass(frozen=True)
class Report:
    """`notebooks/<name>.ipynb`, which may read `files`."""

    name: str
    title: str
    files: list[str]


def table(
    name: str, caption: str, function: str, needs: Needs, default: bool = True, **settings: Any
) -> Product:
    """A table for a manuscript."""
    return Product(f"tables/{name}.csv", f"betonflow.{function}", needs, settings, caption, default)


def values(name: str, function: str, needs: Needs, **settings: Any) -> Product:
    """The numbers behind a figure or another table."""
    return Product(f"values/{name}.csv", f"betonflow.{function}", needs, settings, default=False)


def figure(name: str, caption: str, function: str, needs: Needs, **settings: Any) -> Product:
    return Product(f"figures/{name}.png", f"betonflow.plots.{function}", needs, settings, caption)
