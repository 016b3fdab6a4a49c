"""The roles that an input can have in a mix, and groups of related roles."""

from typing import Literal, get_args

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
    "water_binder_ratio",
    "age",
]
ROLES: tuple[Role, ...] = get_args(Role)
# The roles that are amounts of material. In a study, they all share one unit.
INGREDIENTS = ROLES[:-2]
BINDERS = ROLES[:5]
AGGREGATES: tuple[Role, ...] = ("coarse_aggregate", "fine_aggregate")


WATERS: tuple[Role, ...] = ("water", "water_binder_ratio")
