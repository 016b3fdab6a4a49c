"""What an input can be to a mix."""

from typing import Literal

Role = Literal[
    "cement",
    "slag",
    "fly_ash",
    "silica_fume",
    "other_binder",
    "water",
    "superplasticizer",
    "coarse_aggregate",
    "fine_aggregate",
    "other_ingredient",
    "age",
]
BINDERS: tuple[Role, ...] = ("cement", "slag", "fly_ash", "silica_fume", "other_binder")
AGGREGATES: tuple[Role, ...] = ("coarse_aggregate", "fine_aggregate")
