"""Carrying out a recipe: read the arguments, call the function, store its value. Part of every job's code hash."""

import hashlib
import json
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from eigenlaw.base.atomic import remove
from eigenlaw.base.storage import read, write, write_json
from eigenlaw.base.streams import stream


def call(recipe: dict[str, Any]) -> None:
    outputs, scratch = [Path(path) for path in recipe["outputs"]], Path("results/scratch", recipe["job"])
    own = {"outputs": outputs, "scratch": scratch / hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:16]}
    value = resolve_name(recipe["functions"][0])(**resolve(recipe["arguments"], own))
    if {"$own": "outputs"} not in recipe["arguments"].values():
        (write_json if outputs[0].suffix == ".json" else write)(outputs[0], value, recipe)
    remove(scratch)


def resolve(node: Any, own: dict[str, Any]) -> Any:
    """A recipe's arguments as the function receives them."""
    match node:
        case {"$content": path}:
            return read(path)
        case {"$path": path}:
            return Path(path)
        case {"$stream": name, "seed": seed}:
            return stream(seed, name)
        case {"$function": address}:
            return resolve_name(address)
        case {"$own": what}:
            return own[what]
        case dict():
            return {key: resolve(value, own) for key, value in node.items()}
        case list():
            return [resolve(value, own) for value in node]
    return node
