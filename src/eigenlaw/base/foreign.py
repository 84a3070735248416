"""Other libraries' errors, as one line for a user."""

from collections.abc import Iterator
from contextlib import contextmanager

from eigenlaw.base.errors import InputError


def first_line(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]


@contextmanager
def refused_as(problem: str, remedy: str) -> Iterator[None]:
    """For calls into libraries that raise errors of every type, as transformers and the models in it do."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{problem} ({first_line(error)}); {remedy}") from error
