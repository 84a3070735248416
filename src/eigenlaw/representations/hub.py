"""Finding a Hugging Face model's files, on the hub or in a folder."""

import sys
from pathlib import Path

from eigenlaw.base.errors import InputError

# Weights are read from safetensors only: the older format is a pickle.
_FILES = ["*.json", "model*.safetensors", "merges.txt", "vocab.txt", "*.model"]


def locate(source: str, revision: str | None = None) -> tuple[Path, str | None]:
    """The folder that holds the model, downloaded if need be, and its commit on the hub (None for a local folder)."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        if not (folder / "config.json").is_file():
            raise InputError(f"{source} has no config.json; give a folder written by save_pretrained")
        return folder, None
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    if not sys.stderr.isatty():
        disable_progress_bars()
    try:
        folder = Path(snapshot_download(source, revision=revision, allow_patterns=_FILES, ignore_patterns=["*/*"]))
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the system's
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(
            f"the model {source!r} is not a folder and could not be fetched from the Hugging Face hub ({reason}). "
            "Check the name and the network; the study runs offline with config/quick.yaml"
        ) from error
    return folder, folder.name
