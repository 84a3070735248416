"""`eigenlaw fit` on a CSV beside `pandas.read_csv` of the same file, each as a whole process on one thread.

It then compares `eigenlaw.spectrum` with `pandas.read_csv` inside this process, by the clock and on all cores.

python -m benchmarks.tables [--megabytes 300]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import eigenlaw as el
from benchmarks.speed import race

TARGET = 1.5  # our time over theirs, at most
GROWTH = 1.2  # our peak memory over that for a quarter of the rows, at most
CASES = {
    "32 features, 6 digits": (32, "%.6g", ",", False),
    "256 features, 6 digits, labels": (256, "%.6g", ",", True),
    "256 features, decimal commas": (256, "%.6g", ";", False),
    "768 features, 17 digits": (768, "%.17g", ",", False),
}


def write_table(path: Path, megabytes: float, dim: int, digits: str, delimiter: str, labels: bool) -> int:
    """Rows with α = 1, and their number. Each joins two halves from a pool, since formatting them all takes minutes."""
    rng = np.random.default_rng(0)
    pool = rng.standard_normal((max(4096, 8 * dim), dim)) / np.arange(1, dim + 1) ** 0.5
    mark = "," if delimiter == ";" else "."
    halves = [
        [delimiter.join(digits % x for x in row).replace(".", mark) for row in half] for half in np.hsplit(pool, 2)
    ]
    count = int(megabytes * 1e6 / (len(halves[0][0]) + len(halves[1][0])))
    with path.open("w") as file:
        names = [f"f{j}" for j in range(dim)]
        print(delimiter.join(["name", *names] if labels else names), file=file)
        for row, (left, right) in enumerate(rng.integers(len(pool), size=(count, 2)).tolist()):
            cells = [halves[0][left], halves[1][right]]
            print(delimiter.join([f'"item {row}"', *cells] if labels else cells), file=file)
    return count


def measure(*arguments: str) -> tuple[float, float, str]:
    """The CPU seconds, peak megabytes and output of a Python process."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, env=os.environ | threads) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), output


def in_one_process(path: Path) -> bool:
    """Prints the ratio of times on 30,000 rows of 256 features, and says whether it meets the target."""
    rows = np.random.default_rng(0).standard_normal((30_000, 256)) / np.arange(1, 257) ** 0.5
    np.savetxt(path, rows, "%.6g", ",", header=",".join(f"f{j}" for j in range(256)), comments="")
    (ours, theirs), _ = race(lambda: el.spectrum(path), lambda: pd.read_csv(path), rounds=7)
    met = bool(ours <= TARGET * theirs)
    print(
        f"{'256 features, in one process':32} {len(rows):9,} rows  {ours:5.2f} s / {theirs:5.2f} s = "
        f"{ours / theirs:.2f} (target {TARGET})  {'met' if met else 'MISSED'}",
        flush=True,
    )
    return met


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=300)
    parser.add_argument("--rounds", type=int, default=2)
    options, missed = parser.parse_args(arguments), False
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        fit = ("-m", "eigenlaw", "fit", str(path), "--json", "--device", "cpu")
        for name, case in CASES.items():
            rows = write_table(path, options.megabytes, *case)
            style = ", sep=';', decimal=','" if case[2] == ";" else ""
            read = ("-c", f"import pandas; pandas.read_csv({str(path)!r}{style})")
            ours, theirs = map(min, zip(*((measure(*fit), measure(*read)) for _ in range(options.rounds)), strict=True))
            with path.open("r+b") as file:
                file.seek(path.stat().st_size // 4)
                file.readline()
                file.truncate()
            quarter, result = measure(*fit)[1], json.loads(ours[2])
            met = ours[0] <= TARGET * theirs[0] and ours[1] <= GROWTH * quarter
            met &= (result["n_samples"], result["dim"]) == (rows, case[0])
            missed |= not met
            print(
                f"{name:32} {rows:9,} rows  {ours[0]:5.2f} s / {theirs[0]:5.2f} s = {ours[0] / theirs[0]:.2f} "
                f"(target {TARGET})  {ours[1]:4.0f} MB, {quarter:4.0f} MB for a quarter, pandas {theirs[1]:4.0f} MB  "
                f"α {result['alpha']:.3f}  {'met' if met else 'MISSED'}",
                flush=True,
            )
        missed |= not in_one_process(path)
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
