"""Predict concrete strength from lab data, with an honest account of the error."""

from importlib import import_module
from typing import Any

# Imported on first use: scikit-learn takes longer to load than most jobs take to run.
_HOMES = {
    "BlendRegressor": "betonflow.models.blend.estimator",
    "DELSSVMRegressor": "betonflow.models.lssvm.self_tuning",
    "LSSVMRegressor": "betonflow.models.lssvm.estimator",
    "ResidualFusionRegressor": "betonflow.models.lssvm.fusion",
    "design_mix": "betonflow.design.proposals",
    "load_model": "betonflow.predictor.model",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
