"""The window's colours, fonts and spacing."""

import tkinter as tk
from tkinter import font, ttk
from typing import Any

PAPER, PANEL, RULE = "#FFFFFF", "#F3F5F7", "#CBD2D9"
INK, MUTED, BLUE, ORANGE = "#1B2430", "#566270", "#0072B2", "#D55E00"
AMBER, AMBER_FILL, RED = "#7A4B00", "#FFF3D6", "#B3261E"


def em(widget: tk.Misc, count: float = 1) -> int:
    """Convert a length in ems (10 points each) to pixels at the screen's resolution."""
    return round(widget.winfo_fpixels("10p") * count)


def apply_theme(root: tk.Tk) -> None:
    for name in ("TkDefaultFont", "TkTextFont"):
        font.nametofont(name, root).configure(size=10)
    family = font.nametofont("TkDefaultFont", root).actual("family")
    root.configure(background=PAPER)
    style = ttk.Style(root)
    style.theme_use("clam")
    flat = {"bordercolor": RULE, "lightcolor": PAPER, "darkcolor": PAPER}
    style.configure(".", background=PAPER, foreground=INK, troughcolor=PANEL, **flat)
    inset = (em(root), em(root, 0.6))
    styles: dict[str, dict[str, Any]] = {
        "Panel.TFrame": {"background": PANEL},
        "Panel.TLabel": {"background": PANEL},
        "Hint.Panel.TLabel": {"foreground": MUTED, "font": (family, 8)},
        "Outside.Hint.Panel.TLabel": {"foreground": AMBER, "font": (family, 8, "bold")},
        "Fault.Hint.Panel.TLabel": {"foreground": RED, "font": (family, 8, "bold")},
        "Title.TLabel": {"font": (family, 14, "bold")},
        "Heading.TLabel": {"font": (family, 10, "bold")},
        "Number.TLabel": {"font": (family, 28, "bold"), "foreground": BLUE},
        "Interval.TLabel": {"font": (family, 12)},
        "Muted.TLabel": {"foreground": MUTED, "font": (family, 9)},
        "Calm.TLabel": {"background": PANEL, "foreground": MUTED, "padding": inset},
        "Caution.Calm.TLabel": {"background": AMBER_FILL, "foreground": AMBER},
        "Fault.Calm.TLabel": {"background": "#FDECEA", "foreground": RED},
        "TEntry": {"padding": 3},
        "TCombobox": {"padding": 3, "arrowcolor": MUTED},
        # Its list opens further to the left, so that long names can be told apart.
        "Wide.TCombobox": {"postoffset": (-em(root, 30), 0, em(root, 30), 0)},
        "TButton": {"padding": (em(root, 0.8), 4), "width": 0},
        "Vertical.TScrollbar": {"background": RULE, "gripcount": 0, "bordercolor": PANEL},
    }
    for name, options in styles.items():
        style.configure(name, **options)
    for name in ("TEntry", "TCombobox", "TButton"):
        edge = [("invalid", RED), ("focus", BLUE)]
        style.map(name, bordercolor=edge, lightcolor=edge)
    style.map("TCombobox", fieldbackground=[("readonly", PAPER)], foreground=[("readonly", INK)])
    style.configure(".", selectbackground=BLUE, selectforeground=PAPER)
    # Scrolling the form past a drop-down must not change its value.
    for wheel in ("<MouseWheel>", "<Button-4>", "<Button-5>"):
        root.unbind_class("TCombobox", wheel)


def paragraph(parent: tk.Misc, text: str, style: str) -> ttk.Label:
    """Return a label that wraps its text to whatever width it is given."""
    label = ttk.Label(
        parent, text=text, style=style, width=1, anchor="nw", wraplength=em(parent, 50)
    )
    label.bind("<Configure>", lambda e: label.configure(wraplength=e.width - em(label, 2.2)))
    return label


def shortened(text: str, most: int) -> str:
    """Shorten text to `most` characters. Cut the middle, as long names often differ at the end."""
    if len(text) <= most:
        return text
    tail = most // 3
    return f"{text[: most - tail - 1].rstrip()}…{text[-tail:].lstrip()}"
