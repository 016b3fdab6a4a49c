"""The style of figures, which users can adjust to a journal's requirements."""

from typing import Literal

from pydantic import Field

from betonflow.config.settings import Settings


class FigureStyle(Settings):
    """`figures`: how every figure looks. A change redraws them, and refits nothing."""

    font: str = "DejaVu Sans"
    """The name of an installed font. Characters that it lacks are taken from other fonts."""
    size: float = Field(7, ge=6, le=10)
    """The size of all text, in points at the printed width."""
    titles: bool = True
    """Whether to draw each figure's main title. Panel titles are always drawn."""
    formats: tuple[Literal["svg", "tiff"], ...] = ()
    """Further formats to write, in addition to PNG and PDF."""

    def with_formats(self, files: list[str]) -> list[str]:
        """Return `files`, plus a file in each of `formats` for every PNG among them."""
        stems = [file.removesuffix("png") for file in files if file.endswith(".png")]
        return files + [stem + kind for stem in stems for kind in self.formats]
