"""The default run, from nothing, and its CPU time by stage. Run it at the top of a checkout."""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from bench import machine

STAGES = {
    "tune_model": "tuning",
    "fit_model": "fitting",
    "fit_fold": "fitting",
    "compute_shap": "SHAP and ICE",
    "compute_ice": "SHAP and ICE",
    "draw_figure": "plotting",
    "list_rules": "plotting",
    "render_report": "reports",
    "write_workbook": "reports",
}
OVERHEAD = ["start-up of jobs", "Snakemake and the rest", "plotting", "reports"]


@dataclass(frozen=True)
class Usage:
    """Of a command and all that it started. `peak_gb` is that of the largest single process."""

    wall: float
    cpu: float
    peak_gb: float


def measure(*command: str | Path) -> Usage:
    start = time.monotonic()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=sys.stderr).pid, 0)
    if status:
        sys.exit("The run failed.")
    return Usage(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6)


def job_times(results: Path) -> pd.DataFrame:
    """The CPU seconds that each job logged, before and after its imports were done."""
    lines = {
        str(log.relative_to(results / "logs").with_suffix("")): map(float, found.groups())
        for log in (results / "logs").rglob("*.log")
        if (found := re.search(r"CPU seconds: (\S+) to start, (\S+) to work", log.read_text()))
    }
    return pd.DataFrame(map(list, lines.values()), list(lines), ["start", "work"])


def main() -> None:
    results = Path("results/concrete/standard")
    if results.exists():
        sys.exit(f"Move {results} away first, or use a fresh clone.")
    usage = measure("snakemake")
    jobs = job_times(results)
    seconds = (
        jobs["work"].groupby(lambda job: STAGES.get(job.split("/")[0], "data and tables")).sum()
    )
    seconds["start-up of jobs"] = jobs["start"].sum()
    seconds["Snakemake and the rest"] = usage.cpu - seconds.sum()
    print(f"{machine()}; {len(jobs)} jobs, {usage.wall / 60:.1f} min, {usage.cpu:.0f} CPU s")
    print(pd.DataFrame({"CPU s": seconds.round(), "share": (seconds / usage.cpu).round(3)}))
    print(f"Start-up, plotting and reports: {seconds[OVERHEAD].sum() / usage.cpu:.1%}")
    whole = jobs.sum(axis=1)
    tuning = whole["tune_model/holdout-0.8-2025/0/catboost_ng"]
    for job, own in whole.filter(like="compute_shap").items():
        print(f"{job}: {own:.0f} s, {own / tuning:.2f} of CatBoost's NG tuning ({tuning:.0f} s)")


if __name__ == "__main__":
    main()
