import itertools

import pytest

from eigenlaw.study.engine.code_hash import Code

FILES = {
    "__init__.py": "",
    "stage.py": '''
from pkg.maths import scale as rescale
from . import whole

def run(x):
    """Doubles."""
    from pkg.heavy import Model
    return rescale(x) + Model().size() + whole.one()  # why

def draw():
    return "blue"
''',
    "maths.py": """
from numpy import exp
FACTOR = 2
TABLE = {}
TABLE["a"] = 10

@register
def plugin():
    return "plugged"

def scale(x):
    return FACTOR * exp(x) * TABLE["a"]

def unused():
    return 99
""",
    "heavy.py": "class Model:\n    def size(self):\n        return 3\n",
    "whole.py": "def one():\n    return 1\n",
}


@pytest.fixture
def hashed(tmp_path):
    copies = itertools.count()

    def hashed(old="", new="", files=FILES):
        package = tmp_path / str(next(copies)) / "pkg"
        package.mkdir(parents=True)
        assert any(old in text for text in files.values())
        for name, text in files.items():
            (package / name).write_text(text.replace(old, new))
        return Code(package).hashes(["pkg.stage:run"])

    return hashed


@pytest.mark.parametrize(
    "edit", [("# why", "# because"), ("Doubles.", "Scales."), ('"blue"', '"red"'), ("99", "98"), ("= 2", "=   (2)")]
)
def test_edits_that_cannot_change_the_result(hashed, edit):
    assert hashed(*edit) == hashed()


@pytest.mark.parametrize(
    ("old", "new", "definitions"),
    [
        ("rescale(x) +", "rescale(x) -", "pkg.stage:run"),
        ("FACTOR = 2", "FACTOR = 4", "pkg.maths:FACTOR"),
        ("= 10", "= 11", "pkg.maths:"),
        ("return 3", "return 4", "pkg.heavy:Model"),
        ("return 1", "return 2", "pkg.whole:one"),
        ("import exp", "import log as exp", "pkg.maths:exp"),
        ("plugged", "unplugged", "pkg.maths: pkg.maths:plugin"),
    ],
)
def test_an_edit_that_can_is_traced_to_its_definition(hashed, old, new, definitions):
    assert {name for name, _ in hashed(old, new).items() ^ hashed().items()} == set(definitions.split())


def test_a_name_from_a_lazy_facade_depends_on_everything(hashed):
    files = FILES | {"__init__.py": "def __getattr__(name): ...", "stage.py": "import pkg\ndef run(): pkg.unused()"}
    assert hashed("99", "98", files) != hashed(files=files)
