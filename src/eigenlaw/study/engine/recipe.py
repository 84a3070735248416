"""A recipe is everything that decides a job's result, as JSON: its code, its arguments and its inputs' recipes."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from eigenlaw.base.atomic import write_text
from eigenlaw.study.engine.code_hash import code_hash
from eigenlaw.study.engine.digests import Digests
from eigenlaw.study.engine.job import Job, Output, Stream, UserFile, leaves
from eigenlaw.study.engine.user_files import archived_inputs
from eigenlaw.study.location import PACKAGE

Recipe = dict[str, Any]

_CALLER = "eigenlaw.study.engine.call:call"


def fingerprint(recipe: Recipe) -> str:
    return hashlib.sha256(json.dumps(recipe).encode()).hexdigest()


def recipe_code(functions: list[str]) -> str:
    return code_hash([_CALLER, *functions])


class Recipes:
    def __init__(self, digests: Digests, memo: Path) -> None:
        """`memo` keeps the code hashes, which take seconds, for as long as no byte of the package changes."""
        self._digests, self._memo, self.package = digests, memo, digests.of(PACKAGE)
        self._codes: dict[str, str] = {}
        with suppress(OSError, ValueError, KeyError):
            self._codes = json.loads(memo.read_text())[self.package]
        self._saved = len(self._codes)
        self._made: dict[str, tuple[Recipe, str]] = {}

    def of(self, job: Job) -> Recipe:
        return self._make(job)[0]

    def fingerprint(self, job: Job) -> str:
        return self._make(job)[1]

    def save(self) -> None:
        if len(self._codes) > self._saved and self._digests.of(PACKAGE) == self.package:
            write_text(self._memo, json.dumps({self.package: self._codes}))

    def _code(self, functions: list[str]) -> str:
        if (key := " ".join(functions)) not in self._codes:
            self._codes[key] = recipe_code(functions)
        return self._codes[key]

    def _make(self, job: Job) -> tuple[Recipe, str]:
        if job.key not in self._made:
            functions = [_address(leaf) for leaf in leaves([job.function, job.arguments]) if callable(leaf)]
            recipe = {
                "job": job.key,
                "functions": functions,
                "code": self._code(functions),
                "arguments": self._encode(job.arguments),
                "inputs": {source.key: self.fingerprint(source) for source in job.inputs},
                "outputs": list(job.outputs),
            }
            self._made[job.key] = recipe, fingerprint(recipe)
        return self._made[job.key]

    def _encode(self, node: Any) -> Any:
        match node:
            case Job():
                return {"$content": node.outputs[0]}
            case Output():
                return {"$path": node.job.outputs[node.index]}
            case UserFile():
                return {"$path": node.path, "sha256": self._digests.of(node.path) or archived_inputs().get(node.path)}
            case Stream():
                return {"$stream": [node.seed, node.name]}
            case Mapping():
                return {key: self._encode(value) for key, value in node.items()}
            case list() | tuple():
                return [self._encode(value) for value in node]
        return {"$function": _address(node)} if callable(node) else node


def _address(function: Any) -> str:
    if "<" in function.__qualname__ or "." in function.__qualname__:
        raise TypeError(f"a job can only call top-level functions, not {function.__qualname__}")
    return f"{function.__module__}:{function.__qualname__}"
