"""Time and peak memory of large work, each in its own process. It writes 4.4 GB to the temporary folder.

python -m benchmarks.scale
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from eigenlaw.data.gaussian import gaussian_batches, power_law

_PREAMBLE = "import numpy as np, eigenlaw as el; from eigenlaw.data.gaussian import power_law; "
_CALLS = {
    "count_products(10¹²)": "el.count_products(10**12)",
    "population_spectrum, y³, v = 20,000": "el.population_spectrum(power_law(20_000, 1.31), 'y^3', top=10_000)",
    "y² kernel and spectrum, v = d = 10⁴": "w = np.random.default_rng(0).standard_normal((10_000, 10_000)); "
    "np.linalg.eigvalsh(el.feature_kernel(power_law(10_000, 1.31), w, 'y^2'))",
}


def run(label: str, *arguments: str) -> float:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True)
    alpha = [line for line in process.stdout or () if line.startswith("alpha")]
    _, status, usage = os.wait4(process.pid, 0)
    seconds, megabytes = time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    if status:
        raise SystemExit(f"{label} failed")
    print(f"{label:40} {seconds:7.2f} s {megabytes:7.0f} MB ", *" ".join(alpha).split(), flush=True)
    return seconds


def write_rows(path: Path, n: int) -> None:
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f2", "fortran_order": False, "shape": (n, 1024)})
        for batch in gaussian_batches(1024 * power_law(1024, 1.0), n, np.random.default_rng(n)):
            batch.astype("<f2").tofile(file)


def main(arguments: list[str] | None = None) -> None:
    run("eigenlaw --help", "-m", "eigenlaw", "--help")
    with tempfile.TemporaryDirectory() as folder:
        seconds = []
        for n in (200_000, 2_000_000):
            write_rows(path := Path(folder, f"{n}.npy"), n)
            seconds.append(
                run(f"fit {path.stat().st_size / 1e9:.1f} GB of float16, α = 1", "-m", "eigenlaw", "fit", str(path))
            )
        print(f"ten times the rows take {seconds[1] / seconds[0]:.1f} times as long")
    for label, code in _CALLS.items():
        run(label, "-c", _PREAMBLE + code)


if __name__ == "__main__":
    main()
