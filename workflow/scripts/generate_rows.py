from betonflow.data.synthetic import generate
from betonflow.files import write_table
from betonflow.pipeline.logs import logged
from betonflow.study import Formula

with logged(snakemake.log[0]):
    settings = snakemake.params.settings
    rows = generate(Formula(**settings["formula"]), settings["target"])
    write_table(rows, snakemake.output.table, synthetic=True)
