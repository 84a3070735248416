"""Running one job from the lines that its rule sends, and writing its receipt."""

import gc
import resource
import sys
import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from eigenlaw.base.atomic import remove, remove_partials
from eigenlaw.base.errors import InputError
from eigenlaw.study.engine import state
from eigenlaw.study.engine.arguments import functions_in, path_in, with_files
from eigenlaw.study.engine.call import CALLER, call
from eigenlaw.study.engine.code_hash import Code
from eigenlaw.study.engine.digests import Digests
from eigenlaw.study.engine.gpus import job_device
from eigenlaw.study.engine.own_code import search_experiment_folders
from eigenlaw.study.engine.receipts import Receipt, forget_record, write_receipt
from eigenlaw.study.engine.recipe import Context, fingerprint, read_lines, recipe_of, stored_recipe
from eigenlaw.study.engine.sources import LOADED

_PACKAGES = ("numpy", "scipy", "torch", "transformers", "tokenizers", "matplotlib")


def main(text: str) -> int:
    """Runs the job that a rule's `text` describes, and returns the exit status: 0, or 2 for bad input or files."""
    gc.set_threshold(200_000)  # collecting the garbage of imports would add a quarter to a short job
    name = "the job"
    try:
        lines = read_lines(text)
        name = lines["context"]["job"]
        seconds = run(lines)
    except (InputError, OSError) as error:
        print(f"{name} failed: {error}", file=sys.stderr)
        return 2
    sys.stderr.write(f"{name} took {seconds:.1f} s\n")  # one write, so that no other job's line splits it
    return 0


def run(lines: dict[str, Any]) -> float:
    """Runs the job, writes its receipt, and returns the seconds that it took.

    The receipt records the code and the files that the job really used, which may differ from the planned ones.
    """
    start = time.monotonic()
    context: Context = lines["context"]
    results, digests = Path(context["results"]), Digests(state.CHECKSUM_MEMO)
    state.date_back()
    forget_record(context["job"], results)
    search_experiment_folders(map(Path, context["module_folders"]))
    for path in lines["checksums"]:
        if not Path(path).exists():
            raise InputError(f"it reads {path}, which is missing; put it back")
    recipe = recipe_of(lines)
    outputs = [Path(path) for path in recipe.outputs]
    for path in outputs:
        remove_partials(path)

    def with_checksums() -> Any:
        return with_files(recipe.arguments, lambda file: file | {"sha256": digests.of(path_in(file))})

    @cache
    def code() -> dict[str, str]:
        """The hashes of the code that ran. Call this after the job, when all of its modules are imported."""
        addresses = [CALLER, recipe.function, *functions_in(recipe.arguments), *context["own_functions"]]
        return Code(memo=state.CODE_MEMO, loaded=LOADED).hashes(addresses)

    def describe() -> dict[str, Any]:
        return stored_recipe(context["job"], recipe.function, code(), arguments, recipe.outputs)

    arguments, scratch = with_checksums(), results / "scratch" / context["job"]
    with job_device(context["device"]) as device:
        call(recipe.function, arguments, outputs, scratch / fingerprint([arguments, lines["code"]]), describe)
    remove(scratch)
    if with_checksums() != arguments:
        raise InputError("a file that it reads changed while it ran; run again")
    receipt = Receipt(
        recipe=describe(),
        replaced=recipe.replaced,
        rule=context["rule"],
        outputs={path: digests.of(path) for path in recipe.outputs},
        device=device,
        packages={name: str(sys.modules[name].__version__) for name in _PACKAGES if name in sys.modules},
        run=context["run"],
        ended=datetime.now(UTC).isoformat(),
        seconds=round(time.monotonic() - start, 2),
        peak_memory_mb=_peak_memory_mb(),
        code=code(),
    )
    # Snakemake records the code and the checksums that were planned. They may have changed since.
    same_files = all(digests.of(path) == planned for path, planned in lines["checksums"].items())
    write_receipt(receipt, results, recorded=same_files and lines["code"] == {"code": fingerprint(code())})
    return receipt.seconds


def _peak_memory_mb() -> int:
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit)
