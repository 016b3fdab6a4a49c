"""`snakemake --logger betonflow`: a plugin that passes Snakemake's events to `RunDisplay`."""

import logging
import re
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

_SYSTEM_ERROR = re.compile(r"Error: \[(?:Errno|WinError) \d+\] (.*)\s*\Z")


class LogHandler(LogHandlerBase):
    """Replaces Snakemake's terminal output with a progress bar and the results.

    With an option that controls what is printed, such as `-n` or `-p`, Snakemake's output is kept.
    """

    writes_to_file = needs_rulegraph = has_formatter = False
    has_filter = True

    @property
    def writes_to_stream(self) -> bool:
        options = ("dryrun", "printshellcmds", "verbose", "debug_dag", "quiet")
        return not any(getattr(self.common_settings, option) for option in options)

    def __post_init__(self) -> None:
        # Import late, because Snakemake loads every installed plugin even if it is not used.
        from betonflow.app.progress import RunDisplay

        self._display = RunDisplay(bar=self.writes_to_stream)
        self._running = self._succeeded = False
        self._shown_messages: set[str] = set()
        # On a full disk, every failed write to the log file would otherwise print a traceback.
        logging.raiseExceptions = False

    def emit(self, record: Any) -> None:
        event, text = getattr(record, "event", None), record.getMessage()
        if hasattr(record, "asked_for"):
            self._display.expect(record.legend, record.asked_for)
        if event == LogEvent.RUN_INFO and not self._running:
            self._running = True
            self._display.start(record.stats["total"])
        elif event == LogEvent.JOB_INFO:
            self._display.job_started(record.jobid, record.output)
        elif event == LogEvent.JOB_FINISHED:
            self._display.job_finished(record.job_id)
        elif event == LogEvent.PROGRESS:
            self._display.advance(record.done, record.total)
            self._succeeded = record.done == record.total
        elif self.writes_to_stream:
            self._pass_on(record, event, text)
        self._succeeded |= text.startswith("Nothing to be done")

    def close(self) -> None:
        self._display.stop(succeeded=self._succeeded and not self.common_settings.dryrun)
        super().close()

    def _pass_on(self, record: Any, event: LogEvent | None, text: str) -> None:
        """Show warnings, errors and Snakemake's opening and closing messages, each only once."""
        if event in (LogEvent.JOB_ERROR, LogEvent.GROUP_ERROR):
            text = self.format(record)
        elif found := _SYSTEM_ERROR.search(text):
            text = f"Error: {found[1]}"
        remark = event is None and (not self._running or text.startswith("Complete log"))
        if (remark or record.levelno >= logging.WARNING) and text not in self._shown_messages:
            self._shown_messages.add(text)
            self._display.say(text)
