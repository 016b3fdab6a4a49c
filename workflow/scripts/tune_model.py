from betonflow.data.splits import Split
from betonflow.evaluation.training import tune_model
from betonflow.models.recipe import Recipe
from betonflow.pipeline.logs import logged
from betonflow.pipeline.stored import load_named

recipe = Recipe(**snakemake.params.settings)

with logged(snakemake.log[0], *recipe.code):
    inputs = load_named(snakemake.input.items())
    split = Split.parse(snakemake.wildcards.scheme, snakemake.wildcards.index)
    train, _ = split.divide(inputs["data"], inputs["folds"]["fold"])
    tune_model(recipe, split, train, inputs.get("matched")).save(snakemake.output.tuning)
