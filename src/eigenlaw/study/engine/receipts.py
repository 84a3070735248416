"""A receipt says which recipe made a job's outputs, from which inputs, and what their checksums were."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, get_origin

from eigenlaw.base.storage import FORMAT_VERSION, write_json

RECEIPTS = Path("results/receipts")


@dataclass(frozen=True)
class Receipt:
    recipe: dict[str, Any]
    fingerprint: str
    rule: str
    inputs: dict[str, Any]  # by job, the checksums of its outputs
    outputs: dict[str, str | None]
    device: str
    packages: dict[str, str]
    run: str  # when the run began that the job belongs to, in ISO 8601
    ended: str
    seconds: float
    peak_memory_mb: int
    code: dict[str, str]  # the hash of each definition, to say which one has changed


def receipt_path(key: str) -> Path:
    return RECEIPTS / f"{key}.json"


def write_receipt(receipt: Receipt) -> None:
    content = asdict(receipt)
    write_json(receipt_path(receipt.recipe["job"]), content, content.pop("recipe"))


def read_receipt(key: str) -> Receipt | None:
    """None if the job never finished, or its receipt is damaged: either way its outputs cannot be trusted."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(receipt_path(key).read_bytes())
        receipt = Receipt(stored["recipe"], **stored["content"])
        kinds = {each.name: get_origin(each.type) or each.type for each in fields(Receipt)}
        if stored["format_version"] <= FORMAT_VERSION and all(type(getattr(receipt, n)) is kinds[n] for n in kinds):
            return receipt
    return None


def unfinished(results: Path) -> dict[str, Path]:
    """The logs of jobs that have started and have no receipt: they failed, were stopped, or still run."""
    logs = {f"{log.parent.name}/{log.stem}": log for log in sorted(results.glob("logs/*/*.log"))}
    return {key: log for key, log in logs.items() if not (results / RECEIPTS.name / f"{key}.json").exists()}
