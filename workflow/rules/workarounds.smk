# Two faults of Snakemake 9.27 that users would meet. tests/workflow has a test for each.
import os
import threading

import snakemake.persistence.file
from snakemake.utils import listfiles


def cancel_timers_at_exit():
    """Python would wait for the timers of Snakemake's rate limit, which can take a minute."""
    threading.main_thread().join()
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


threading.Thread(target=cancel_timers_at_exit, daemon=True).start()


def list_lock_files(pattern):
    """Snakemake reads braces in the project's own path as wildcards, so leave that path out."""
    return listfiles(os.path.relpath(pattern))


snakemake.persistence.file.listfiles = list_lock_files
