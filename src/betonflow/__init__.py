"""Predict concrete strength from lab data, with a validated estimate of the error.

The names in `__all__` are the public interface. To follow the command line, start with app/cli.py.
To follow a run, start with workflow/Snakefile and pipeline/plan.py.

A few modules stand outside the packages: paths.py names every result file, files.py reads and
writes them, errors.py has the errors that users see, bundle.py locates the bundled workflow and
studies, and reference.py generates config/README.md.
"""

from importlib import import_module
from typing import Any

# Each public name is imported from its module on first use, because scikit-learn takes longer to
# load than most jobs take to run.
_MODULE_OF = {
    "BlendRegressor": "betonflow.models.hierarchy.estimator",
    "DELSSVMRegressor": "betonflow.models.lssvm.self_tuning",
    "LSSVMRegressor": "betonflow.models.lssvm.estimator",
    "ResidualFusionRegressor": "betonflow.models.lssvm.fusion",
    "design_mix": "betonflow.design.proposals",
    "load_model": "betonflow.predictor.model",
    "monitor": "betonflow.monitoring.review",
    "train": "betonflow.predictor.direct",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
