"""The review of a study's register, and its tables."""

from pathlib import Path

import pandas as pd

from betonflow.config.study import Study
from betonflow.data.dataset import Dataset
from betonflow.data.ingest import open_study_table
from betonflow.monitoring.records import records_of
from betonflow.monitoring.review import Review, review


def review_study(file: Path, data: Dataset, model: Path, study: Study) -> Review:
    """Review the register on its latest day, with the study's saved blend."""
    table = open_study_table(study, file)
    return review(records_of(study, table, data, None), model=model)


def part(found: Review, name: str) -> pd.DataFrame:
    return getattr(found, name)


def findings(found: Review) -> pd.DataFrame:
    """Return each sentence of the review, with its table and whether it is an answer or a note."""
    lines = [
        (name, kind, sentence)
        for name, own in found.findings.items()
        for kind, sentences in (("answer", own.answer), ("note", own.notes))
        for sentence in sentences
    ]
    return pd.DataFrame(lines, columns=["about", "kind", "sentence"])
