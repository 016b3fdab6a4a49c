"""The default run, from nothing, and its CPU time by stage. Run it at the top of a checkout."""

import re
import sys
from pathlib import Path

import pandas as pd
from bench import machine
from usage import measure

STAGES = {
    "tune_model": "tuning",
    "fit_model": "fitting",
    "fit_fold": "fitting",
    "compute_shap": "SHAP and ICE",
    "compute_ice": "SHAP and ICE",
    "draw_figure": "plotting",
    "render_report": "reports",
    "write_workbook": "reports",
}
OVERHEAD = ["start-up of jobs", "Snakemake and the rest", "plotting", "reports"]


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
    usage = measure("-m", "snakemake")
    jobs = job_times(results)
    seconds = (
        jobs["work"].groupby(lambda job: STAGES.get(job.split("/")[0], "data and tables")).sum()
    )
    seconds["start-up of jobs"] = jobs["start"].sum()
    seconds["Snakemake and the rest"] = usage.cpu_seconds - seconds.sum()
    print(
        f"{machine()}; {len(jobs)} jobs, {usage.seconds / 60:.1f} min, {usage.cpu_seconds:.0f} "
        "CPU s"
    )
    print(pd.DataFrame({"CPU s": seconds.round(), "share": (seconds / usage.cpu_seconds).round(3)}))
    print(f"Start-up, plotting and reports: {seconds[OVERHEAD].sum() / usage.cpu_seconds:.1%}")
    whole = jobs.sum(axis=1)
    tuning = whole["tune_model/holdout-0.8-2025/0/catboost_ng"]
    for job, own in whole.filter(like="compute_shap").items():
        print(f"{job}: {own:.0f} s, {own / tuning:.2f} of CatBoost's NG tuning ({tuning:.0f} s)")


if __name__ == "__main__":
    main()
