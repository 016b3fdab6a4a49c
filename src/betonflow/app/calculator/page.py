"""The calculator page: its template, style and scripts, put together around a model's data."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment

from betonflow.app.calculator.data import page_data
from betonflow.mix.materials import CREDIT
from betonflow.mix.roles import WATERS
from betonflow.predictor.card import SYNTHETIC
from betonflow.predictor.model import SavedModel, load_model

HOLDS = "This file holds the model's tests, so share it only with those who may see them."
# The scripts share one scope, in this order.
_SCRIPTS = (
    "arrays",
    "blend",
    "hierarchy",
    "answers",
    "reading",
    "views",
    "controls",
    "form",
    "pins",
    "address",
    "paste",
    "page",
)
_NAMES = ("page.html.j2", "page.css", *(f"{name}.js" for name in _SCRIPTS))
PARTS = tuple(Path(__file__).with_name(name) for name in _NAMES)


def calculator_page(model: SavedModel) -> str:
    template, style, *scripts = (part.read_text("utf-8") for part in PARTS)
    script, roles = "\n".join(['"use strict";', *scripts]), model.card.roles
    policy = f"default-src 'none'; script-src {_hashed(script)}; style-src {_hashed(style)}; "
    return (
        Environment(autoescape=True)
        .from_string(template)
        .render(
            card=model.card,
            data=page_data(model),
            style=style,
            script=script,
            policy=f"{policy}base-uri 'none'; form-action 'none'",
            has_ratio=bool(set(roles) & set(WATERS)),
            varied=next((j for j, role in enumerate(roles) if role in WATERS), 0),
            synthetic=SYNTHETIC,
            credit=CREDIT,
            holds=HOLDS,
        )
    )


def calculator_of(model: Path) -> str:
    return calculator_page(load_model(model))


def _hashed(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
