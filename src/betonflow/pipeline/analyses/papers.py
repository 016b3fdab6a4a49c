"""The comparison with the papers, from whichever analyses a study builds."""

from collections.abc import Collection, Iterator

from betonflow.pipeline.plan import Plan
from betonflow.pipeline.products import Needs, Product, table

_EVIDENCE = {"by_seed": "ablation_seeds", "searches": "searches", "pairs": "validation_pairs"}


def papers(plan: Plan, available: Collection[str]) -> Iterator[Product]:
    def existing(tables: dict[str, str]) -> Needs:
        paths = {argument: f"tables/{name}.csv" for argument, name in tables.items()}
        return {argument: path for argument, path in paths.items() if path in available}

    yield table(
        "claims",
        "The papers' claims on these data: the RMSE of the claimed winner minus the other's, "
        "with a 95% interval.",
        "tables.claims:claims",
        existing(_EVIDENCE),
    )
    if plan.paper:
        blocks = plan.paper.results
        names = [block.table for block in blocks] + [b.spread.table for b in blocks if b.spread]
        yield table(
            "published",
            "Each published number beside ours, with our standard deviation over seeds or folds.",
            "tables.published:comparison",
            {"data_match": "tables/data_match.csv", "claims": "tables/claims.csv"}
            | existing({name: name for name in names}),
            paper=plan.paper.model_dump(mode="json"),
            departure=_departure(plan),
        )


def _departure(plan: Plan) -> str:
    for key in ("train_fraction", "hybrid_train_fraction"):
        if getattr(plan.paper, key) not in (None, getattr(plan.study, key)):
            return "The training share is not the paper's."
    return "The budget is smaller than the paper's." * plan.preset.reduced
