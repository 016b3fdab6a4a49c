import os

# Compiling shap's small loops takes ten seconds, which they never win back.
os.environ["NUMBA_DISABLE_JIT"] = "1"

from betonflow.data.splits import Split
from betonflow.explain.shap_values import shap_table
from betonflow.files import write_table
from betonflow.pipeline.logs import logged
from betonflow.pipeline.stored import load_named

with logged(snakemake.log[0]):
    inputs, settings = load_named(snakemake.input.items()), snakemake.params.settings
    split = Split.parse(settings["scheme"])
    train, test = split.divide(inputs["data"], inputs["folds"]["fold"])
    table = shap_table(inputs["estimator"].predict, train, test, split.seed, **settings["size"])
    write_table(table, snakemake.output.values, synthetic=train.schema.synthetic)
