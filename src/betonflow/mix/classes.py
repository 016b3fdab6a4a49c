"""Strength classes, such as C30/37, and the characteristic strengths that they stand for."""

import re
from typing import NamedTuple

# Cylinder and cube strengths in MPa, from EN 206, with two that national annexes add.
_EN_206 = {
    **{8: 10, 12: 15, 16: 20, 20: 25, 25: 30, 28: 35, 30: 37, 32: 40, 35: 45},
    **{40: 50, 45: 55, 50: 60, 55: 67, 60: 75, 70: 85, 80: 95, 90: 105, 100: 115},
}
_PAIR = re.compile(r"(?:L?C|RC|B)\s*(\d{1,3})\s*[/-]\s*(\d{1,3})(?!\d)", re.I)
_SINGLE = re.compile(r"(?:[CMBGN]|Grade)[ -]?(\d{1,3})", re.I)


class StrengthClass(NamedTuple):
    """The characteristic strengths in MPa. A class such as M30 has its number for both."""

    cylinder: float
    cube: float


def parse_class(text: str) -> StrengthClass | None:
    """Read 'C30/37', which other words may follow, or 'M30'. Return None for anything else."""
    # Three Cyrillic letters look like C, B and M.
    text = text.strip().upper().translate({0x421: "C", 0x412: "B", 0x41C: "M"})
    if (pair := _PAIR.match(text)) and int(pair[1]) < int(pair[2]) <= 1.35 * int(pair[1]):
        return StrengthClass(float(pair[1]), float(pair[2]))
    if (bare := re.fullmatch(r"(\d+)/(\d+)", text)) and _EN_206.get(int(bare[1])) == int(bare[2]):
        return StrengthClass(float(bare[1]), float(bare[2]))
    if (single := _SINGLE.fullmatch(text)) and 5 <= int(single[1]) <= 120:
        return StrengthClass(float(single[1]), float(single[1]))
    return None
