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
from betonflow.config.study import Data, Layout, Study
from betonflow.drafting.account import describe_study
from betonflow.drafting.draft import Drafter
from betonflow.drafting.opening import open_for_drafting
from betonflow.drafting.options import Answer, InitOptions
from betonflow.drafting.questions import Ask
from betonflow.drafting.readings import Use
from betonflow.drafting.study_file import config_text, study_text
from betonflow.errors import UserError
from betonflow.files import atomic_write, sha256_of
from betonflow.project.folder import CONFIG, Project
from betonflow.project.originals import record_with_copies, sync_originals
from betonflow.reading.text import counted, quoted, text_of
from betonflow.reading.units import split_header
from betonflow.reading.vocabulary import Vocabulary

# Snakemake names a file after the base64 of each output's path, and Windows allows 260 characters
# in a path. A study name of this length leaves about 90 of them for the project's folder.
LONGEST_NAME = 30


def init_project(
    folder: Path,
    data: Path,
    target: str | Sequence[str],
    *,
    name: str | None = None,
    layout: Layout | None = None,
    recipes: Path | None = None,
    ask: Ask | None = None,
    progress: Callable[[str], None] = lambda step: None,
    **options: Any,
) -> str:
    """Write a study for each target, and return an account of them. Write all, or else nothing.

    `options` are the fields of `InitOptions`. `ask` puts the questions to the user; without it
    they are written to the study.
    """
    targets = [target] if isinstance(target, str) else list(dict.fromkeys(target))
    _check_arguments(targets, name, options.get("unit"))
    layout, vocabulary = layout or Layout(), Vocabulary(folder)
    progress(f"Reading {text_of(data.name)}")
    opened = open_for_drafting(
        data, targets, layout, vocabulary, recipes=recipes, group=options.get("group")
    )
    table = opened.table
    if opened.codes:
        options["answers"] = {} if options.get("group") else {opened.codes: Answer(Use.MIX)}

    project = Project.open(folder) if (folder / CONFIG).exists() else None
    accounts = list(sync_originals(folder))
    copies: dict[Path, Path] = {}
    for file in filter(None, [data, recipes]):
        copies[file] = copies.get(file) or _copy_of(file, folder, taken=list(copies.values()))
    source = Data(**layout.model_dump() | {"sheet": table.sheet}, file=f"data/{copies[data].name}")
    if opened.recipes:
        own = opened.recipes.model_copy(update={"file": copies[recipes].name if recipes else None})
        source = source.model_copy(update={"recipes": own})
    names = list(project.config.studies) if project else []
    siblings = {
        each: study
        for each in names
        if project and (study := project.study(each)).data.file == source.file
        if study.data.sheet == source.sheet
    }
    earlier = [study.target.column for study in siblings.values()]
    taken = {*names, *(path.stem for path in folder.glob("config/studies/*.yaml"))}

    progress(f"Judging {counted(len(table.headers), 'column')}")
    drafter, contents = Drafter(table, source, text_of(data.stem), vocabulary), {}
    for each in targets:
        others = [other for other in (*targets, *earlier) if other != each]
        draft = drafter.draft_with_answers(InitOptions(each, other_targets=others, **options), ask)
        if draft.study.target.column in earlier and name is None:
            raise UserError(
                f"{folder} already has a study of {quoted(each)}, and `init` never overwrites. "
                "To add a second one, give it a --name."
            )
        progress(f"Checking {counted(len(table.rows), 'row')}")
        account = describe_study(
            draft.study,
            draft.table,
            draft.clean(),
            draft.readings,
            [*draft.remarks, *_used_by(draft.study, siblings)],
        )
        needs_target = len(targets) > 1 or (earlier and not name)
        names.append(_study_name(name, data, each if needs_target else "", taken))
        taken.add(names[-1])
        contents[path := folder / f"config/studies/{names[-1]}.yaml"] = study_text(draft.study)
        accounts.append(f"{account}\n\nThese decisions are in {path}, which you can edit.")

    new = {copy: original for original, copy in copies.items() if not copy.exists()}
    before = (folder / CONFIG).read_text("utf-8-sig") if project else ""
    record = record_with_copies(folder, new) if new else {}
    _write({**new, **contents, **record, folder / CONFIG: config_text(before, names)})
    return "\n\n".join(accounts)


def _check_arguments(targets: Sequence[str], name: str | None, unit: str | None) -> None:
    if not all(map(str.strip, targets)):
        raise UserError("--target needs the header of the column to predict.")
    if name is not None and not re.fullmatch(NAME, name):
        raise UserError(
            f"--name {quoted(name)}: use letters, digits, _ and -, starting with a letter or digit."
        )
    if unit and len(targets) > 1:
        raise UserError("--unit is for one target. Add the others with a further `init` each.")


def _used_by(study: Study, siblings: Mapping[str, Study]) -> list[str]:
    """Warn if the new target is an input of an earlier study of the same table."""
    return [
        f"{quoted(study.target.column)} is an input of the study {name}. Unless that is meant, "
        "remove it from that study's `inputs`."
        for name, other in siblings.items()
        if study.target.column in (item.column for item in other.inputs)
    ]


def _copy_of(data: Path, folder: Path, taken: Collection[Path]) -> Path:
    """Return the path of the project's copy of `data`: an identical file, or else a free name."""
    # Snakemake would read braces in a file's name as a wildcard.
    first = folder / "data" / re.sub(r"[{}\\]", "_", text_of(data.name))
    names = (first.with_stem(f"{first.stem}_{n}") if n > 1 else first for n in count(1))
    return next(
        path
        for path in names
        if path not in taken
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
