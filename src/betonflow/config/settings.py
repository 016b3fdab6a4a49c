"""Reading YAML files into pydantic classes, with a plain message for each error."""

from collections.abc import Hashable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from betonflow.errors import UserError


class Settings(BaseModel):
    """The base class for a block of keys. Unknown keys are refused.

    Each field's docstring is its entry in config/README.md.
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )


SettingsType = TypeVar("SettingsType", bound=Settings)


class _Loader(yaml.SafeLoader):
    """A YAML loader that refuses duplicate keys, where PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key {key.value!r} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a YAML file of `key: value` pairs. Raise `UserError` if that fails."""
    try:
        content = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Put a text that has { or : in quotes." if "expected" in str(error.problem) else ""
        raise UserError(f"{path}{line}: not valid YAML: {error.problem}.{hint}") from None
    except yaml.YAMLError:
        raise UserError(f"{path}: not readable as text; save it as UTF-8.") from None
    if not isinstance(content, dict | None):
        raise UserError(f"{path}: expected lines of the form `key: value`.")
    return content or {}


def validate(model: type[SettingsType], content: dict[str, Any], origin: object) -> SettingsType:
    """Build `model` from `content`, or raise a `UserError` that names `origin` and each bad key."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        faults = error.errors()
        # Leave out errors that only follow from others: a misspelt key is also reported as
        # missing, and an invalid item also makes its list too short.
        causes = [f for f in faults if f["type"] not in ("missing", "too_short")] or faults
        raise UserError(f"{origin}: {'; '.join(_explain(model, f) for f in causes)}.") from None


def blocks(annotation: Any) -> list[type[Settings]]:
    """Return every `Settings` class nested within a type annotation, outermost first."""
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        inner = [b for field in annotation.model_fields.values() for b in blocks(field.annotation)]
        return list(dict.fromkeys([annotation, *inner]))
    return [block for argument in get_args(annotation) for block in blocks(argument)]


def _explain(model: type[Settings], fault: ErrorDetails) -> str:
    """Turn one pydantic error into a phrase for the user."""
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        name = str(fault["loc"][-1])
        known = {field for block in blocks(model) for field in block.model_fields} - {name}
        close = get_close_matches(name, sorted(known), n=1)
        return f"unknown key `{key}`" + (f" (did you mean `{close[0]}`?)" if close else "")
    if fault["type"] == "missing":
        return f"the key `{key}` is missing"
    if fault["type"] == "value_error":
        return (f"key `{key}`: " if key else "") + str(fault["ctx"]["error"])
    return f"key `{key}`: {fault['msg'][0].lower()}{fault['msg'][1:]}, not {fault['input']!r}"
