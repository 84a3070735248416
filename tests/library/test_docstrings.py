"""Every public name documents its parameters and its value, with an example that runs."""

import doctest
import inspect
import re
from operator import attrgetter

import pytest
from matplotlib import pyplot

import eigenlaw as el

METHODS = [f"{kind.__name__}.{name}" for kind in (el.Covariance, el.Spectrum) for name in vars(kind) if name[0] != "_"]
public = pytest.mark.parametrize("name", [*el.__all__, *METHODS])


@public
def test_the_docstring_is_complete(name):
    member = attrgetter(name)(el)
    summary, *parts = re.split(r"^(\w+)\n-+\n", inspect.getdoc(member), flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    signature = inspect.signature(getattr(member, "fget", member))
    described = re.findall(r"^\*{0,2}(\w+)", sections.get("Parameters", ""), re.MULTILINE)
    assert summary.strip()
    assert described == [parameter for parameter in signature.parameters if parameter != "self"]
    assert inspect.isclass(member) or signature.return_annotation is None or sections["Returns"].strip()
    assert ">>> " in sections["Examples"]


@public
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(attrgetter(name)(el)), {}, name, None, None)
    result = doctest.DocTestRunner(verbose=False).run(example)
    pyplot.close("all")
    assert result.attempted and not result.failed
