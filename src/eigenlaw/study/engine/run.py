"""`python -m eigenlaw.study.engine.run RECIPE`: runs one job and writes its receipt."""

import gc
import json
import resource
import sys
import time
from pathlib import Path
from typing import Any

from eigenlaw.base.atomic import remove_partials
from eigenlaw.base.device import on_device
from eigenlaw.base.errors import InputError
from eigenlaw.base.storage import write_json
from eigenlaw.data.text import Text
from eigenlaw.spectra.groups import Groups
from eigenlaw.spectra.moments import Moments
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.engine.call import call
from eigenlaw.study.engine.digests import Digests
from eigenlaw.study.engine.receipts import read_receipt, receipt_path
from eigenlaw.study.engine.recipe import Recipe, fingerprint, recipe_code
from eigenlaw.study.location import PACKAGE

TYPES: dict[str, Any] = {"Spectrum": Spectrum, "Text": Text, "PackedMoments": Moments.unpack, "Groups": Groups}
_PACKAGES = ("numpy", "scipy", "torch", "transformers", "tokenizers", "matplotlib")


def run(recipe: Recipe, device: str = "cpu") -> float:
    """Returns the seconds that the job took."""
    start = time.monotonic()
    inputs = {key: read_receipt(key) or {} for key in recipe["inputs"]}
    recipe["inputs"] = {key: receipt.get("fingerprint") for key, receipt in inputs.items()}
    receipt_path(recipe["job"]).unlink(missing_ok=True)
    for path in recipe["outputs"]:
        remove_partials(Path(path))
    with on_device(device) as used:
        call(recipe, TYPES)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    seconds = time.monotonic() - start
    receipt = {
        "fingerprint": fingerprint(recipe),
        "inputs": {key: receipt.get("outputs") for key, receipt in inputs.items()},
        "outputs": {path: Digests().of(path) for path in recipe["outputs"]},
        "device": used,
        "packages": {name: str(sys.modules[name].__version__) for name in _PACKAGES if name in sys.modules},
        "seconds": round(seconds, 2),
        "peak_memory_mb": round(peak),
    }
    write_json(receipt_path(recipe["job"]), receipt, recipe)
    return seconds


def main(order: Path) -> int:
    content = json.loads(order.read_text(encoding="utf-8"))
    recipe = content["recipe"]
    if Digests().of(PACKAGE) != content["package"]:  # the code was edited after the job was planned
        recipe["code"] = recipe_code(recipe["functions"])
    try:
        seconds = run(recipe, content["device"])
    except (InputError, OSError) as error:
        print(f"{recipe['job']} failed: {error}", file=sys.stderr)
        return 2
    print(f"{recipe['job']} took {seconds:.1f} s", file=sys.stderr)
    return 0


if __name__ == "__main__":
    # A job is short, and much of it is imports: collecting their garbage and unloading them would add a quarter.
    gc.set_threshold(200_000)
    code = main(Path(sys.argv[1]))
    gc.freeze()
    sys.exit(code)
