from betonflow.evaluation.validation import assess
from betonflow.pipeline.logs import logged
from betonflow.pipeline.stored import load_named
from betonflow.predictor.export import export_model
from betonflow.study import Legend

with logged(snakemake.log[0]):
    inputs, settings = load_named(snakemake.input.items()), snakemake.params.settings
    export_model(
        snakemake.output.model,
        name=snakemake.wildcards.model,
        estimator=inputs["estimator"],
        data=inputs["data"],
        legend=Legend(**settings["legend"]),
        assessment=assess(inputs["data"], inputs["fits"], settings["level"]),
    )
