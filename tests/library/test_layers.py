"""A folder of the package imports only from itself and from folders before it."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "src/eigenlaw"
LAYERS = ["base", "readers", "data", "spectra", "representations", "theory", "fits", "plots", "study", "cli"]


def imported(file):
    """Every dotted name that the file imports, inside functions too."""
    package = ".".join(file.parent.relative_to(PACKAGE.parent).parts)
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_every_folder_has_its_place():
    assert {file.relative_to(PACKAGE).parts[0] for file in PACKAGE.glob("*/**/*.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_go_one_way(layer):
    """The public names count as later than every folder, since they lead to most of them."""
    allowed = [["eigenlaw", name] for name in ["__version__", *LAYERS[: LAYERS.index(layer) + 1]]]
    wrong = [
        f"{file.relative_to(PACKAGE)} imports {name}"
        for file in (PACKAGE / layer).rglob("*.py")
        for name in imported(file)
        if name.split(".")[0] == "eigenlaw" and name.split(".")[:2] not in allowed
    ]
    assert wrong == []
