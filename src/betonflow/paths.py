"""The path of every result file, as a pattern with Snakemake wildcards."""

from pathlib import PurePosixPath

from betonflow.data.splits import Split

RUN = "results/{study}/{preset}"
ANY_SPLIT = "{scheme}/{index}"

SYNTHETIC_ROWS = f"{RUN}/data/synthetic.csv"
DATA = [f"{RUN}/data/{name}" for name in ("clean.csv", "rows.csv", "schema.json")]
INGEST_RECORD = f"{RUN}/data/account.json"
REVIEW = f"{RUN}/values/production.pickle"
WORKBOOK = f"{RUN}/tables.xlsx"
MANUSCRIPT = [f"{RUN}/tables.{suffix}" for suffix in ("docx", "tex")]


def folds(scheme: str) -> str:
    return f"{RUN}/splits/{scheme}.csv"


def tuning(tuner: str, split: Split | str) -> str:
    return f"{RUN}/fits/{split}/{tuner}.tuning.json"


def fit(model: str, split: Split | str) -> list[str]:
    """Return the paths of a fit's predictions (CSV) and its record (JSON)."""
    return [f"{RUN}/fits/{split}/{model}.{suffix}" for suffix in ("csv", "json")]


def curves(model: str, split: Split | str) -> str:
    """Return the path of the response curves of a fold's held-out mixes (age, water, cement)."""
    return f"{RUN}/fits/{split}/{model}.curves.csv"


def subset_fits(model: str, split: Split | str) -> str:
    """Return the path of the fits on subsets of the training mixes, for the learning curve."""
    return f"{RUN}/fits/{split}/{model}.fewer.csv"


def grid(learner: str, split: Split | str, part: int | str) -> str:
    """Return the path of one part of a learner's scores on the full hyperparameter grid."""
    return f"{RUN}/fits/{split}/{learner}.grid-{part}.csv"


def searches(learner: str, split: Split | str) -> list[str]:
    """Return the paths of the results of a search that is repeated over optimiser seeds.

    The first file has the record of each search. The second has the test predictions of the model
    that each search chose.
    """
    return [f"{RUN}/fits/{split}/{learner}.{name}.csv" for name in ("searches", "chosen")]


def given(model: str) -> str:
    """Return the path of a model's predictions that were read from a column of the data file."""
    return f"{RUN}/data/given/{model}.csv"


def estimator(model: str, split: Split | str) -> str:
    return f"{RUN}/cache/{split}/{model}.pickle"


def explanation(model: str, kind: str) -> str:
    return f"{RUN}/explanations/{model}/{kind}.csv"


def table(name: str) -> str:
    return f"{RUN}/tables/{name}.csv"


def values(name: str) -> str:
    """Return the path of an intermediate table, such as the numbers that a figure plots."""
    return f"{RUN}/values/{name}.csv"


def figure(name: str, suffix: str = "png") -> str:
    return f"{RUN}/figures/{name}.{suffix}"


def saved_model(model: str) -> str:
    return f"{RUN}/models/{model}.zip"


def calculator(model: str) -> str:
    return f"{RUN}/models/{model}.html"


def page(name: str) -> str:
    return f"{RUN}/reports/{name}.html"


def notebook(name: str, suffix: str = "ipynb") -> str:
    """Return the path of a page's executed notebook or, with suffix "json", of its manifest."""
    return f"{RUN}/reports/notebooks/{name}.{suffix}"


def log(job: str) -> str:
    return f"{RUN}/logs/{job}.log"


def log_and_benchmark(job: str) -> list[str]:
    return [log(job), f"{RUN}/benchmarks/{job}.tsv"]


def within_run(path: str) -> str:
    """Strip the leading "results/<study>/<preset>/" from a path or pattern."""
    return path.split("/", RUN.count("/") + 1)[-1]


def kind(path: str) -> str:
    """Return the top folder of a result within its run, such as "tables"."""
    return PurePosixPath(within_run(path)).parts[0]
