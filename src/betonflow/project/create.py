"""Make a project folder from a spreadsheet, or add studies to one."""

import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from betonflow.config.presets import NAME
from betonflow.config.study import FORMAT, Data, Layout, Study, Variable
from betonflow.data.ingest import clean_table
from betonflow.drafting.check import account_for
from betonflow.drafting.draft import Draft, draft_study
from betonflow.drafting.options import Wishes
from betonflow.drafting.study_file import config_text, study_text
from betonflow.drafting.vocabulary import Vocabulary
from betonflow.errors import CellError, UserError
from betonflow.files import atomic_write, sha256_of
from betonflow.project.folder import CONFIG, Project
from betonflow.project.originals import record_with_copy, sync_originals
from betonflow.reading.table import Table, open_table
from betonflow.reading.text import counted, listed, quoted, text_of
from betonflow.reading.units import split_header

# Three non-ASCII characters in a row suggest that text was decoded as Windows-1252 by mistake:
# Western languages do not put three accented letters together.
_GARBLED = re.compile(r"[^\x00-\x7f]{3}")
# Snakemake names a file after the base64 of each output's path, and Windows allows 260 characters
# in a path. A study name of this length leaves about 90 of them for the project's folder.
LONGEST_NAME = 30


def init_project(
    folder: Path,
    data: Path,
    target: str | Sequence[str],
    *,
    name: str | None = None,
    layout: Layout = Layout(),  # noqa: B008 (it is frozen)
    progress: Callable[[str], None] = lambda step: None,
    **options: Any,
) -> str:
    """Write a study for each target, and return a report of what was decided.

    Either every file is written or none is. `options` are the options of `init` that concern
    columns; drafting/options.py defines them.
    """
    targets = [target] if isinstance(target, str) else list(dict.fromkeys(target))
    if not all(map(str.strip, targets)):
        raise UserError("--target needs the header of the column to predict.")
    if name is not None and not re.fullmatch(NAME, name):
        raise UserError(
            f"--name {quoted(name)}: use letters, digits, _ and -, starting with a letter or digit."
        )
    if options.get("unit") and len(targets) > 1:
        raise UserError("--unit is for one target. Add the others with a further `init` each.")
    vocabulary = Vocabulary(folder)
    progress(f"Reading {text_of(data.name)}")
    table = open_table(data, layout, [Variable(column=each) for each in targets], name=str(data))
    _refuse_garbled(table)
    project = Project.open(folder) if (folder / CONFIG).exists() else None
    accounts = list(sync_originals(folder))
    copy = _copy_of(data, folder)
    source = Data(**layout.model_dump() | {"sheet": table.sheet}, file=f"data/{copy.name}")
    listed_names = list(project.config.studies) if project else []
    studies = {each: project.study(each) for each in listed_names} if project else {}
    # Existing studies of the same table. Their targets must not become inputs of the new study.
    siblings = {
        each: study
        for each, study in studies.items()
        if (study.data.file, study.data.sheet) == (source.file, source.sheet)
    }
    existing_targets = [study.target.column for study in siblings.values()]
    contents: dict[Path, str | Path] = {} if copy.exists() else {copy: data}
    taken = {*listed_names, *(path.stem for path in folder.glob("config/studies/*.yaml"))}
    for each in targets:
        progress(f"Judging {counted(len(table.headers), 'column')} for {quoted(each)}")
        others = [other for other in (*targets, *existing_targets) if other != each]
        draft = draft_study(table, Wishes(each, others=others, **options), vocabulary)
        if draft.target.column in existing_targets and name is None:
            raise UserError(
                f"{folder} already has a study of {quoted(each)}, and `init` never overwrites. "
                "To add a second one, give it a --name."
            )
        study = _study(draft, source, data, named_group=bool(options.get("group")))
        progress(f"Checking {counted(len(table.rows), 'row')}")
        account = _account(study, draft, siblings)
        name_needs_target = len(targets) > 1 or (existing_targets and not name)
        study_name = _study_name(name, data, each if name_needs_target else "", taken)
        taken.add(study_name)
        listed_names.append(study_name)
        path = folder / f"config/studies/{study_name}.yaml"
        contents[path] = study_text(study, draft.doubts)
        accounts.append(f"{account}\n\nThese decisions are in {path}, which you can edit.")
    if not copy.exists():
        contents |= record_with_copy(folder, copy, data)
    before = (folder / CONFIG).read_text("utf-8-sig") if project else ""
    _write(contents | {folder / CONFIG: config_text(before, listed_names)})
    return "\n\n".join(accounts)


def _study(draft: Draft, source: Data, data: Path, *, named_group: bool) -> Study:
    return Study(
        format=FORMAT,
        title=f"{draft.target.name} from {text_of(data.stem)}",
        data=source,
        target=draft.target,
        inputs=draft.inputs,
        group=draft.group,
        join_equal=bool(draft.group and not named_group),
        source=draft.source,
        left_out=draft.left_out,
    )


def _account(study: Study, draft: Draft, siblings: Mapping[str, Study]) -> str:
    """Clean the table as a run would, and return the report on how the study reads it."""
    try:
        dataset, notes = clean_table(study, draft.table)
    except CellError as error:
        # There is no study to edit yet, so the message names the options.
        message = str(error)
        verdict = list(draft.verdicts.values())[error.column]
        if verdict.use == "input" and not verdict.role:
            message += " To leave the column out, use --ignore."
            if "`signed: true`" in str(error):
                message += " To allow negative values, use --keep."
        raise UserError(message) from None
    uses = [
        f"{quoted(study.target.column)} is an input of the study {name}. Unless that is meant, "
        "remove it from that study's `inputs`."
        for name, other in siblings.items()
        if study.target.column in (item.column for item in other.inputs)
    ]
    return account_for(study, draft.table, dataset, notes, draft.verdicts, [*draft.doubts, *uses])


def _refuse_garbled(table: Table) -> None:
    """Raise `UserError` if the encoding was guessed and the headers look wrongly decoded."""
    if table.encoding_guessed and any(map(_GARBLED.search, table.headers)):
        raise UserError(
            f"{table.origin} does not say which letters it uses, and its headers read as "
            f"{listed([quoted(header) for header in table.headers], 12)}. Name its encoding with "
            "--encoding, such as cp1251 for Cyrillic or gb18030 for Chinese, or save it as UTF-8."
        )


def _copy_of(data: Path, folder: Path) -> Path:
    """Return the path of the project's copy of `data`: an identical file, or else a free name."""
    # Snakemake would read braces in a file's name as a wildcard.
    first = folder / "data" / re.sub(r"[{}\\]", "_", text_of(data.name))
    names = (first.with_stem(f"{first.stem}_{n}") if n > 1 else first for n in count(1))
    return next(
        path
        for path in names
        if not os.path.lexists(path) or (path.is_file() and sha256_of(path) == sha256_of(data))
    )


def _study_name(name: str | None, data: Path, target: str, taken: Collection[str]) -> str:
    """Choose an unused name for a study, from `name` or the file's name, and from `target`."""

    def plain(text: str) -> str:
        letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        return "_".join(re.findall("[a-z0-9]+", letters.lower()))

    folded = {each.casefold() for each in taken}
    if name and name.casefold() not in folded and not target:
        return name
    if name and not target:
        raise UserError(f"There is already a study {quoted(name)}, and `init` never overwrites.")
    ending = plain(split_header(target)[0])[: LONGEST_NAME * 2 // 3].rstrip("_")
    start = name or plain(data.stem)[: LONGEST_NAME - len(ending) - bool(ending)].rstrip("_")
    stem = "_".join(filter(None, [start, ending]))
    stem = stem or "study"
    names = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
    return next(each for each in names if each.casefold() not in folded)


def _write(contents: dict[Path, str | Path]) -> None:
    """Write each file from a text or by copying another. If one fails, undo them all."""
    with ExitStack() as undo:
        for path, content in contents.items():
            for parent in reversed([p for p in path.parents if not p.exists()]):
                parent.mkdir(exist_ok=True)
                undo.callback(parent.rmdir)
            before = path.read_bytes() if path.exists() else None
            with atomic_write(path) as scratch:
                if isinstance(content, Path):
                    shutil.copyfile(content, scratch)
                else:
                    scratch.write_text(content, encoding="utf-8")
            undo.callback(path.unlink if before is None else partial(path.write_bytes, before))
        undo.pop_all()
