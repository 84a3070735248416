"""Refusing, while the study is planned, settings that are each valid but impossible together."""

from collections.abc import Sequence

from eigenlaw.base.errors import InputError


def require(condition: bool, key: str, problem: str) -> None:
    if not condition:
        raise InputError(f"the config is not valid:\n  {key}: {problem}")


def require_window(key: str, window: Sequence[int], rank: int) -> None:
    require(window[1] <= rank, key, f"ranks {window[0]}–{window[1]} pass the end of a spectrum of {rank} eigenvalues")
