"""Running slow work outside the Tk thread. Only the latest request delivers its result."""

import tkinter as tk
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from threading import Event
from typing import Any

import numpy as np

from betonflow.explain.ice import Predict

_POLL_MS = 15


class Worker:
    """Runs one job at a time, and calls back on the Tk thread."""

    def __init__(self, widget: tk.Misc, on_error: Callable[[BaseException], None]) -> None:
        self._widget, self._on_error = widget, on_error
        self._pool = ThreadPoolExecutor(1)
        self._stale = Event()
        self._future: Future[Any] | None = None
        self._timer = ""

    def start(self, job: Callable[[Event], Any], on_result: Callable[[Any], None]) -> None:
        """Cancel the previous job, run `job`, and pass its result to `on_result`.

        `job` is given an event that is set once its result is no longer wanted.
        """
        self.cancel()
        self._stale = Event()
        self._future = self._pool.submit(job, self._stale)
        self._poll(self._future, on_result)

    def cancel(self) -> None:
        """Discard the current job's result, and signal the job to stop."""
        self._stale.set()
        if self._future:
            self._future.cancel()
        if self._timer:
            self._widget.after_cancel(self._timer)
        self._future, self._timer = None, ""

    def stop(self) -> None:
        self.cancel()
        self._pool.shutdown(wait=False)

    def _poll(self, future: Future[Any], on_result: Callable[[Any], None]) -> None:
        self._timer = ""
        if not future.done():
            self._timer = self._widget.after(_POLL_MS, self._poll, future, on_result)
        elif error := future.exception():
            self._on_error(error)
        else:
            on_result(future.result())


def interruptible(predict: Predict, stale: Event) -> Predict:
    """Wrap `predict` to work in batches, and to raise `CancelledError` once `stale` is set."""

    def batched(X: np.ndarray) -> np.ndarray:
        parts = []
        for batch in np.array_split(X, len(X) // 2000 + 1):
            if stale.is_set():
                raise CancelledError
            parts.append(predict(batch))
        return np.concatenate(parts)

    return batched
