"""Listing folders."""

import os
from pathlib import Path


def visible_files(folder: Path) -> list[Path]:
    """All files below `folder`, sorted, without hidden ones and Python's caches."""
    files, hidden = list[Path](), (".", "__pycache__")
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(hidden)]
        files += [Path(parent, name) for name in names if not name.startswith(hidden)]
    return sorted((file for file in files if file.is_file()), key=lambda file: file.parts)
