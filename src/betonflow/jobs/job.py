"""The description of one job, which travels as JSON from Snakemake to the process that runs it."""

from dataclasses import dataclass
from typing import Any

Files = str | list[str]


@dataclass(frozen=True)
class Job:
    """A call of `function(**inputs, **settings)`, and the files that receive its result.

    `function` is an import path, "module:function". `outputs` is a list of files if the function
    returns one value, and otherwise maps the fields of the named tuple that it returns to their
    files. A function that draws a figure runs under `figure_style`. Outputs are marked as
    `synthetic` if the study's data is. `benchmark`, if given, receives the job's time and memory.
    """

    function: str
    inputs: dict[str, Files]
    settings: dict[str, Any]
    outputs: list[str] | dict[str, Files]
    log: str
    benchmark: str | None = None
    figure_style: dict[str, Any] | None = None
    synthetic: bool = False


class JobError(Exception):
    """A job failed. The message is its cause, in words for the user."""
