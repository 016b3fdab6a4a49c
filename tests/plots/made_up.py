"""Synthetic tables in the formats that the workflow passes to each figure function."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from betonflow.analyses.ablation import figures as ablation
from betonflow.analyses.data import figures as data
from betonflow.analyses.data import tables as describe
from betonflow.analyses.data.flow_chart import flow_chart
from betonflow.analyses.explain import effect_figures as effect_plots
from betonflow.analyses.explain import shap_figures as shap
from betonflow.analyses.hybrids import figures as hybrids
from betonflow.analyses.seeds.figures import by_seed
from betonflow.analyses.split_sweep.figures import sweep
from betonflow.analyses.validation import figures as validation
from betonflow.config.study import Input, Legend, Target
from betonflow.data.dataset import Dataset, Schema
from betonflow.data.splits import PROTOCOL_NAMES
from betonflow.explain.ice import effects
from betonflow.models.catalog import ABLATION, COMPARISON, HYBRIDS, MODELS, TUNERS
from betonflow.plots import predictions, scores

AWKWARD = ["<b>x</b>", "$a_b$", "{x}", "bf/bc", "=1+1", "τ (MPa)", "_hidden"]


def _legend(target, inputs):
    return Legend(title="Synthetic", target=target, inputs=inputs, synthetic=True)


PLAIN = _legend(
    Target(column="raw_y", label="Bond strength", unit="MPa"),
    [
        Input(column="raw_a", label="Cement", unit="kg/m³"),
        Input(column="raw_b", label="Surface", levels={3: "_smooth", 10: "$rough$", 70: "grooved"}),
        Input(column="raw_c", label="Age", unit="days", role="age"),
    ],
)
CROWDED = _legend(
    Target(column="Compressive strength of the 150 mm cube at the age of testing", unit="psi"),
    [
        Input(column="Quarry", levels=[f"Quarry number {k} (north face)" for k in range(30)]),
        Input(column="Time from casting to the test in the moist curing room", role="age"),
        Input(column="_curing", levels=["_air", "$steam$", "<i>water</i> bath at 20 °C"]),
        *(Input(column=header) for header in AWKWARD),
        *(
            Input(
                column=f"Mass of the oven-dry aggregate {k} that was retained on a sieve", unit="kg"
            )
            for k in range(6)
        ),
        *(
            Input(column=f"superplasticiser_dosage_{k}_by_mass_of_total_binder_as_batched")
            for k in "ABCD"
        ),
    ],
)
LEVELLED = _legend(
    Target(column="y", unit="newtons per square metre", strength=False),
    [
        Input(column="Plant", levels=[f"Plant {k}" for k in range(100)]),
        Input(column="Cement", levels=[f"CEM {k} 42.5 N, sulphate resisting" for k in range(9)]),
        Input(column="t", role="age"),
    ],
)
LONE = _legend(Target(column="y", strength=False), [Input(column="t", role="age")])
MANY = _legend(
    Target(column="y", unit="MPa"),
    [Input(column=f"x{k}", role=None if k else "age") for k in range(60)],
)


class Case:
    """A synthetic study, with the input tables of every figure.

    `gaps` makes some cells, scores and intervals blank. `seeds` is the number of seeds, and also
    sets how many models and mixes some figures show.
    """

    def __init__(self, legend, rows=60, seeds=2, scale=1.0, shift=0.0, gaps=False):
        self.legend = legend
        self.seeds = range(2025, 2025 + seeds)
        self.scale = scale
        self.gaps = gaps
        self.rng = rng = np.random.default_rng(0)
        inputs = legend.inputs
        X = np.column_stack(
            [
                rng.choice(list(item.levels or [0, 3, 7, 28, 90, 365]), rows).astype(float)
                if item.levels or item.role
                else rng.gamma(4, 10.0 ** (j % 6 - 2), rows)
                for j, item in enumerate(inputs)
            ]
        )
        self.centre = X.mean(axis=0)
        self.spread = X.std(axis=0)
        self.weights = 6 * scale / np.sqrt(1 + np.arange(len(inputs)))
        self.base = 40 * scale + shift
        y = self.predict(X) + rng.normal(0, 2 * scale, rows)
        if gaps:
            X[rng.random(X.shape) < 0.05] = np.nan
        schema = Schema(
            tuple(item.column for item in inputs),
            legend.target.column,
            tuple(item.role for item in inputs),
            tuple(j for j, item in enumerate(inputs) if item.levels),
        )
        self.data = Dataset(schema, X, y, np.arange(rows) + 2, np.arange(rows))

    def terms(self, X):
        return np.nan_to_num(np.tanh((X - self.centre) / self.spread)) * self.weights

    def predict(self, X):
        terms = self.terms(X)
        return (
            self.base
            + terms.sum(axis=1)
            + terms[:, 0] * terms[:, 1:2].sum(axis=1) / self.weights[0]
        )

    def scores(self, **keys):
        table = pd.DataFrame(product(*keys.values()), columns=list(keys))
        error = self.rng.uniform(0.2, 0.6, len(table))
        rmse = 15 * self.scale * error
        table = table.assign(
            r2=1 - error**2, train_r2=1 - error**4, rpd=1 / error, rec_auc=1 - error
        )
        table = table.assign(rmse=rmse, mae=0.7 * rmse, rmse_low=0.9 * rmse, rmse_high=1.2 * rmse)
        if self.gaps:
            table.loc[0, ["r2", "rpd", "rmse_low", "rmse_high"]] = np.nan
        return table.assign(
            seconds=10 ** self.rng.uniform(-1, 2.5, len(table)), note="", data="synthetic"
        )

    def predictions(self, **keys):
        y = self.data.y
        return pd.concat(
            pd.DataFrame(
                {
                    "row": self.data.rows,
                    "id": self.data.ids,
                    "measured": y,
                    **dict(zip(keys, key, strict=True)),
                }
            ).assign(predicted=y + self.rng.normal(0, 3 * self.scale, len(y)))
            for key in product(*keys.values())
        ).reset_index(drop=True)

    def bounded(self, table, column):
        """Add the columns `lower` and `upper`, an interval around `column`."""
        table = table.assign(
            lower=table[column] - 5 * self.scale, upper=table[column] + 5 * self.scale
        )
        if self.gaps:
            table.loc[table.index[-len(table) // 3 :], ["lower", "upper"]] = np.nan
        return table

    def curves(self, models, seeds):
        asked = np.array([1, 2, 6, 40, 300, 4020])
        return pd.concat(
            pd.DataFrame(
                {"evaluations": asked, "fits": np.ceil(asked**0.7), "model": model, "seed": seed}
            )
            .assign(best=self.scale * (4 + np.cumsum(self.rng.random(6) / asked[::-1])[::-1]))
            .assign(interpolated=seed != 2026)
            for model, seed in product(models, seeds)
        )

    def rec(self):
        tolerance = np.linspace(0, 15, 30)
        return pd.concat(
            pd.DataFrame(
                {"model": model, "part": part, "tolerance": tolerance * self.scale}
            ).assign(share=1 - np.exp(-tolerance / self.rng.uniform(1, 6)))
            for model, part in product(HYBRIDS, ["train", "test"])
        )

    def ages(self):
        tested = np.array([0, 3, 7, 28, 90, 365])
        fine = np.expm1(np.linspace(0, np.log(366), 20))
        table = pd.concat(
            pd.DataFrame({"first_row": row, "model": model, "age": ages}).assign(
                value=self.base + self.scale * np.log1p(ages) * (row + self.rng.random())
            )
            for model, ages in [("measured", tested), ("blend", fine), ("fusion", fine)]
            for row in range(2, 2 + min(6, len(self.seeds)))
        ).reset_index(drop=True)
        table = self.bounded(table, "value")
        table.loc[table["model"] == "measured", ["lower", "upper"]] = np.nan
        return table

    def shap(self):
        cases = self.data.take(np.arange(min(1000, len(self.data))))
        count = len(self.weights)
        terms = self.terms(cases.X)
        return pd.DataFrame(
            {
                "row": cases.rows.repeat(count),
                "id": cases.ids.repeat(count),
                "feature": list(cases.schema.inputs) * len(cases),
            }
            | {"value": cases.X.ravel(), "shap": terms.ravel(), "base": self.base}
            | {"predicted": (self.base + terms.sum(axis=1)).repeat(count)}
            | {"measured": cases.y.repeat(count)}
        )

    def figures(self):
        """Return each figure function, with its arguments bound, by name."""
        found = effects(self.predict, self.data, 0)
        sample = describe.sample(self.data, 0)
        explained = {"shap": self.shap(), "model": "blend"}
        parts = ["train", "test"]
        tuned = [name for name in HYBRIDS if name in TUNERS]
        by_part = self.scores(model=HYBRIDS, part=parts)
        held_out = self.predictions(model=["blend"], protocol=PROTOCOL_NAMES)
        validated = list(MODELS)[: 3 * len(self.seeds)]
        calls = {
            data.correlation: {"table": describe.correlation(self.data)},
            data.pair_plot: {"sample": sample},
            data.parallel_coordinates: {"sample": sample},
            flow_chart: {"analyses": ["seeds"]},
            sweep: {"table": self.scores(train_fraction=[0.75, 0.8, 0.85, 0.9])},
            scores.by_model: {"table": self.scores(model=COMPARISON)},
            by_seed: {"table": self.scores(seed=self.seeds)},
            ablation.paired_by_seed: {"table": self.scores(model=ABLATION, seed=self.seeds)},
            ablation.by_specimen: {"predictions": self.predictions(model=["fusion"])},
            predictions.against_measured: {
                "predictions": self.predictions(model=HYBRIDS[: len(self.seeds)], part=parts),
                "scores": by_part,
                "part": "test",
            },
            hybrids.rec: {"curves": self.rec(), "scores": by_part},
            hybrids.cost: {"table": self.scores(model=HYBRIDS)},
            ablation.de_convergence: {"curves": self.curves(["de_lssvm"], self.seeds)},
            hybrids.search_convergence: {"curves": self.curves(tuned, self.seeds[:5])},
            validation.protocols: {"table": self.scores(protocol=PROTOCOL_NAMES, model=validated)},
            validation.intervals: {"rows": self.bounded(held_out, "predicted")},
            validation.calibration_plot: {
                "rows": held_out.assign(chance=self.rng.random(len(held_out)))
            },
            validation.age_curves: {"curves": self.ages()},
            shap.bars: explained,
            shap.beeswarm: explained,
            shap.waterfall: explained,
            shap.decision: explained,
            effect_plots.dependence: explained | {"interactions": found.interactions},
            effect_plots.ice: {"ice": found.ice, "model": "blend"},
            effect_plots.pair: {"pair": found.pair, "model": "blend"},
        }
        return {f.__name__: partial(f, **given, legend=self.legend) for f, given in calls.items()}


CASES = {
    "plain": partial(Case, PLAIN),
    "crowded": partial(Case, CROWDED, rows=300, seeds=30, scale=145, gaps=True),
    "lone": partial(Case, LONE, rows=12, seeds=1, scale=0.001, shift=-0.045),
    "levelled": partial(Case, LEVELLED, rows=400, seeds=6, scale=1e6, shift=-5e7),
    "many": partial(Case, MANY, rows=5000, seeds=6),
}
