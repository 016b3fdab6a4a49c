"""How figures look, for a journal's sake."""

from typing import Literal

from pydantic import Field

from betonflow.config.settings import Settings


class FigureStyle(Settings):
    """`figures`: how every figure looks. A change redraws them, and refits nothing."""

    font: str = "DejaVu Sans"
    """An installed font's name. Letters that it lacks come from others."""
    size: float = Field(7, ge=6, le=10)
    """Of all text, in points at the printed width."""
    titles: bool = True
    """Whether a figure has its heading. Its panels keep theirs."""
    formats: tuple[Literal["svg", "tiff"], ...] = ()
    """Written beside each PNG and PDF."""

    def with_formats(self, files: list[str]) -> list[str]:
        stems = [file.removesuffix("png") for file in files if file.endswith(".png")]
        return files + [stem + kind for stem in stems for kind in self.formats]
