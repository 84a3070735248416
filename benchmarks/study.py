"""The time of the whole study from an empty folder, beside that of the second release, in turns.

python -m benchmarks.study [--configs quick,default] [--cores 2]

It needs a clone with its history, from which it takes that release's source.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.speed import race
from eigenlaw.representations.hub import locate
from eigenlaw.study.config.load import load_config

PROJECT = Path(__file__).resolve().parents[1]
RELEASE_2 = "01d38571892fb3ed2da9bfac120cd0225aafd566"
TARGET = 0.9  # our time over that release's, at most
OVERLAYS = {"quick": "config/quick.yaml", "default": None}
ROUNDS = {"quick": 3, "default": 1}  # of which the best counts, since a short run's time varies most


def unpack_release(folder: Path) -> None:
    """Writes the files of the second release into `folder`."""
    packed = subprocess.run(["git", "archive", RELEASE_2], cwd=PROJECT, check=True, stdout=subprocess.PIPE).stdout
    subprocess.run(["tar", "-x"], cwd=folder, check=True, input=packed)


def fetch_models() -> None:
    """Downloads the study's models if they are not yet here, so that neither run pays for that."""
    for model in load_config({}).settings["models"]:
        if "source" in model:
            locate(model["source"], model["revision"])


def run_study(source: Path, config: str, *flags: str) -> None:
    """Runs the study of the checkout `source` in a new and empty folder."""
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(source / "Snakefile"), *flags]
    if overlay := OVERLAYS[config]:
        command += ["--configfile", str(source / overlay)]
    environment = os.environ | {"PYTHONPATH": str(source / "src")}
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"the {config} study of {source} failed:\n{done.stderr[-4000:]}")


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--configs", type=lambda text: text.split(","), default=list(OVERLAYS))
    parser.add_argument("--cores", default="2")
    options, missed = parser.parse_args(arguments), False
    if "default" in options.configs:
        fetch_models()
    with tempfile.TemporaryDirectory() as folder:
        sources = (PROJECT, Path(folder))
        unpack_release(Path(folder))
        for source in sources:
            run_study(source, "quick", "--dry-run")  # compiles the source, which happens only once for a user
        for config in options.configs:
            runs = [partial(run_study, source, config, "--cores", options.cores) for source in sources]
            (ours, theirs), _ = race(*runs, rounds=ROUNDS[config])
            met = ours <= TARGET * theirs
            missed |= not met
            print(
                f"the {config} study: {ours:.0f} s / {theirs:.0f} s in release 2 = {ours / theirs:.2f} "
                f"(target {TARGET})  {'met' if met else 'MISSED'}",
                flush=True,
            )
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
