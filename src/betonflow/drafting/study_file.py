"""A study as a commented YAML file that its user can edit."""

import textwrap
from collections.abc import Sequence
from typing import Any

import yaml

from betonflow.config.study import Study


def study_text(study: Study, remarks: Sequence[str]) -> str:
    keys = study.model_dump(exclude_defaults=True)
    if study.target.possible:
        keys["target"]["possible"] = list(study.target.possible)
    inputs = "".join(f"  - {one_line(item)}\n" for item in keys["inputs"])
    parts = [
        _comment("Written by `betonflow init`. After an edit, `betonflow check` shows the effect.")
        + _block(format=study.format, title=study.title),
        _comment("The file is relative to the project folder. Add `credit:` to name its authors.")
        + _block(data=keys["data"]),
        f"target: {one_line(keys['target'])}\n",
        _comment(
            "What the target is predicted from. `label` and `unit` are for figures. `role` says "
            "what an input is to a mix; ingredients must share one unit, and their blanks are "
            "zero. `levels` makes a category. `measured: true` marks what varies within a mix, and "
            "`tolerance` how far two rows of one mix may differ.",
            *remarks,
        )
        + f"inputs:\n{inputs}",
        _comment("The column that names each row's mix. Without it, equal inputs make a mix.")
        + (_block(group=study.group) if study.group else "# group: Mix\n"),
        *[
            _comment("Equal inputs are one mix even under different names: the cautious reading.")
            + _block(join_equal=True)
        ]
        * study.join_equal,
        _comment("The column that names the paper or laboratory; blanks take the row above.")
        + (_block(source=study.source) if study.source else "# source: Reference\n"),
    ]
    if study.left_out:
        reminder = _comment("For the reader only. To use one of these, add it to `inputs`.")
        parts.append(reminder + _block(left_out=study.left_out))
    defaults = {
        "analyses": list(study.analyses),
        "save": list(study.save),
        "interval": study.interval,
    }
    parts.append(
        _comment("Defaults: what is built, the predictors that are saved, and their intervals.")
        + "".join(f"# {one_line({key: value})[1:-1]}\n" for key, value in defaults.items())
    )
    return "\n".join(parts)


def one_line(content: Any) -> str:
    return _dump(content, flow=True).strip()


def _block(**content: Any) -> str:
    return _dump(content, flow=False)


def _dump(content: Any, *, flow: bool) -> str:
    return yaml.safe_dump(
        content, default_flow_style=flow, allow_unicode=True, sort_keys=False, width=10**6
    )


def _comment(*paragraphs: str) -> str:
    return "".join(f"# {line}\n" for text in paragraphs for line in textwrap.wrap(text, 96))


def config_text(before: str, studies: Sequence[str]) -> str:
    """A project's configuration with this list of studies, and all else as its user wrote it."""
    line, document = f"studies: {one_line(list(studies))}", yaml.compose(before, yaml.SafeLoader)
    for key, value in document.value if document else ():
        if key.value == "studies":
            last = value if value.flow_style or not value.value else value.value[-1]
            return before[: key.start_mark.index] + line + before[last.end_mark.index :]
    return f"{before.rstrip()}\n{line}\n".lstrip()
