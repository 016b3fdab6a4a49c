from betonflow.pipeline.logs import logged
from betonflow.reports.workbook import write_workbook
from betonflow.study import Legend

with logged(snakemake.log[0]):
    settings = snakemake.params.settings
    tables = dict(zip(snakemake.input.tables, settings["captions"].values(), strict=True))
    write_workbook(tables, Legend(**settings["legend"]), snakemake.output.workbook)
