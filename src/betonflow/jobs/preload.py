"""Importing this module loads the code that jobs share, in the process that they are forked from.

Importing scikit-learn takes longer than most jobs take to run, so it is done once for a whole run.
"""

import gc
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module

import betonflow

# Libraries that our modules import only when a function needs them, and that many jobs need.
_LIBRARIES = (
    "matplotlib.backends.backend_pdf",
    "nbconvert",
    "papermill",
    "ipykernel.kernelspec",
)


def _preload() -> None:
    ours = [module.name for module in pkgutil.walk_packages(betonflow.__path__, "betonflow.")]
    skipped = ("betonflow.app", "betonflow.jobs.server", "betonflow.__main__")
    for name in [*(name for name in ours if not name.startswith(skipped)), *_LIBRARIES]:
        # A job that needs a broken module will meet the same error, and report it.
        with suppress(Exception):
            import_module(name)


gc.disable()
try:
    _preload()
except KeyboardInterrupt:
    sys.exit()
# The collector would otherwise write to these objects in every job, and so copy their memory.
gc.freeze()
gc.enable()
