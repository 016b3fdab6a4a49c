"""What every run says about its data."""

from collections.abc import Iterator

from betonflow.pipeline.plan import ACCOUNT, DATA, Plan
from betonflow.pipeline.products import Product, figure, table, values


def data(plan: Plan) -> Iterator[Product]:
    study = plan.study
    yield table(
        "overview",
        "The size of the data. Mixes and sources are what validation holds out whole.",
        "data.describe:overview",
        {"data": DATA, "account": ACCOUNT},
        train_fraction=study.train_fraction,
    )
    has_levels = any(item.levels for item in study.inputs)
    yield table(
        "dataset",
        "Statistics of the inputs and the target."
        + " A category is described by its codes, which have no order." * has_levels,
        "data.describe:statistics",
        {"data": DATA},
        units=[item.unit for item in (*study.inputs, study.target)],
    )
    if has_levels:
        caption = "The levels of each category, and the mean of the target at each."
        yield table("levels", caption, "data.describe:levels", {"data": DATA})
    caption = "Pearson correlation between the numeric variables."
    yield table("correlation", caption, "data.describe:correlation", {"data": DATA})
    yield figure("correlation", caption, "data:correlation", {"table": "tables/correlation.csv"})
    yield values("sample", "data.describe:sample", {"data": DATA}, seed=study.seed)
    yield figure(
        "pair_plot",
        "Each variable against each other, with its distribution on the diagonal.",
        "data:pair_plot",
        {"sample": "values/sample.csv"},
    )
    yield figure(
        "parallel_coordinates",
        "Parallel coordinates: one line for each test, coloured by the target.",
        "data:parallel_coordinates",
        {"sample": "values/sample.csv"},
    )
    yield figure(
        "rule_graph",
        "The workflow's rules. An arrow leads from a rule to one that reads its files.",
        "rule_graph:rule_graph",
        {"edges": "workflow/rule_graph.csv"},
    )
    if plan.paper:
        yield table(
            "data_match",
            "The data beside the statistics that the paper gives for its own.",
            "tables.published:data_match",
            {"dataset": "tables/dataset.csv", "overview": "tables/overview.csv"},
            paper=plan.paper.model_dump(mode="json"),
        )
