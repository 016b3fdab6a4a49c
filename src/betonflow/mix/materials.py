"""Indicative properties of the materials, by role."""

from typing import NamedTuple

INDICATIVE_SOURCE = "indicative, from BOxCrete (Baten, Iqbal, Ament, Kusuma and Garg)"
INDICATIVE_CEMENT = (
    "; its 0.762 kg CO₂e for cement is of a Portland-limestone cement, and CEM I has 0.84 to 0.91"
)
CREDIT = (
    f"CO₂ factors and prices are {INDICATIVE_SOURCE}{INDICATIVE_CEMENT}. They are from "
    "facebookresearch/SustainableConcrete (MIT licence), and are not product declarations."
)
# The factor that converts an ingredient's amount in each unit to kg/m³.
PER_VOLUME = {"kg/m³": 1.0, "lb/yd³": 0.593276}
# The mass in kilograms of each unit's numerator (1 kg or 1 lb).
KILOGRAMS = {"kg/m³": 1.0, "lb/yd³": 0.45359237}


class Material(NamedTuple):
    """A material's `density` (kg/m³), `co2` (kg CO₂e per kg) and `price` (US dollars per kg)."""

    density: float
    co2: float | None = None
    price: float | None = None


# The least and most kg CO₂e that one kg can have. Beyond these, a factor is in another unit.
CO2_RANGES = {"cement": (0.05, 2.0)} | dict.fromkeys(
    ("slag", "fly_ash", "silica_fume"), (-3.0, 2.0)
)
CO2_RANGES |= dict.fromkeys(("water", "coarse_aggregate", "fine_aggregate"), (-3.0, 1.0))

INDICATIVE = {
    "cement": Material(3150, 0.762, 0.12),
    "slag": Material(2900, 0.085, 0.09),
    "fly_ash": Material(2300, 0.029, 0.04),
    "silica_fume": Material(2200),
    "other_binder": Material(2600),
    "water": Material(1000, 0, 0.002),
    "superplasticizer": Material(1100, 3.2, 3.0),
    "coarse_aggregate": Material(2650, 0.004, 0.015),
    "fine_aggregate": Material(2650, 0.003, 0.02),
    "other_ingredient": Material(2650),
}
