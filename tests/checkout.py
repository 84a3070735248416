"""Running the real workflow in a scratch copy of the project."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml

import eigenlaw as el
from eigenlaw.study.engine.job import leaves

PROJECT = Path(__file__).parents[1]


class Checkout:
    def __init__(self, root, overlays=("tiny.yaml",)):
        self.root, self.overlays = root, overlays

    @classmethod
    def of_project(cls, root):
        root.mkdir()
        for name in ("src", "workflow", "config", "profiles"):
            shutil.copytree(PROJECT / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("Snakefile", "pyproject.toml", "constraints.txt", "README.md", "LICENSE", "tests/tiny.yaml"):
            shutil.copy(PROJECT / name, root)
        return cls(root)

    def copy(self, root):
        """As `cp -r` would: the copies have new times, in no useful order."""
        shutil.copytree(self.root, root, copy_function=shutil.copy)
        return Checkout(root)

    def command(self, *arguments, overlay=None, cores=2):
        files = list(self.overlays)
        if overlay is not None:
            (self.root / "overlay.yaml").write_text(overlay if isinstance(overlay, str) else yaml.safe_dump(overlay))
            files.append("overlay.yaml")
        return [
            sys.executable,
            "-m",
            "snakemake",
            *arguments,
            "--cores",
            str(cores),
            *["--configfile"] * bool(files),
            *files,
        ]

    def snakemake(self, *arguments, overlay=None, cores=2, **options):
        return subprocess.run(
            self.command(*arguments, overlay=overlay, cores=cores),
            cwd=self.root,
            env=os.environ | {"HF_HUB_OFFLINE": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run(self, *arguments, **options):
        """The jobs that ran, as "stage/name"."""
        done = self.snakemake(*arguments, **options)
        assert done.returncode == 0, done.stdout[-6000:]
        return set(re.findall(r"^(\S+) took [\d.]+ s$", done.stdout, re.MULTILINE))

    def planned(self, *arguments, **options):
        """The jobs that would run."""
        done = self.snakemake(*arguments, "--dry-run", "--printshellcmds", **options)
        assert done.returncode == 0, done.stdout[-6000:]
        return set(re.findall(r"tee results/logs/(\S+)\.log", done.stdout.replace("'", "")))

    def edit(self, path, old, new):
        file = self.root / path
        text = file.read_text(encoding="utf-8")
        assert old in text
        file.write_text(text.replace(old, new, 1), encoding="utf-8")

    def numbers(self, path, part=None):
        """Every eigenvalue in a stored result, or in one part of it."""
        stored = el.load(self.root / path)
        found = [leaf.eigenvalues for leaf in leaves(stored[part] if part else stored) if isinstance(leaf, el.Spectrum)]
        return np.concatenate(found)
