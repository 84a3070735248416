"""Listing folders."""

from pathlib import Path


def visible_files(folder: Path) -> list[Path]:
    """All files below `folder`, sorted, without hidden ones and Python's caches."""
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    hidden = (".", "__pycache__")
    return [file for file in files if not any(part.startswith(hidden) for part in file.relative_to(folder).parts)]
