import itertools

import pytest

from eigenlaw.study.engine.code_hash import code_hash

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
        return code_hash(["pkg.stage:run"], package)

    return hashed


@pytest.mark.parametrize(
    "edit", [("# why", "# because"), ("Doubles.", "Scales."), ('"blue"', '"red"'), ("99", "98"), ("= 2", "=   (2)")]
)
def test_edits_that_cannot_change_the_result(hashed, edit):
    assert hashed(*edit) == hashed()


@pytest.mark.parametrize(
    "edit",
    [
        ("rescale(x) +", "rescale(x) -"),
        ("FACTOR = 2", "FACTOR = 4"),
        ("= 10", "= 11"),
        ("return 3", "return 4"),
        ("return 1", "return 2"),
        ("import exp", "import log as exp"),
        ("plugged", "unplugged"),
    ],
)
def test_edits_that_can(hashed, edit):
    assert hashed(*edit) != hashed()


def test_a_name_from_a_lazy_facade_depends_on_everything(hashed):
    files = FILES | {"__init__.py": "def __getattr__(name): ...", "stage.py": "import pkg\ndef run(): pkg.unused()"}
    assert hashed("99", "98", files) != hashed(files=files)
