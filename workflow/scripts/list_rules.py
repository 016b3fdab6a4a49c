from betonflow.files import write_table
from betonflow.pipeline.logs import logged
from betonflow.pipeline.rule_graph import rule_edges

with logged(snakemake.log[0]):
    edges = rule_edges(snakemake.config, snakemake.wildcards.study, snakemake.wildcards.preset)
    write_table(edges, snakemake.output.edges, synthetic=snakemake.params.settings["synthetic"])
