"""The time of the whole study from an empty folder, beside that of the second release, one run after the other.

python -m benchmarks.study [--configs quick,default] [--cores 2]

It needs a clone with its history, from which it takes that release's source.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from eigenlaw.representations.hub import locate
from eigenlaw.study.config.load import load_config

PROJECT = Path(__file__).resolve().parents[1]
RELEASE_2 = "01d38571892fb3ed2da9bfac120cd0225aafd566"
TARGET = 0.9  # our time over that release's, at most
OVERLAYS = {"quick": "config/quick.yaml", "default": None}


def unpack_release(folder: Path) -> None:
    """Writes the files of the second release into `folder`."""
    packed = subprocess.run(["git", "archive", RELEASE_2], cwd=PROJECT, check=True, stdout=subprocess.PIPE).stdout
    subprocess.run(["tar", "-x"], cwd=folder, check=True, input=packed)


def fetch_models() -> None:
    """Downloads the study's models if they are not yet here, so that neither run pays for that."""
    for model in load_config({}).settings["models"]:
        if "source" in model:
            locate(model["source"], model["revision"])


def study_seconds(source: Path, config: str, *flags: str) -> float:
    """The time that Snakemake takes to run the study in the checkout `source`, in a new and empty folder."""
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(source / "Snakefile"), *flags]
    if overlay := OVERLAYS[config]:
        command += ["--configfile", str(source / overlay)]
    environment = os.environ | {"PYTHONPATH": str(source / "src")}
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        seconds = time.perf_counter() - start
    if done.returncode:
        raise SystemExit(f"the {config} study of {source} failed:\n{done.stderr[-4000:]}")
    return seconds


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
            study_seconds(source, "quick", "--dry-run")  # compiles the source, which happens only once for a user
        for config in options.configs:
            ours, theirs = (study_seconds(source, config, "--cores", options.cores) for source in sources)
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
