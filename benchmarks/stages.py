"""A run from nothing, and its CPU time by stage; beside another checkout's run, if one is named."""

import argparse
import os
import re
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from bench import machine
from usage import Cost, measure

STAGES = {
    **dict.fromkeys(("tune_model", "fit_grid", "repeat_searches"), "tuning"),
    **dict.fromkeys(("fit_model", "fit_fold", "fit_fewer"), "fitting"),
    **dict.fromkeys(("compute_shap", "compute_ice"), "SHAP and ICE"),
    **dict.fromkeys(("render_report", "write_workbook", "write_manuscript"), "reports"),
    "draw_figure": "plotting",
}


def job_times(results: Path) -> pd.Series:
    """The CPU seconds that each job logged."""
    return pd.Series(
        {
            str(log.relative_to(results / "logs").with_suffix("")): float(found[1])
            for log in (results / "logs").rglob("*.log")
            if (found := re.search(r"with (\S+) s of CPU time", log.read_text()))
        }
    )


def run(folder: Path, preset: str) -> Cost:
    return measure(
        "-m", "betonflow", "run", "concrete", "-d", folder, "--preset", preset, quiet=True
    )


def describe(folder: Path, preset: str) -> Cost:
    start, usage, results = time.time(), run(folder, preset), folder / "results/concrete" / preset
    jobs = job_times(results)
    seconds = jobs.groupby(lambda job: STAGES.get(job.split("/")[0], "data and tables")).sum()
    seconds["Snakemake and start-up"] = usage.cpu_seconds - seconds.sum()
    ready = ((results / "models/blend.zip").stat().st_mtime - start) / usage.seconds
    print(
        f"{machine()}; {len(jobs)} jobs, {usage.seconds / 60:.1f} min, "
        f"{usage.cpu_seconds:.0f} CPU s"
    )
    print(pd.DataFrame({"CPU s": seconds.round(), "share": (seconds / usage.cpu_seconds).round(3)}))
    tuning = pd.read_csv(results / "tables/cost.csv", index_col="model")["seconds"]["catboost_ng"]
    print(f"The model was saved after {ready:.0%} of the time.")
    print(
        f"The blend's SHAP took {jobs['compute_shap/blend'] / tuning:.2f} of CatBoost's NG tuning."
    )
    return usage


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="standard")
    parser.add_argument("--against", type=Path, help="another checkout, such as a git worktree")
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the results")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        ours = describe(options.keep or Path(scratch, "ours"), options.preset)
        if options.against:
            os.environ["PYTHONPATH"] = str(options.against.resolve() / "src")
            other = run(Path(scratch, "other"), options.preset)
            print(
                f"{ours.cpu_seconds / other.cpu_seconds:.2f} of the other's "
                f"{other.cpu_seconds:.0f} CPU s"
            )
