"""How long `betonflow predict` takes for one case, and how much memory for 100,000.

    python benchmarks/prediction.py results/concrete/quick/models/blend.zip

One case is timed in turns with `python -c "import catboost, pandas"`, and may take 1.5 times as
long plus a second. The 100,000 cases are synthetic: each input is drawn across its tested range,
so that no two share any work. The exit status is 1 if a limit is missed. Linux and macOS only.
"""

import argparse
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from usage import measure

CASES, MAX_MEGABYTES = 100_000, 2000


def write_cases(model: Path, one: Path, many: Path) -> None:
    import numpy as np
    import pandas as pd

    from betonflow import load_model

    saved, rng = load_model(model), np.random.default_rng(0)
    columns = {
        item.column: rng.choice(list(item.levels.values()), CASES)
        if item.levels
        else rng.uniform(low, high, CASES).round(4)
        for item, low, high in zip(
            saved.card.inputs, saved.domain.low, saved.domain.high, strict=True
        )
    }
    table = pd.DataFrame(columns)
    table.head(1).to_csv(one, index=False)
    table.to_csv(many, index=False)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    predict = ("-m", "betonflow", "predict", options.model)
    with TemporaryDirectory() as folder:
        one, many = Path(folder, "one.csv"), Path(folder, "many.csv")
        write_cases(options.model, one, many)
        turns = [
            (measure("-c", "import catboost, pandas"), measure(*predict, one, quiet=True))
            for _ in range(options.repeats)
        ]
        met = True
        for clock in ("seconds", "cpu_seconds"):
            base, ours = (median(getattr(turn[k], clock) for turn in turns) for k in (0, 1))
            limit = 1.5 * base + 1
            met &= ours <= limit
            print(
                f"One case, median {clock}: {ours:.2f}, {ours / base:.2f} times the imports' "
                f"{base:.2f}; limit {limit:.2f}"
            )
        for suffix in ("csv", "xlsx"):
            cost = measure(*predict, many, "-o", Path(folder, f"predicted.{suffix}"), quiet=True)
            met &= cost.megabytes < MAX_MEGABYTES
            print(
                f"{CASES:,} cases to {suffix}: {cost.cpu_seconds:.1f} CPU seconds, peak "
                f"{cost.megabytes:.0f} MB; limit {MAX_MEGABYTES} MB"
            )
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
