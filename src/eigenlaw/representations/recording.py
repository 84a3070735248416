"""Recording spectra inside any torch module, while the caller runs it."""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from eigenlaw.base.errors import InputError
from eigenlaw.base.extras import require_extra
from eigenlaw.base.notes import Note
from eigenlaw.base.threads import one_blas_thread
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.spectra.spectrum import Spectrum

if TYPE_CHECKING:
    import torch

Axes = int | Mapping[str, int] | None


class Recording:
    """The `covariances` of the submodules' outputs so far.

    Set `enabled` to False to skip forward passes. Set `mask` before a pass to choose its rows; otherwise a keyword
    argument `attention_mask` of the model does that.
    """

    def __init__(self, modules: Mapping[str, "torch.nn.Module"], feature_axis: Axes) -> None:
        self.enabled = True
        self.mask: Any = None
        self._modules, self._axes = modules, feature_axis
        self._attention_mask: Any = None
        self.reset()

    def reset(self) -> None:
        """Forgets all rows."""
        self.covariances = {name: Covariance() for name in self._modules}
        self._skipped: Counter[str] = Counter()

    def spectra(self) -> dict[str, Spectrum]:
        spectra = {}
        for name, covariance in self.covariances.items():
            if covariance.n_samples < 2:
                raise InputError(f"{name!r} gave {covariance.n_samples} usable rows; run the model inside the block")
            spectra[name] = covariance.spectrum()
            if self._skipped[name]:
                spectra[name].notes += (
                    Note("batches_skipped", f"{self._skipped[name]} batches held NaN or infinity and were left out"),
                )
        return spectra

    def _watch(self, model: "torch.nn.Module", args: Any, kwargs: Mapping[str, Any]) -> None:
        self._attention_mask = kwargs.get("attention_mask")

    def _receive(self, name: str, output: "torch.Tensor") -> None:
        import torch

        # Gradient checkpointing repeats a forward pass during the backward one.
        if not self.enabled or torch._C._current_graph_task_id() != -1:
            return
        rows = torch.atleast_2d(output).movedim(self._axis(name, output), -1)
        mask = self._attention_mask if self.mask is None else self.mask
        if mask is not None:
            rows = _masked(name, rows, torch.as_tensor(mask, device=rows.device).bool())
        if rows.isfinite().all():
            with one_blas_thread():  # torch has the cores
                self.covariances[name].update(rows)
        else:
            self._skipped[name] += 1  # an overflow under mixed precision must not stop the caller's training

    def _axis(self, name: str, output: "torch.Tensor") -> int:
        from torch import nn

        axis = self._axes.get(name) if isinstance(self._axes, Mapping) else self._axes
        by_channel = output.ndim > 3 or isinstance(self._modules[name], nn.Conv1d | nn.BatchNorm1d)
        return axis if axis is not None else 1 if by_channel else -1


def _masked(name: str, rows: "torch.Tensor", mask: "torch.Tensor") -> "torch.Tensor":
    if rows.shape[:-1] == mask.shape:
        return rows[mask]
    if rows.shape[:-1] == (mask.numel(),):  # batch and position are flattened
        return rows[mask.flatten()]
    if mask.ndim == 2 and rows.shape[:-1] in ((len(mask),), (len(mask), 1)):  # pooled, or one new token: no padding
        return rows
    raise InputError(f"the mask has shape {tuple(mask.shape)}, but the rows of {name!r} need {tuple(rows.shape[:-1])}")


@contextmanager
def record(model: "torch.nn.Module", names: str | Iterable[str], *, feature_axis: Axes = None) -> Iterator[Recording]:
    """Streams the outputs of the named submodules into covariances, and changes no output or gradient.

    Parameters
    ----------
    model : torch.nn.Module
        The caller runs it, inside the `with` block.
    names : str, or iterable of str
        As in `model.named_modules()`.
    feature_axis : int, or mapping of name to int, optional
        By default the last axis, or axis 1 for outputs of four or more axes, `Conv1d` and `BatchNorm1d`. Every other
        axis counts as samples.

    Returns
    -------
    context manager of a Recording
        `spectra()` and `covariances` are by name, `reset()` forgets all rows, `mask` chooses the rows of a pass, and
        `enabled = False` skips passes.

    Examples
    --------
    >>> import eigenlaw as el
    >>> import torch
    >>> _ = torch.manual_seed(0)
    >>> model = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.Tanh())
    >>> with el.record(model, "1") as recording:
    ...     _ = model(torch.randn(200, 8))
    >>> recording.spectra()
    {'1': Spectrum(16 eigenvalues, rank=16, n_samples=200, dim=16)}
    """
    require_extra("models", "recording a model", "torch")
    from eigenlaw.representations.taps import Tap, tapped

    known, names = dict(model.named_modules(remove_duplicate=False)), [names] if isinstance(names, str) else [*names]
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=5, cutoff=0)
            raise InputError(f"the model has no submodule {name!r}; the nearest are {', '.join(map(repr, close))}")
    recording = Recording({name: known[name] for name in names}, feature_axis)
    with (
        model.register_forward_pre_hook(recording._watch, with_kwargs=True),
        tapped({name: Tap(known[name]) for name in names}, recording._receive),
    ):
        yield recording
