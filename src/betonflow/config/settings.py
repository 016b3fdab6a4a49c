"""YAML files read into pydantic models, with one plain message for whatever is wrong."""

from collections.abc import Hashable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from betonflow.errors import UserError


class Settings(BaseModel):
    """A block of keys. Unknown keys are refused, and a field's docstring is its documentation."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )


K = TypeVar("K", bound=Settings)


class _Loader(yaml.SafeLoader):
    """Refuses a key that is given twice, where YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key {key.value!r} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Put a text that has { or : in quotes." * ("expected" in str(error.problem))
        raise UserError(f"{path}{line}: not valid YAML: {error.problem}.{hint}") from None
    except yaml.YAMLError:
        raise UserError(f"{path}: not readable as text; save it as UTF-8.") from None
    if not isinstance(content, dict | None):
        raise UserError(f"{path}: expected lines of the form `key: value`.")
    return content or {}


def validate(model: type[K], content: dict[str, Any], origin: object) -> K:
    """Check `content`, naming `origin` and each faulty key in the error."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        faults = error.errors()
        # A misspelt key is also a missing one, and a faulty item also makes its list too short.
        causes = [f for f in faults if f["type"] not in ("missing", "too_short")] or faults
        raise UserError(f"{origin}: {'; '.join(_explain(model, f) for f in causes)}.") from None


def blocks(annotation: Any) -> list[type[Settings]]:
    """Every block of keys within a type, outermost first."""
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        inner = [b for field in annotation.model_fields.values() for b in blocks(field.annotation)]
        return list(dict.fromkeys([annotation, *inner]))
    return [block for argument in get_args(annotation) for block in blocks(argument)]


def _explain(model: type[Settings], fault: ErrorDetails) -> str:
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
