"""How Snakemake learns which jobs are stale.

It has no way to be told, so every job has one more input: an empty folder that is newer than every stale result. For
any other job, this and all its inputs are `ancient`. It is a folder because Snakemake would compare a file's checksum.
No result's time is ever changed.
"""

import os
import time
from collections.abc import Iterable
from pathlib import Path

STATE = Path(".snakemake/eigenlaw")
MARKER = STATE / "out-of-date"
BEGAN = STATE / "began"  # when the latest run did; in each order, it would have them all rewritten by every run


def outdate(outputs: Iterable[str]) -> None:
    """If an output comes from a clock that ran ahead, the marker has to be dated ahead too, until a job starts."""
    MARKER.mkdir(parents=True, exist_ok=True)
    dated = [each for path in map(Path, outputs) for each in (path, path / ".snakemake_timestamp") if each.exists()]
    later = max((path.stat().st_mtime for path in dated), default=0) + 2  # some file systems count whole seconds
    if MARKER.stat().st_mtime < later:
        os.utime(MARKER, (later, later))


def settle() -> None:
    """Snakemake refuses an output that is older than an input."""
    if MARKER.exists() and MARKER.stat().st_mtime > time.time():
        os.utime(MARKER)
