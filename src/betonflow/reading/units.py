"""Recognising units as people write them in headers and cells. Values are never converted."""

import re
import unicodedata
from functools import lru_cache

from betonflow.reading.text import text_of

_USUAL = (
    "kg g mg lb oz cwt L mL gal m cm mm µm km in ft yd MPa GPa kPa Pa psi ksi N kN MN kip kNm kgf "
    "s µs min h days weeks months years °C °F % Hz kHz MHz J kJ Ω kΩ mol"
)
_OTHER_SPELLINGS = {
    "days": "d day tage tag jours días dias giorni gün dni сут сутки 天 日",
    "h": "hr hrs hour hours 小时",
    "weeks": "week wk",
    "months": "month",
    "years": "year yr yrs 年",
    "min": "minutes",
    "s": "sec",
    "in": "inch inches in.",
    "lb": "lbs",
    "kip": "kips",
    "kNm": "kn.m kn·m kn-m",
    "kg": "кг",
    "m": "м",
    "mm": "мм",
    "L": "л lit litre litres liter liters",
    "µm": "um",
    "°C": "degc oc",
    "%": "percent pct wt% wt.% vol% vol.% %wt %vol %w %v",
    "lb/yd³": "pcy lb/cy",
    "kg/m³": "kgm3 kgm-3 kg.m-3 kg·m-3 kg/cum kg/mc кг/м3 kg/立方米",
    "MPa": "n/mm2 мпа",
}
_SPELLINGS = {unit.casefold(): unit for unit in _USUAL.split()} | {
    other: unit for unit, others in _OTHER_SPELLINGS.items() for other in others.split()
}
_POWERS = {"": "", "2": "²", "3": "³"}
_BRACKETS = re.compile(r"[(\[{（]([^()\[\]{}（）]*)[)\]}）]")
_SYMBOL_HEADERS = re.compile(r"diam|depth|height|length|spac|sand|slag|gravel", re.I)

IN_DAYS = {"days": 1, "h": 1 / 24, "weeks": 7, "months": 30, "years": 365, "min": 1 / 1440}
TIMES = (*IN_DAYS, "s")
FORCES = ("N", "kN", "MN", "kip", "kgf", "kNm")
LENGTHS = ("µm", "mm", "cm", "m", "in", "ft", "mm²", "cm²", "m²", "in²")
STRESSES = ("MPa", "kPa", "psi", "ksi", "kgf/cm²", "kg/cm²")


def unit_of(text: str) -> str:
    """Return the standard spelling of the unit `text`, or "" if it is not a known unit."""
    if text == "M":
        return text
    plain = unicodedata.normalize("NFKC", text).casefold().strip(" ()[]")
    plain = re.sub(r"\s*(/|\bper\b|\bin an?\b)\s*", "/", plain.replace("−", "-"))
    plain = re.sub(r"[\s^]", "", plain)
    if plain in _SPELLINGS:
        return _SPELLINGS[plain]
    parts = [re.fullmatch(r"(.+?)([23]?)", part) for part in plain.split("/")]
    # The 2 of '28 d 2' numbers a specimen: no column is in days squared.
    if any(p and p[2] and _SPELLINGS.get(p[1]) == "days" for p in parts):
        return ""
    known = [_SPELLINGS[p[1]] + _POWERS[p[2]] for p in parts if p and p[1] in _SPELLINGS]
    return "/".join(known) if len(known) == len(parts) else ""


@lru_cache(maxsize=4096)
def split_header(header: str) -> tuple[str, str]:
    """Split a header such as 'Cement (kg/m3)', 'fc, MPa' or 'age_days' into name and unit."""
    header = text_of(header)
    for match in reversed(list(_BRACKETS.finditer(header))):
        name = text_of(f"{header[: match.start()].rstrip('/')} {header[match.end() :]}")
        plural = match[0] == "(s)" and header[: match.start()][-1:].isalpha()
        if plural and not re.search("time|funnel|vebe", name, re.I):
            continue
        if name and (unit := _bracketed_unit(match[1].strip(), name)):
            return name, unit
    for gap in re.finditer(r"\s*[,/]\s+|\s+in\s+|[\s_,]+|(?=%$)|/", header):
        name, tail = header[: gap.start()], header[gap.end() :]
        unit = unit_of(tail.replace("_per_", "/").replace("_", "/"))
        # A single last letter is more often a subscript (l_d, f_m) than a unit.
        doubtful = len(tail) == 1 and tail != "%" and not re.search("age|time|龄", name, re.I)
        doubtful |= tail in ("HR", "HRS") and not re.search("age|time|durat", name, re.I)
        doubtful |= header.casefold() == "w/cm"
        if name and unit not in ("", "min", "in") and not doubtful:
            # In 'Gravel 20 mm' or 'fc 28 days' the unit belongs to the number, not to the column.
            if unit in (*TIMES, "mm") and re.search(r"(^|\W|_)\d+$", name):
                return header, ""
            return name, unit
    return header, ""


def _bracketed_unit(inside: str, name: str) -> str:
    """Return the unit that the text in a header's brackets stands for, or "".

    The header's `name` settles ambiguous cases: (C) is °C only for a temperature, (d) after
    'Diameter' is a symbol, and (min) means minutes only for a time.
    """
    if inside == "C" and re.search("charge|rcpt", name, re.I):
        return inside
    if inside in ("C", "F", "K"):
        return ("K" if inside == "K" else f"°{inside}") if "temp" in name.casefold() else ""
    if inside == "M":
        return "m" if _SYMBOL_HEADERS.search(name) else "M"
    if len(inside) == 1 and inside.casefold() in "dhlsg" and _SYMBOL_HEADERS.search(name):
        return ""
    if inside.casefold() == "min" and not re.search("time|durat|age", name, re.I):
        return ""
    if inside in ("-", "–"):
        return "-"
    words = inside.split(",")[0].split()
    for end in range(len(words), 0, -1):
        if unit := unit_of(" ".join(words[:end])):
            if unit == "in" and len(words) > 1:
                return unit_of(" ".join(words[1:]))
            # Keep the words after the unit in '% of binder', but not in 'kg in a m^3 mixture'.
            return unit if unit.endswith("³") else " ".join([unit, *words[end:]])
    return ""
