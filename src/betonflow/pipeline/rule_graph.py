"""The workflow's rule graph, as Snakemake itself lists it."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from betonflow.bundle import BUNDLE


def rule_edges(config: dict[str, Any], study: str, preset: str) -> pd.DataFrame:
    """A line for each rule, `second`, that reads the files of another, `first`."""
    with tempfile.TemporaryDirectory() as scratch:
        settings = Path(scratch, "config.json")
        settings.write_text(json.dumps(config | {"studies": [study], "preset": preset}))
        command = [sys.executable, "-m", "snakemake", "all", "--rulegraph", "dot", "--forceall"]
        command += ["--snakefile", str(BUNDLE / "workflow" / "Snakefile"), "--nolock"]
        command += [
            "--workflow-profile",
            "none",
            "--rerun-incomplete",
            "--configfile",
            str(settings),
        ]
        # A profile would have this listing set up a cluster's executor.
        environment = {k: v for k, v in os.environ.items() if k != "SNAKEMAKE_PROFILE"}
        listing = subprocess.run(command, capture_output=True, text=True, env=environment)
    if listing.returncode:
        raise RuntimeError(listing.stderr)
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', listing.stdout))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", listing.stdout)}
    return pd.DataFrame(sorted(edges), columns=["first", "second"])
