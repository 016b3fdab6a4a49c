from betonflow.data.splits import Split
from betonflow.explain.ice import effects
from betonflow.files import write_table
from betonflow.pipeline.logs import logged
from betonflow.pipeline.stored import load_named

with logged(snakemake.log[0]):
    inputs = load_named(snakemake.input.items())
    split = Split.parse(snakemake.params.settings["scheme"])
    train, _ = split.divide(inputs["data"], inputs["folds"]["fold"])
    found = effects(inputs["estimator"].predict, train, split.seed)
    for name, path in snakemake.output.items():
        write_table(getattr(found, name), path, synthetic=train.schema.synthetic)
