from pkgutil import resolve_name

from betonflow.pipeline.logs import logged
from betonflow.pipeline.stored import load_named
from betonflow.plots.style import save_figure, styled
from betonflow.study import Legend

settings = snakemake.params.settings

with logged(snakemake.log[0], settings["function"]), styled():
    draw, legend = resolve_name(settings["function"]), Legend(**settings["legend"])
    figure = draw(**load_named(snakemake.input.items()), **settings["arguments"], legend=legend)
    save_figure(figure, snakemake.output, synthetic=legend.synthetic)
