from pathlib import Path

from betonflow.files import write_json
from betonflow.pipeline.logs import logged
from betonflow.reports.render import render_report

with logged(snakemake.log[0]):
    write_json(snakemake.params.settings, snakemake.output.manifest)
    render_report(
        notebook=Path(snakemake.input.notebook),
        template=Path(snakemake.input.template),
        manifest=Path(snakemake.output.manifest),
        executed=Path(snakemake.output.notebook),
        page=Path(snakemake.output.page),
    )
