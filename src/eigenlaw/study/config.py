"""Checking the config before any job runs."""

import difflib
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, FormatChecker, ValidationError

from eigenlaw.base.errors import InputError
from eigenlaw.representations.activations import as_function
from eigenlaw.study.catalogue import figure_ids, figure_module

_FORMATS = FormatChecker(formats=())


@_FORMATS.checks("window", raises=InputError)
def _is_window(value: Any) -> bool:
    numbers = isinstance(value, list) and len(value) == 2 and all(isinstance(rank, int) for rank in value)
    if numbers and value[1] - value[0] < 2:
        raise InputError(f"{value} is no window: write [first, last], with at least 3 ranks")
    return True


@_FORMATS.checks("activation", raises=InputError)
def _is_activation(value: Any) -> bool:
    return as_function(value) is not None


def checked(config: Mapping[str, Any], schema_file: Path) -> dict[str, Any]:
    """The config with numbers as numbers and `figures` as a list, or an error that names each bad key."""
    schema = yaml.load(schema_file.read_text(encoding="utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    ids = figure_ids()
    schema["properties"] |= {name: figure_module(name).SCHEMA for name in ids}
    schema["properties"]["figures"]["items"] = {"enum": ids}
    result: dict[str, Any] = _typed(config, schema)
    entries = [key for key in result if key in ids]
    if result.get("figures") == "all":
        result["figures"] = entries
    errors = Draft202012Validator(schema, format_checker=_FORMATS).iter_errors(result)
    problems = [line for error in errors for line in _explain(error)]
    if not problems:
        problems = [f"figures: {name} has no entry in the config" for name in result["figures"] if name not in entries]
    if problems:
        raise InputError("the config is not valid:\n" + "\n".join(f"  {line}" for line in problems))
    result["figures"] = [name for name in entries if name in result["figures"]]  # the lecture's order
    return result


def _typed(node: Any, schema: Mapping[str, Any]) -> Any:
    """YAML reads 1e-4 as text, and so does `--config` with every nested value; the schema knows better."""
    if isinstance(node, Mapping):
        return {key: _typed(value, schema.get("properties", {}).get(key, {})) for key, value in node.items()}
    if isinstance(node, list):
        return [_typed(value, schema.get("items", {})) for value in node]
    kind = schema.get("type")
    if kind in ("integer", "number") and isinstance(node, str) and re.fullmatch(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?", node):
        node = int(node) if node.isdigit() else float(node)
    if isinstance(node, float) and not math.isfinite(node):
        return str(node)  # so that the schema refuses it
    if kind == "integer" and isinstance(node, float) and node.is_integer():
        return int(node)
    return float(node) if kind == "number" and type(node) is int else node


def _explain(error: ValidationError) -> Iterator[str]:
    path = [str(part) for part in error.absolute_path]
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        instance: Any = error.instance
        for key in instance:
            if key not in schema["properties"]:
                yield f"{'.'.join([*path, str(key)])}: unknown key{_hint(key, list(schema['properties']))}"
    elif error.validator == "enum":
        yield f"{'.'.join(path)}: {error.instance!r} is not allowed{_hint(error.instance, schema['enum'])}"
    else:
        yield f"{'.'.join(path) or 'config'}: {error.cause or error.message}"


def _hint(word: Any, known: list[Any]) -> str:
    close = difflib.get_close_matches(str(word), list(map(str, known)), n=1)
    return f"; did you mean {close[0]}?" if close else f"; choose from {', '.join(map(str, known))}"
