"""Carrying out a recipe: read the arguments, call the function, store its value. Part of every job's code hash."""

import hashlib
import inspect
import json
from importlib import import_module
from pathlib import Path
from typing import Any

from eigenlaw.base.atomic import remove
from eigenlaw.base.storage import Types, read, write, write_json
from eigenlaw.base.streams import stream


def call(recipe: dict[str, Any], types: Types) -> None:
    function, arguments = _function(recipe["functions"][0]), resolve(recipe["arguments"], types)
    outputs = [Path(path) for path in recipe["outputs"]]
    parameters, scratch = inspect.signature(function).parameters, Path("results/scratch", recipe["job"])
    if "scratch" in parameters:
        arguments["scratch"] = scratch / hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:16]
    if "outputs" in parameters:
        function(outputs=outputs, **arguments)
    else:
        (write_json if outputs[0].suffix == ".json" else write)(outputs[0], function(**arguments), recipe)
    remove(scratch)


def resolve(node: Any, types: Types) -> Any:
    """A recipe's arguments as the function receives them."""
    match node:
        case {"$content": path}:
            return read(path, types)
        case {"$path": path}:
            return Path(path)
        case {"$stream": [seed, name]}:
            return stream(seed, name)
        case {"$function": address}:
            return _function(address)
        case dict():
            return {key: resolve(value, types) for key, value in node.items()}
        case list():
            return [resolve(value, types) for value in node]
    return node


def _function(address: str) -> Any:
    module, name = address.split(":")
    return getattr(import_module(module), name)
