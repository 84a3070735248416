"""From the arrays in a container to blocks of rows: choosing the array, its feature axis and its mask."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from eigenlaw.base.arrays import Array, as_array, first_non_finite
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.readers.containers import Index, Stored, damage_named, file_format, stored_arrays
from eigenlaw.readers.decoding import blamed_on
from eigenlaw.readers.reading import BLOCK_ENTRIES, Blocks, Reading

_MASKS = ("attention_mask", "mask")


def array_blocks(path: Path, format: str, reading: Reading, notices: list[Note]) -> Blocks:
    with ExitStack() as files:
        arrays = files.enter_context(stored_arrays(path, format))
        for name in choose_arrays(arrays, reading, notices):
            array = arrays[name]
            if len(array.shape) == 1:
                yield _checked(_taken(array, (slice(None),))[:, None], [0, 0], 1, None)
                continue
            mask = _mask(arrays, name, reading, files, notices)
            axis = feature_axis(array.shape, reading.feature_axis, mask.shape if mask else None, notices)
            samples = (*array.shape[:axis], *array.shape[axis + 1 :])
            if mask and [n for n in mask.shape if n > 1] != [n for n in samples if n > 1]:
                raise InputError(f"the mask has shape {mask.shape}, but data of shape {array.shape} need {samples}")
            for index in _slices(array.shape, axis):
                keep = _keep(mask, samples, (*index[:axis], *index[axis + 1 :])) if mask else None
                yield _checked(_taken(array, index), [each.start for each in index], axis, keep)


def feature_axis(shape: Sequence[int], chosen: int | None, mask: Sequence[int] | None, notices: list[Note]) -> int:
    """The last axis, or for four axes the channels of (B, C, H, W), unless a mask says otherwise."""
    if chosen is not None:
        if not -len(shape) <= chosen < len(shape):
            raise InputError(f"data of shape {tuple(shape)} have no axis {chosen}; choose 0 to {len(shape) - 1}")
        return chosen % len(shape)
    if len(shape) == 4 and tuple(mask or ()) != tuple(shape[:-1]):
        notices.append(
            Note(
                "feature_axis_guessed",
                f"the shape {tuple(shape)} was read as (B, C, H, W); set the feature axis if that is wrong",
            )
        )
        return 1
    return len(shape) - 1


def choose_arrays(arrays: Mapping[str, Stored], reading: Reading, notices: list[Note]) -> list[str]:
    usable = {name: array.shape for name, array in arrays.items() if array.shape and math.prod(array.shape) > 1}
    if not usable:
        raise InputError("it holds no array of real numbers; save one with at least a few values")
    listing = ", ".join(f"{name} {shape}" for name, shape in list(usable.items())[:12]) + ", …" * (len(usable) > 12)
    if reading.key is not None:
        key = reading.key.lstrip("/")
        found = [key] if key in usable else [name for name in usable if fnmatchcase(name, key)]
        if not found:
            raise InputError(f"it has no array {reading.key!r}; set --key to one of: {listing}")
        return found
    if len(usable) == 1:
        return list(usable)
    # Labels, ids and masks have one value for each row of the data.
    for name, shape in usable.items():
        others = [tuple(n for n in other if n > 1) for key, other in usable.items() if key != name]
        per_row = all(len(other) < len(shape) and other == shape[: len(other)] for other in others)
        if per_row and min(shape) > 1 and shape[0] != shape[-1] and reading.kind != "eigenvalues":
            notices.append(Note("array_chosen", f"the array {name!r} was read; choose another with --key"))
            return [name]
    raise InputError(f"it holds several arrays; set --key to one of: {listing}")


def _mask(
    arrays: Mapping[str, Stored], name: str, reading: Reading, files: ExitStack, notices: list[Note]
) -> Stored | None:
    if reading.mask is None:
        shape = arrays[name].shape
        for key in _MASKS:
            if key in arrays and key != name and math.prod(arrays[key].shape) == math.prod(shape[:-1]):
                notices.append(
                    Note("mask_chosen", f"the array {key!r} was used as the mask; --mask none keeps every row")
                )
                return arrays[key]
        return None
    if not isinstance(reading.mask, str):
        return Stored(reading.mask.shape, reading.mask.__getitem__)
    if reading.mask in arrays or reading.mask == "none":
        return arrays.get(reading.mask)
    file = Path(reading.mask).expanduser()
    if not file.is_file():
        raise InputError(f"the mask {reading.mask!r} is neither a file nor one of its arrays: {', '.join(arrays)}")
    with blamed_on(file):
        if (format := file_format(file)) in ("table", "parquet", "saved"):
            raise InputError("a mask must be an array; save it with numpy.save")
        masks = files.enter_context(stored_arrays(file, format))
        return masks[next((key for key in _MASKS if key in masks), None) or choose_arrays(masks, Reading(), [])[0]]


def _keep(mask: Stored, samples: tuple[int, ...], index: Index) -> Array:
    """The mask may have axes of length 1 that the samples lack, as MATLAB's vectors do."""
    long = iter(each for each, n in zip(index, samples, strict=True) if n > 1)
    keep = _taken(mask, tuple(next(long) if n > 1 else slice(0, 1) for n in mask.shape)).ravel()
    if not np.isin(keep, (0, 1)).all():
        raise InputError("the mask must hold only 0 and 1, or booleans; choose another with --mask")
    return keep.astype(bool)


def _slices(shape: tuple[int, ...], features: int) -> Iterator[Index]:
    """Blocks that cover the array in the order of its rows."""
    axes, size = [axis for axis in range(len(shape)) if axis != features], shape[features]
    while len(axes) > 1 and size * shape[axes[-1]] <= BLOCK_ENTRIES:
        size *= shape[axes.pop()]
    steps = dict.fromkeys(axes, 1) | {axes[-1]: max(1, BLOCK_ENTRIES // size)}
    for counts in np.ndindex(*(math.ceil(shape[axis] / step) for axis, step in steps.items())):
        index = [slice(0, n) for n in shape]
        for (axis, step), count in zip(steps.items(), counts, strict=True):
            index[axis] = slice(count * step, min((count + 1) * step, shape[axis]))
        yield tuple(index)


def _taken(array: Stored, index: Index) -> Array:
    with damage_named():
        values = as_array(array.take(index), "the array")
    return (
        values.astype(np.float32 if values.dtype.itemsize <= 4 else np.float64, copy=False)
        if values.dtype.kind == "f"
        else values
    )


def _checked(block: Array, corner: list[int], axis: int, keep: Array | None) -> Array:
    moved = np.moveaxis(block, axis, -1)
    rows = np.ascontiguousarray(moved.reshape(-1, moved.shape[-1]))
    kept = rows if keep is None else rows[keep]
    if (bad := first_non_finite(kept)) is not None:
        position = [*np.unravel_index(bad[0] if keep is None else np.flatnonzero(keep)[bad[0]], moved.shape[:-1])]
        index = np.add(corner, np.insert(position, axis, bad[1])).tolist()
        where = f"row {index[0]}, column {index[1]}" if len(index) == 2 else f"index {tuple(index)}"
        raise InputError(f"it holds {kept[bad]} at {where} (counting from 0); remove or mask that sample")
    return kept
