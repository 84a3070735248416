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
ORDER = r"/orders/\w+/(\S+)\.json"  # in the command of each job


class Jobs(set):
    """Jobs, as "stage/name", with all that Snakemake printed."""

    def __init__(self, done, pattern):
        assert done.returncode == 0, done.stdout[-6000:]
        super().__init__(re.findall(pattern, done.stdout, re.MULTILINE))
        self.output = done.stdout

    def about(self, job):
        """What a dry run printed of one job."""
        blocks = re.split(r"^Job \d+: ", self.output, flags=re.MULTILINE)
        (block,) = (block for block in blocks if job in re.findall(ORDER, block))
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
        """The jobs that ran."""
        return Jobs(self.snakemake(*arguments, **options), r"^(\S+) took [\d.]+ s$")

    def planned(self, *arguments, **options):
        """The jobs that would run."""
        return Jobs(self.snakemake(*arguments, "--dry-run", "--printshellcmds", **options), ORDER)

    def edit(self, path, old, new):
        file = self.root / path
        text = file.read_text(encoding="utf-8")
        assert old in text
        file.write_text(text.replace(old, new, 1), encoding="utf-8")

    def before_job(self, job, code):
        """Runs one line of Python in that job's process, before the job itself. Returns the file to delete."""
        file = self.root / "src/sitecustomize.py"
        file.write_text(
            "import os, re, sys\n"
            "def hook(event, arguments):\n"
            f"    if event == 'open' and re.search('/orders/.*/{job}.json$', str(arguments[0])):\n"
            "        frame = sys._getframe()\n"
            "        while frame and not frame.f_code.co_filename.endswith('engine/run.py'):\n"
            "            frame = frame.f_back\n"
            "        if frame:\n"
            f"            {code}\n"
            "sys.addaudithook(hook)\n"
        )
        return file

    def snapshot(self):
        """The size and time of everything under results/."""
        return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in self.root.glob("results/**/*")}

    def numbers(self, path, part=None):
        """Every eigenvalue in a stored result, or in one part of it."""
        stored = el.load(self.root / path)
        found = [leaf.eigenvalues for leaf in leaves(stored[part] if part else stored) if isinstance(leaf, el.Spectrum)]
        return np.concatenate(found)
