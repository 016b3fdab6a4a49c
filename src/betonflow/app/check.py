"""`betonflow check`: read and describe the data of a project's studies, and ask what is open."""

from collections.abc import Iterator
from pathlib import Path

from betonflow.drafting.questions import Ask
from betonflow.drafting.review import Review
from betonflow.drafting.study_file import revised_text
from betonflow.files import write_text
from betonflow.project.data_summary import summarise_data
from betonflow.project.folder import Project, require_project
from betonflow.project.originals import sync_originals
from betonflow.reading.new_tests import read_new_tests
from betonflow.reading.text import counted, listed


def check_project(folder: Path, ask: Ask | None = None) -> Iterator[str]:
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
            review = Review(study, file, folder)
            path = project.study_file(name)
            if ask:
                text = path.read_text("utf-8-sig")
                for _ in review.ask_again(ask):
                    write_text(revised_text(text, study, review.study), path)
            yield f"Study {name}\n{review.describe()}\n"
            if review.study != study:
                yield f"Your answers are in {path}.\n"
            study = review.study
        if study.own and name not in project.skipped_studies():
            summarise_data(study, file)
            yield f"These can be fitted: {listed(study.own, 20)}.\n"
        if external := study.external:
            found = read_new_tests(folder / external.file, study, external)
            count = counted(len(found.measurements.y), "test")
            yield (
                " ".join(
                    [f"The external file {external.file} has {count}.", *found.finder.remarks()]
                )
                + "\n"
            )
