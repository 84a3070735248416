"""A recipe is what a rule hands to its job: a function, its arguments, and the files to write.

The rule's shell command sends one line for each of its inputs and params, with the value as a Python literal:

    function = 'eigenlaw.study.jobs.mlps:layer_spectra'
    output = ['results/representations/mlp_gaussian.npz']
    input.source = 'results/data/gaussian_v512.npz'
    params.width = {'width': 512}
    params.depth = 3

A value that the study planned comes wrapped in a dict under its own name. Snakemake compares a job's params as a set of
values, so it would miss two bare values that swap. A bare value is one that a user put into the rule.
"""

import ast
import hashlib
import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypedDict

from eigenlaw.base.errors import InputError
from eigenlaw.study.engine.arguments import is_file, path_in, with_files

# Parameters with these names get the paths to write, and a folder that outlasts an interruption.
OWN_PARAMETERS = ("outputs", "scratch")


class Context(TypedDict):
    """What a job needs to know beside its recipe. None of it enters a result."""

    job: str
    rule: str
    run: str
    results: str  # the folder
    device: str
    module_folders: list[str]
    own_functions: list[str]
    replaced_inputs: list[str]
    undeclared_inputs: dict[str, str | list[str]]  # the paths of inputs that the rule could not declare in full


@dataclass(frozen=True)
class Recipe:
    """The address of a job's function, its plain arguments, and the paths to write.

    `replaced` names the arguments that a user's rule sets in place of the study's plan.
    """

    function: str
    arguments: dict[str, Any]
    outputs: list[str]
    replaced: list[str]


def read_lines(text: str) -> dict[str, Any]:
    """The value of each line "NAME = LITERAL" that a rule has sent, by its name."""
    values = {}
    for line in text.split("\n"):
        name, _, value = line.partition(" = ")
        try:
            values[name] = ast.literal_eval(value) if name else None
        except (SyntaxError, ValueError) as error:
            raise InputError(f"the rule's {name} is {value}; give numbers, text, lists or dicts of these") from error
    return values


def function_in(lines: dict[str, Any]) -> str:
    """The address of the function that a rule's lines name."""
    return str(_unwrapped("function", lines["function"]))


def recipe_of(lines: dict[str, Any]) -> Recipe:
    """The recipe that a rule's lines describe. The files among its arguments have no checksums yet."""
    inputs, params = _section(lines, "input.") | lines["context"]["undeclared_inputs"], _section(lines, "params.")
    parameters = inspect.signature(resolve_name(function_in(lines))).parameters
    replaced = {name for name, value in params.items() if _unwrapped(name, value) is value}
    replaced |= set(lines["context"]["replaced_inputs"])
    arguments = {name: _unwrapped(name, value) for name, value in params.items()}
    for name, paths in inputs.items():
        if name in arguments and (is_file(arguments[name]) or not isinstance(paths, str)):
            arguments[name] = with_files(arguments[name], _position_in(name, paths))
        else:
            arguments[name] = _as_argument(paths, parameters[name].annotation)
    if "arguments" in arguments:  # a general rule has all of them under that one name
        arguments = arguments["arguments"]
        replaced = set(arguments) if replaced else set()
    else:
        arguments |= {name: {"$own": name} for name in OWN_PARAMETERS if name in parameters}
    return Recipe(function_in(lines), arguments, lines["output"], sorted(replaced))


def stored_recipe(
    job: str, function: str, code: dict[str, str], arguments: dict[str, Any], outputs: list[str]
) -> dict[str, Any]:
    """The recipe as a result and its receipt store it. `code` has the hash of each definition that is reached."""
    return {"job": job, "function": function, "code": fingerprint(code), "arguments": arguments, "outputs": outputs}


def fingerprint(value: Any) -> str:
    """A short hash of any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _section(lines: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {name.removeprefix(prefix): value for name, value in lines.items() if name.startswith(prefix)}


def _unwrapped(name: str, value: Any) -> Any:
    return value[name] if isinstance(value, dict) and list(value) == [name] else value


def _position_in(name: str, paths: str | list[str]) -> Callable[[dict[str, Any]], dict[str, Any]]:
    """A function that replaces a file's position in the input `name` by the path at that position."""
    listed = [paths] if isinstance(paths, str) else paths

    def with_path(file: dict[str, Any]) -> dict[str, Any]:
        if path_in(file) >= len(listed):
            raise InputError(f"the rule's input {name} has {len(listed)} files, and its params.{name} needs more")
        return {kind: listed[position] for kind, position in file.items()}

    return with_path


def _as_argument(paths: str | list[str], annotation: Any) -> Any:
    """The plain argument for a rule's input files, or None if there are no files.

    The function will get a file's content, unless the file is a folder or the `annotation` asks for paths.
    """
    if isinstance(paths, list):
        return [_as_argument(path, annotation) for path in paths] or None
    wants_path = annotation in (Path, Path | None, list[Path]) or Path(paths).is_dir()
    return {"$path" if wants_path else "$content": paths}
