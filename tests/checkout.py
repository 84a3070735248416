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
from forked_snakemake import run_snakemake

PROJECT = Path(__file__).parents[1]
JOB = r"^context = \{'job': '([^']+)'"  # in the command of each job


class Jobs(set):
    """Jobs, as "stage/name", with all that Snakemake printed."""

    def __init__(self, done, pattern):
        assert done.returncode == 0, done.stdout[-6000:]
        super().__init__(re.findall(pattern, done.stdout, re.MULTILINE))
        self.output = done.stdout

    def about(self, job):
        """What a dry run printed of one job."""
        blocks = re.split(r"^Job \d+: ", self.output, flags=re.MULTILINE)
        (block,) = (block for block in blocks if job in re.findall(JOB, block, re.MULTILINE))
        return block

    def reason(self, job):
        return "".join(re.findall(r"^Out of date: (.*)$", self.about(job), re.MULTILINE))


class Checkout:
    def __init__(self, root, overlays=("tiny.yaml",)):
        self.root, self.overlays = root, overlays

    @classmethod
    def of_project(cls, root):
        root.mkdir()
        for name in ("src", "workflow", "config", "profiles"):
            shutil.copytree(PROJECT / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("Snakefile", "pyproject.toml", "constraints.txt", "environment.yml", "README.md", "LICENSE"):
            shutil.copy(PROJECT / name, root)
        shutil.copy(PROJECT / "tests/tiny.yaml", root)
        return cls(root)

    def copy(self, root):
        """As `cp -r` would: the copies have new times, in no useful order."""
        shutil.copytree(self.root, root, copy_function=shutil.copy)
        return Checkout(root)

    def arguments(self, *arguments, overlay=None, cores=2):
        """Snakemake's whole command line. An `overlay` is written to a file, and laid over the usual ones."""
        files = list(self.overlays)
        if overlay is not None:
            (self.root / "overlay.yaml").write_text(overlay if isinstance(overlay, str) else yaml.safe_dump(overlay))
            files.append("overlay.yaml")
        words = [*arguments, "--cores", str(cores)]
        if files:
            words += ["--configfile", *files]
        return words

    def snakemake(self, *arguments, **options):
        return run_snakemake(self.arguments(*arguments, **options), self.root, self.environment)

    @property
    def environment(self):
        return os.environ | {"HF_HUB_OFFLINE": "1", "PYTHONPATH": str(self.root / "hooks")}

    def start(self, *arguments, **options):
        """Snakemake, started as a user starts it, and still running."""
        command = [sys.executable, "-m", "snakemake", *self.arguments(*arguments)]
        return subprocess.Popen(command, cwd=self.root, env=self.environment, **options)

    def run(self, *arguments, **options):
        """The jobs that ran."""
        return Jobs(self.snakemake(*arguments, **options), r"^(\S+) took [\d.]+ s$")

    def planned(self, *arguments, **options):
        """The jobs that would run."""
        return Jobs(self.snakemake(*arguments, "--dry-run", "--printshellcmds", **options), JOB)

    def edit(self, path, old, new):
        file = self.root / path
        text = file.read_text(encoding="utf-8")
        assert old in text
        file.write_text(text.replace(old, new, 1), encoding="utf-8")

    def on_python_start(self, code):
        """Runs `code` whenever a job's Python starts. Returns the file to delete."""
        file = self.root / "hooks/sitecustomize.py"
        file.parent.mkdir(exist_ok=True)
        file.write_text(code)
        return file

    def before_job(self, job, code):
        """Runs one line of Python in that job's process, before the job itself. Returns the file to delete."""
        return self.on_python_start(
            "import os, sys\n"
            "def hook(event, arguments):\n"
            f"    if event == 'os.remove' and str(arguments[0]).endswith('/receipts/{job}.json'):\n"
            f"        {code}\n"
            "sys.addaudithook(hook)\n"
        )

    def snapshot(self):
        """The size and time of everything under results/."""
        return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in self.root.glob("results/**/*")}

    def numbers(self, path, part=None):
        """Every eigenvalue in a stored result, or in one part of it."""
        stored = el.load(self.root / path)
        found = [leaf.eigenvalues for leaf in leaves(stored[part] if part else stored) if isinstance(leaf, el.Spectrum)]
        return np.concatenate(found)
