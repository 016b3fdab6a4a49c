import pandas as pd

from betonflow.data.splits import Split
from betonflow.files import write_table
from betonflow.pipeline.logs import logged
from betonflow.pipeline.stored import load

with logged(snakemake.log[0]):
    data = load(snakemake.input.data)
    fold_of = Split.parse(snakemake.wildcards.scheme).draw(data, **snakemake.params.settings)
    table = pd.DataFrame({"row": data.rows, "fold": fold_of})
    write_table(table, snakemake.output.folds, synthetic=data.schema.synthetic)
