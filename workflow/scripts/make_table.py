from pkgutil import resolve_name

from betonflow.files import write_table
from betonflow.pipeline.logs import logged
from betonflow.pipeline.stored import load_named

settings = snakemake.params.settings

with logged(snakemake.log[0], settings["function"]):
    summarise = resolve_name(settings["function"])
    table = summarise(**load_named(snakemake.input.items()), **settings["arguments"])
    write_table(table, snakemake.output.table, synthetic=settings["synthetic"])
