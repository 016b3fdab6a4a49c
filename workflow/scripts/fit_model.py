from betonflow.data.splits import Split
from betonflow.evaluation.training import fit_model
from betonflow.models.recipe import Recipe
from betonflow.pipeline.logs import logged
from betonflow.pipeline.stored import cache_estimator, load_named

settings = snakemake.params.settings
recipe = Recipe(**settings["recipe"])

with logged(snakemake.log[0], *recipe.code):
    inputs = load_named(snakemake.input.items())
    split = Split.parse(snakemake.wildcards.scheme, snakemake.wildcards.index)
    train, test = split.divide(inputs["data"], inputs["folds"]["fold"])
    fit, estimator = fit_model(
        recipe, split, train, test, inputs.get("tuning"), cross_validate=settings["cross_validate"]
    )
    fit.save(snakemake.output.predictions, synthetic=train.schema.synthetic)
    cache_estimator(estimator, snakemake.output.estimator)
