"""Streaming what passes through torch modules into covariances."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import torch


@dataclass(frozen=True)
class Tap:
    """The first tensor that enters or leaves a module."""

    module: torch.nn.Module
    side: Literal["input", "output"] = "output"


@contextmanager
def tapped(taps: Mapping[str, Tap], receive: Callable[[str, torch.Tensor], None]) -> Iterator[None]:
    """Inside the block, every forward pass hands `receive` the name and the detached tensor of each tap."""

    def before(name: str, module: torch.nn.Module, args: Any, kwargs: Any) -> None:
        receive(name, _first_tensor(name, [*args, *kwargs.values()]))

    def after(name: str, module: torch.nn.Module, args: Any, output: Any) -> None:
        receive(name, _first_tensor(name, output))

    with ExitStack() as hooks:
        for name, tap in taps.items():
            if tap.side == "input":
                hooks.enter_context(tap.module.register_forward_pre_hook(partial(before, name), with_kwargs=True))
            else:
                hooks.enter_context(tap.module.register_forward_hook(partial(after, name)))
        yield


def _first_tensor(name: str, value: Any) -> torch.Tensor:
    if isinstance(value, Mapping):
        value = list(value.values())
    for candidate in value if isinstance(value, list | tuple) else [value]:
        if isinstance(candidate, torch.Tensor):
            return candidate.detach()
    raise ValueError(f"no tensor passes through {name!r}; tap another module")
