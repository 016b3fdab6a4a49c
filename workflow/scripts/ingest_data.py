from dataclasses import asdict
from pathlib import Path

from betonflow.data.ingest import ingest
from betonflow.files import write_json
from betonflow.pipeline.logs import logged
from betonflow.study import Reading

with logged(snakemake.log[0]):
    data, account = ingest(Reading(**snakemake.params.reading), Path(snakemake.input.file))
    data.save(Path(snakemake.output.clean).parent)
    write_json(asdict(account), snakemake.output.account)
