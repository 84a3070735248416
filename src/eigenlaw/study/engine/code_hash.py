"""A hash of the code that a function can reach inside this package.

It follows names through imports, one top-level definition at a time, and hashes their syntax trees. Comments,
docstrings, layout, and definitions that the function never names do not enter. It errs towards more: a class counts
whole, as does a module that is imported whole, and so do a module's statements that define nothing.
"""

import ast
import hashlib
import symtable
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from eigenlaw.study.location import PACKAGE

_EVERYTHING, _ALWAYS = "*", ""

Name = tuple[str, str]  # a module, and a name in it


def code_hash(entries: Iterable[str], package: Path = PACKAGE) -> str:
    """`entries` are written "module:name"."""
    pending = [(module, name) for module, name in (entry.split(":") for entry in entries)]
    sources: dict[Name, str] = {}
    while pending:
        module, name = pending.pop()
        if (module, name) not in sources and _file(package, module):
            sources[module, name], reached = _definition(package, module, name)
            pending += reached
    return hashlib.sha256(repr(sorted(item for item in sources.items() if item[1])).encode()).hexdigest()


@cache
def _file(package: Path, module: str) -> Path | None:
    top, *parts = module.split(".")
    base = package.joinpath(*parts)
    candidates = [base / "__init__.py", base.with_suffix(".py")] if top == package.name else []
    return next((file for file in candidates if file.is_file()), None)


@cache
def _definition(package: Path, module: str, name: str) -> tuple[str, list[Name]]:
    """The source that binds `name` in `module`, and the names that it uses."""
    bindings, imports = _index(package, module)
    if "__getattr__" in bindings and name and not (name in bindings or _file(package, f"{module}.{name}")):
        # A lazy facade hides where a name comes from, so all of the package counts.
        files = [file.relative_to(package.parent).with_suffix("") for file in sorted(package.rglob("*.py"))]
        return "", [(".".join(file.parts), _EVERYTHING) for file in files if file.name != "__init__"]
    if name == _EVERYTHING:
        return "", [(module, each) for each in [*bindings, *imports]]
    reached = [(module, _ALWAYS), *imports.get(name, [])]
    if name and name not in bindings and name not in imports:
        reached.append((f"{module}.{name}", _EVERYTHING))  # `from package import module`
    for statement in bindings.get(name, []):
        used = _global_names(symtable.symtable(ast.unparse(statement), module, "exec"))
        reached += [(module, each) for each in used if each in bindings or each in imports]
        for node in ast.walk(statement):
            if isinstance(node, ast.Import | ast.ImportFrom):
                reached += [target for _, target in _imported(package, module, node)]
            elif isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node) is not None:
                node.body = node.body[1:] or [ast.Pass()]
    source = [_canonical(statement) for statement in bindings.get(name, [])]
    return "\n".join(source + [":".join(target) for target in imports.get(name, [])]), reached


@cache
def _index(package: Path, module: str) -> tuple[dict[str, list[ast.stmt]], dict[str, list[Name]]]:
    """The statements that bind each top-level name, and where each imported name comes from."""
    bindings: dict[str, list[ast.stmt]] = defaultdict(list)
    imports: dict[str, list[Name]] = defaultdict(list)
    file = _file(package, module)
    assert file is not None
    for statement in ast.parse(file.read_text(encoding="utf-8")).body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias, target in _imported(package, module, statement):
                imports[alias].append(target)
        elif not _is_inert(statement):
            for name in _bound_names(statement):
                bindings[name].append(statement)
    return dict(bindings), dict(imports)


def _canonical(node: object) -> str:
    """Unlike `ast.dump` and `ast.unparse`, the same in every version of Python, so that an archive stays fresh."""
    if isinstance(node, list):
        return f"[{','.join(map(_canonical, node))}]"
    if isinstance(node, ast.Constant) or not isinstance(node, ast.AST):
        return ascii(getattr(node, "value", node))
    fields = (f"{key}={_canonical(value)}" for key, value in ast.iter_fields(node) if value not in (None, []))
    return f"{type(node).__name__}({','.join(fields)})"


def _global_names(scope: symtable.SymbolTable) -> set[str]:
    """Local variables that only share a top-level name are not among them."""
    names = {
        symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global() or scope.get_type() != "function"
    }
    return names.union(*map(_global_names, scope.get_children()))


def _is_inert(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return ast.unparse(statement.test) in ("TYPE_CHECKING", "__name__ == '__main__'") and not statement.orelse
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        plain = ("dataclass", "cache", "lru_cache", "contextmanager", "torch.no_grad")
        # Any other decorator may register the function somewhere, to be called without its name.
        registers = any(ast.unparse(decorator).split("(")[0] not in plain for decorator in statement.decorator_list)
        return [statement.name, _ALWAYS] if registers else [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        nodes = [node for target in targets for node in ast.walk(target)]
        if not any(isinstance(node, ast.Attribute | ast.Subscript) for node in nodes):
            return [node.id for node in nodes if isinstance(node, ast.Name)]
    return [_ALWAYS]


def _imported(package: Path, module: str, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Name]]:
    for alias in node.names:
        if isinstance(node, ast.Import):
            yield alias.asname or alias.name.split(".")[0], (alias.name, _EVERYTHING)
        else:
            is_package = str(_file(package, module)).endswith("__init__.py")
            source = resolve_name(
                "." * node.level + (node.module or ""), module if is_package else module.rpartition(".")[0]
            )
            yield _ALWAYS if alias.name == _EVERYTHING else alias.asname or alias.name, (source, alias.name)
