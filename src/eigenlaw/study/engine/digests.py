"""Checksums of files and folders."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from eigenlaw.base.atomic import write_text
from eigenlaw.base.folders import visible_files


class Digests:
    """SHA-256 checksums. With a `memo` file, a large file is read again only after it has been written to."""

    def __init__(self, memo: Path | None = None) -> None:
        self._memo = memo
        self._known: dict[str, list[str]] = {}
        if memo is not None:
            with suppress(OSError, ValueError):
                self._known = json.loads(memo.read_text())
        self._saved = dict(self._known)

    def of(self, path: str | Path) -> str | None:
        """None if nothing is there. A folder's checksum covers the names and content of its visible files."""
        path = Path(path)
        if path.is_dir():
            listing = [("/".join(file.parts[len(path.parts) :]), self._of_file(file)) for file in visible_files(path)]
            return hashlib.sha256(json.dumps(listing).encode()).hexdigest()
        return self._of_file(path) if path.is_file() else None

    def save(self) -> None:
        if self._memo is not None and self._known != self._saved:
            write_text(self._memo, json.dumps(self._known))
            self._saved = dict(self._known)

    def _of_file(self, path: Path) -> str:
        status = path.stat()
        if status.st_size <= 2**20:
            return hashlib.sha256(path.read_bytes()).hexdigest()
        signature = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
        known_signature, digest = self._known.get(str(path), ("", ""))
        if signature != known_signature:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            self._known[str(path)] = [signature, digest]
        return digest
