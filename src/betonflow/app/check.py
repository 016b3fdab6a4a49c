"""`betonflow check`: read the data of every study in a project, and describe it."""

from collections.abc import Iterator
from pathlib import Path

from betonflow.drafting.check import check_study
from betonflow.project.data_summary import summarise_data
from betonflow.project.folder import Project, require_project
from betonflow.project.originals import sync_originals
from betonflow.reading.cases import as_table
from betonflow.reading.measurements import find_results, read_measurements
from betonflow.reading.text import counted, listed


def check_project(folder: Path) -> Iterator[str]:
    """Yield a report on how each study reads its data and any external tests."""
    require_project(folder)
    yield from sync_originals(folder)
    project = Project.open(folder)
    for name in project.config.studies:
        study, file = project.study(name), project.data_file(name)
        if file is None:
            yield f"Study {name}: synthetic data, generated from the formula in its file.\n"
        elif name in project.skipped_studies():
            yield f"Study {name}: {file} is not there yet. {study.data.if_missing}\n"
        else:
            yield f"Study {name}\n{check_study(study, file, folder)}\n"
        if study.own and name not in project.skipped_studies():
            summarise_data(study, file)
            yield f"These can be fitted: {listed(study.own, 20)}.\n"
        if external := study.external:
            table = as_table(folder / external.file, study.variables, external)
            tests = read_measurements(table, study, find_results(table, study))
            yield f"The external file {external.file} has {counted(len(tests.y), 'test')}.\n"
