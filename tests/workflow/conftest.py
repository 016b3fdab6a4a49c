import pytest
from projects import Project

from betonflow.config.study import Generator
from betonflow.data.synthetic import generate
from betonflow.files import write_table

FACTORS = {
    "<b>x</b>": {"points": {1: 0.5, 9: 1.5}, "between": True},
    "$a_b$": {"points": {1: 1, 2: 1.1}, "between": True},
    "{x}": {"points": {1: 0.6, 2: 1, 3: 1.4}},
    "bf/bc": {"points": {3: 0.7, 7: 0.85, 28: 1}},
    "=1+1": {"points": {0: 1.2, 5: 0.8}, "between": True},
}
STUDY = {
    "format": 1,
    "title": "<script>alert(1)</script> & *co*",
    "data": {
        "synthetic": True,
        "formula": {
            "rows": 60,
            "seed": 0,
            "scale": 20,
            "noise": 0.05,
            "factors": [{"column": column, **factor} for column, factor in FACTORS.items()],
        },
    },
    "target": {"column": "τ (MPa)", "unit": "MPa"},
    "inputs": [
        {"column": "<b>x</b>"},
        {"column": "$a_b$"},
        {"column": "{x}", "levels": ["<i>", "NA", "=A1"]},
        {"column": "bf/bc", "role": "age"},
        {"column": "=1+1"},
    ],
    "explain": ["blend"],
    "models": {
        "near": {
            "estimator": "sklearn.neighbors.KNeighborsRegressor",
            "search": {"n_neighbors": [1, 5, 1]},
        }
    },
    "formulas": {
        "line": {"expression": "a + b * {<b>x</b>}", "fit": {"a": 1, "b": 1}},
        "given": {"column": "=1+1"},
    },
    "external": "further.csv",
}


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A whole run on synthetic rows with awkward headers, in awkwardly named folders."""
    root = tmp_path_factory.mktemp("whole")
    project = Project.make(root / "Prüfung {2024} [A]", STUDY, kernel_tuning_rows=25)
    further = generate(Generator(**STUDY["data"]["formula"] | {"seed": 1}), "τ (MPa)")
    write_table(further, project.folder / "further.csv")
    project.use_a_copy_of_the_code(root / "my code {2}")
    project.use_the_environment_as(root / "my environment")
    project.output = project.run()
    return project
