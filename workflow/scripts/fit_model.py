from betonflow.data.splits import Split
from betonflow.evaluation.age_curves import age_curves
from betonflow.evaluation.training import fit_model
from betonflow.files import write_table
from betonflow.models.recipe import Recipe
from betonflow.pipeline.logs import logged
from betonflow.pipeline.stored import cache_estimator, load_named

settings, output = snakemake.params.settings, snakemake.output
recipe = Recipe(**settings["recipe"])

with logged(snakemake.log[0], *recipe.code):
    inputs = load_named(snakemake.input.items())
    split = Split.parse(snakemake.wildcards.scheme, snakemake.wildcards.index)
    train, test = split.divide(inputs["data"], inputs["folds"]["fold"])
    fit, estimator = fit_model(
        recipe, split, train, test, inputs.get("tuning"), cross_validate=settings["cross_validate"]
    )
    fit.save(output.predictions, synthetic=train.schema.synthetic)
    if output.get("curves"):
        curves = age_curves(estimator.predict, inputs["data"], test, split.seed)
        write_table(curves, output.curves, synthetic=train.schema.synthetic)
    else:
        cache_estimator(estimator, output.estimator)
