"""Writing a study as a commented YAML file, and changing one without losing the user's edits."""

import io
import textwrap
from collections.abc import Collection, Sequence
from typing import Any

import yaml
from ruamel.yaml import YAML

from betonflow.config.study import FORMAT, Study

# The keys that name a table's levels: a comment on each, and an example if it is always shown.
_LEVELS = {
    "group": ("The column that names each row's mix. Without it, equal inputs make a mix.", "Mix"),
    "join_equal": ("Equal inputs are one mix even under different names.", None),
    "source": (
        "The column that names the paper or laboratory; blanks take the row above.",
        "Reference",
    ),
    "batch": ("The column that names each row's batch.", None),
    "date": ("The column of casting dates.", None),
    "strength_class": ("The column of specified strengths or classes.", None),
    "specimen": ("The specimens are cubes or cylinders.", None),
}


def study_text(study: Study) -> str:
    keys = _keys(study)
    parts = [
        _comment("Written by `betonflow init`. After an edit, `betonflow check` shows the effect.")
        + _block(format=study.format, title=study.title),
        _comment("The file is relative to the project folder. Add `credit:` to name its authors.")
        + _block(data=keys["data"]),
        "target:\n"
        + "".join(f"  {one_line({key: value})[1:-1]}\n" for key, value in keys["target"].items()),
        _comment(
            "What the target is predicted from. `label` and `unit` are for figures. `role` says "
            "what an input is to a mix; ingredients must share one unit, and their blanks are "
            "zero. `levels` makes a category. `measured: true` marks what varies within a mix, and "
            "`tolerance` how far two rows of one mix may differ."
        )
        + _list("inputs", keys["inputs"]),
    ]
    for key, (comment, example) in _LEVELS.items():
        if key in keys:
            parts.append(_comment(comment) + _block(**{key: keys[key]}))
        elif example:
            parts.append(_comment(comment, f"{key}: {example}"))
    if study.left_out:
        reminder = _comment("For the reader only. To use one of these, add it to `inputs`.")
        parts.append(reminder + _block(left_out=study.left_out))
    parts.append(
        _comment(
            "Open questions. `betonflow check` asks them again; or delete each once it is settled."
        )
        + _list("unconfirmed", keys.get("unconfirmed", []))
    )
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


def revised_text(text: str, before: Study, after: Study) -> str:
    """Change the study file `text` only where `after` differs from `before`."""
    document, old, new = _editor().load(text), _keys(before), _keys(after)
    for key in (*_LEVELS, "unconfirmed", "target", "left_out"):
        if old.get(key) == new.get(key):
            continue
        if key in ("target", "left_out") and key in document:
            _update(document[key], old.get(key, {}), new.get(key, {}))
        elif key in new or key == "unconfirmed":
            document[key] = _node(new.get(key, []))
        else:
            del document[key]
    entries, wanted = document["inputs"], {item["column"]: item for item in new["inputs"]}
    for position in reversed(range(len(entries))):
        item = old["inputs"][position]
        if item["column"] in wanted:
            _update(entries[position], item, wanted.pop(item["column"]))
        else:
            del entries[position]
    entries.extend(map(_node, wanted.values()))
    document["format"] = FORMAT
    return _dumped(document)


def config_text(before: str, studies: Sequence[str]) -> str:
    """Return a project's configuration with this list of studies, and all else as it was."""
    line, document = f"studies: {one_line(list(studies))}", yaml.compose(before, yaml.SafeLoader)
    for key, value in document.value if document else ():
        if key.value == "studies":
            last = value if value.flow_style or not value.value else value.value[-1]
            return before[: key.start_mark.index] + line + before[last.end_mark.index :]
    return f"{before.rstrip()}\n{line}\n".lstrip()


def one_line(content: Any) -> str:
    return _dump(content, flow=True).strip()


def _keys(study: Study) -> dict[str, Any]:
    """Return the keys that differ from their defaults."""
    return study.model_dump(exclude_defaults=True)


def _update(node: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        del node[key]
    for key, value in new.items():
        if old.get(key) != value:
            node[key] = _node(value)


def _node(value: Any) -> Any:
    """Pass a value through PyYAML, which knows what needs quotes for it to read the same again."""
    return _editor().load(one_line([value]))[0]


def _editor() -> YAML:
    editor = YAML()
    editor.preserve_quotes, editor.width = True, 10**6
    editor.indent(mapping=2, sequence=4, offset=2)
    return editor


def _dumped(document: Any) -> str:
    _editor().dump(document, text := io.StringIO())
    return text.getvalue()


def _list(key: str, items: Collection[Any]) -> str:
    return (
        f"{key}:\n" + "".join(f"  - {one_line(item)}\n" for item in items)
        if items
        else f"{key}: []\n"
    )


def _block(**content: Any) -> str:
    return _dump(content, flow=False)


def _dump(content: Any, *, flow: bool) -> str:
    return yaml.safe_dump(
        content, default_flow_style=flow, allow_unicode=True, sort_keys=False, width=10**6
    )


def _comment(*paragraphs: str) -> str:
    return "".join(f"# {line}\n" for text in paragraphs for line in textwrap.wrap(text, 96))
