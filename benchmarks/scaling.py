"""The whole `quick` run on synthetic tables of 1,000, 10,000 and 50,000 rows."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from bench import machine, open_study
from usage import measure

AGES = [3, 7, 28, 90]


def write_project(folder: Path, rows: int) -> None:
    """Random mixes in the concrete study's ranges, at four ages, with strengths from a formula."""
    plan, data = open_study()
    rng, ranges = np.random.default_rng(0), data.frame().iloc[:, :7]
    mixes = rng.uniform(ranges.min(), ranges.max(), (rows // len(AGES), 7)).round(1)
    table = pd.DataFrame(mixes.repeat(len(AGES), axis=0), columns=ranges.columns)
    table["age"] = np.tile(AGES, len(mixes))
    table[data.schema.target] = table.eval(
        "20 * (cement + 0.7 * blast_furnace_slag + 0.4 * fly_ash) / water * age / (4 + 0.85 * age)"
    ) * rng.lognormal(0, 0.08, len(table))
    (folder / "config/studies").mkdir(parents=True)
    table.round(2).to_csv(folder / "synthetic.csv", index=False)
    study = plan.study.model_dump(mode="json", exclude={"published"})
    study |= {"title": "Synthetic mixes", "data": {"file": "synthetic.csv", "synthetic": True}}
    (folder / "config/studies/synthetic.yaml").write_text(yaml.safe_dump(study))
    (folder / "config/config.yaml").write_text("studies: [synthetic]\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[1000, 10_000, 50_000])
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the results")
    options, first = parser.parse_args(), None
    print(f"{machine()}; synthetic data")
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch)) / str(rows)
            write_project(folder, rows)
            usage = measure("-m", "betonflow", "run", "-d", folder, "--preset", "quick")
        first = first or usage
        print(
            f"{rows:,} rows: {usage.seconds / 60:.1f} min, {usage.cpu_seconds:.0f} CPU s "
            f"({usage.cpu_seconds / first.cpu_seconds:.1f}× the first), largest job "
            f"{usage.megabytes / 1000:.2f} GB",
            flush=True,
        )


if __name__ == "__main__":
    main()
