"""A receipt says which recipe made a job's outputs, from which inputs, and what their checksums were."""

from pathlib import Path
from typing import Any

from eigenlaw.base.errors import InputError
from eigenlaw.base.storage import read

RECEIPTS = Path("results/receipts")


def receipt_path(key: str) -> Path:
    return RECEIPTS / f"{key}.json"


def read_receipt(key: str) -> dict[str, Any] | None:
    """None if the job never finished, or its receipt is damaged: either way its outputs cannot be trusted."""
    try:
        receipt: dict[str, Any] = read(receipt_path(key), {})
    except InputError:
        return None
    return receipt
