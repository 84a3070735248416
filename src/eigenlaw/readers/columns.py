"""Which columns of a table are the data."""

import re
from collections.abc import Sequence

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.readers.reading import Reading

_INDEX = re.compile(r"unnamed: \d+|__index_level_\d+__")
_LABEL = re.compile(
    r"(.*[ _.])?(id|idx|index|label|labels|class|target)"
    r"|#|no\.?|rank|row|component|pc|mode|sample|token|position|y|split|fold"
)
_EIGENVALUES = re.compile(r"eig(en)?[ _]?val(ue)?s?|eigs?|lambda|λ")


def choose_columns(
    names: Sequence[str], heads: Sequence[Array | None], reading: Reading, notices: list[Note]
) -> list[int]:
    """`names` are empty where there is no header. `heads` hold each column's first values, or None for text."""
    numeric = {index: head for index, head in enumerate(heads) if head is not None}
    if not numeric:
        raise InputError("it has no column of numbers; give a table or an array (docs/inputs.md)")
    if reading.column is not None:
        if (index := _find(reading.column, names)) not in numeric:
            raise InputError(f"the column {reading.column!r} does not hold numbers; choose another")
        return _with_caution([index], names, notices)
    dropped = {_find(name, names) for name in reading.drop}
    kept = [index for index in numeric if index not in dropped]
    if reading.kind in (None, "eigenvalues"):
        named = [index for index in kept if _EIGENVALUES.fullmatch(names[index].lower())]
        if len(named) == 1:
            return named
    labels = [index for index in kept if _is_label(index, names, numeric[index], index == kept[0])]
    bare = not any(names) and len(numeric) == len(names)  # such as the eigenvalues 5, 4, 3
    kept = [index for index in kept if index not in labels] or (kept[-1:] if bare else [])
    if not kept:
        raise InputError("its only numbers are ranks, labels or dropped columns; name the data with --column")
    if left := [
        index for index in range(len(names)) if index not in {*kept, *dropped} and (names[index] or index in numeric)
    ]:
        listing = ", ".join(repr(names[index]) if names[index] else f"number {index + 1}" for index in left[:8])
        if len(kept) > 1:
            notices.append(
                Note(
                    "columns_left_out",
                    f"these columns are an index or labels, not features: {listing}{', …' * (len(left) > 8)}",
                )
            )
    if reading.kind is None and 1 < len(kept) <= 8 and any(_is_sorted(numeric[index]) for index in kept[1:]):
        raise InputError("its columns are sorted, as eigenvalues are; choose one with --column, or give --kind samples")
    return _with_caution(kept, names, notices)


def _find(wanted: str, names: Sequence[str]) -> int:
    for same in (str, str.casefold):
        found = [index for index, name in enumerate(names) if same(name) == same(wanted.strip())]
        if len(found) > 1:
            raise InputError(f"several columns are named {wanted!r}; give the column's number, counting from 1")
        if found:
            return found[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    known = ", ".join(map(repr, names[:12])) if any(names) else f"the numbers 1 to {len(names)}"
    raise InputError(f"it has no column {wanted!r}; choose from {known}")


def counts_rows(values: Array) -> bool:
    return len(values) > 2 and values[0] % 1 == 0 and set(np.diff(values)) in ({1}, {-1})


def _is_label(index: int, names: Sequence[str], head: Array, first: bool) -> bool:
    name = names[index].lower()
    if _INDEX.fullmatch(name) or (index == 0 and not name and len(names) > 1 and names[1]):
        return True
    whole = np.isfinite(head).all() and not (head % 1).any()
    return bool(whole and (_LABEL.fullmatch(name) or (first and counts_rows(head))))


def _is_sorted(head: Array) -> bool:
    steps = np.diff(head)
    return len(head) >= 10 and bool(steps.any() and ((steps <= 0).all() or (steps >= 0).all()))


def _with_caution(chosen: list[int], names: Sequence[str], notices: list[Note]) -> list[int]:
    if len(chosen) == 1 and "singular" in names[chosen[0]].lower():
        notices.append(
            Note("singular_values", f"{names[chosen[0]]!r} was read as eigenvalues; for singular values, double α")
        )
    return chosen
