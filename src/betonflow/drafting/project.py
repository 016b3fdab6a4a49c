"""Make a project folder from a spreadsheet."""

import re
import shutil
import unicodedata
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from betonflow.config.presets import NAME
from betonflow.config.study import FORMAT, Data, Layout, Study, Variable
from betonflow.drafting.check import account_for
from betonflow.drafting.draft import Wishes, add_age, draft_study
from betonflow.drafting.study_file import one_line, study_text
from betonflow.errors import UserError
from betonflow.reading.table import open_table
from betonflow.reading.text import quoted, text_of


def init_project(
    folder: Path,
    data: Path,
    target: str,
    *,
    name: str | None = None,
    layout: Layout = Layout(),  # noqa: B008 (it is frozen)
    unit: str | None = None,
    age: str | None = None,
    group: str | None = None,
    source: str | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> str:
    """Write the project and return an account of it. Nothing is written unless it can be read."""
    name = _study_name(name, data)
    if not target.strip():
        raise UserError("--target needs the header of the column to predict.")
    config, study_path = folder / "config/config.yaml", folder / f"config/studies/{name}.yaml"
    # Snakemake would read braces in a file's name as a wildcard.
    copy = folder / "data" / re.sub(r"[{}\\]", "_", text_of(data.name))
    in_place = copy.exists() and data.exists() and copy.samefile(data)
    for path in (config, study_path) if in_place else (config, study_path, copy):
        if path.exists() or path.is_symlink():
            raise UserError(f"{path} exists, and `init` never overwrites. Choose another folder.")

    table = open_table(data, layout, [Variable(column=target)], name=str(data))
    wishes = Wishes(target, unit, age, group, source, ignore, keep)
    table = add_age(table, wishes)
    draft = draft_study(table, wishes)
    study = Study(
        format=FORMAT,
        title=f"{draft.target.name} from {text_of(data.stem)}",
        data=Data(**layout.model_dump() | {"sheet": table.sheet}, file=f"data/{copy.name}"),
        target=draft.target,
        inputs=draft.inputs,
        group=draft.group,
        join_equal=bool(draft.group and not group),
        source=draft.source,
        left_out=draft.left_out,
    )
    account = account_for(study, table, draft.remarks)
    contents: dict[Path, str | Path] = {} if in_place else {copy: data}
    contents[study_path] = study_text(study, draft.remarks)
    contents[config] = f"studies: {one_line([name])}\n"
    _create(contents)
    return f"{account}\n\nThese decisions are in {study_path}, which you can edit."


def _study_name(name: str | None, data: Path) -> str:
    if name is None:
        plain = unicodedata.normalize("NFKD", data.stem).encode("ascii", "ignore").decode()
        return "_".join(re.findall("[a-z0-9]+", plain.lower()))[:40].rstrip("_") or "study"
    if not re.fullmatch(NAME, name):
        raise UserError(
            f"--name {quoted(name)}: use letters, digits, _ and -, starting with a letter or digit."
        )
    return name


def _create(contents: dict[Path, str | Path]) -> None:
    """Create every file, from a text or another file, or else leave all as it was."""
    try:
        with ExitStack() as undo:
            for path, content in contents.items():
                for parent in reversed([p for p in path.parents if not p.exists()]):
                    if not parent.exists():
                        parent.mkdir()
                        undo.callback(parent.rmdir)
                path.touch(exist_ok=False)
                undo.callback(path.unlink)
                if isinstance(content, Path):
                    shutil.copyfile(content, path)
                else:
                    path.write_text(content, encoding="utf-8")
            undo.pop_all()
    except OSError as error:
        raise UserError(f"{error.filename or path}: {error.strerror}.") from None
