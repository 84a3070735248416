"""Prints the side runs and refits of docs/results.md, and the trial of row weights in docs/estimators.md.

python -m benchmarks.side_runs [SECTION ...] [--results DIR]
"""

import argparse
import time
from pathlib import Path

from benchmarks.side_runs import attention, contexts, depth, final_states, finite_width, row_weights, tails, training
from eigenlaw.base.errors import InputError

SECTIONS = {
    "contexts": contexts.run,
    "attention": attention.run,
    "final_states": final_states.run,
    "finite_width": finite_width.run,
    "tails": tails.run,
    "training": training.run,
    "depth": depth.run,
    "row_weights": row_weights.run,
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.side_runs", description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--results", type=Path, default=Path("results"), metavar="DIR", help="a finished default study")
    options = parser.parse_args(arguments)
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f"there is no section {name!r}; choose from {', '.join(SECTIONS)}")
    for name in options.sections or SECTIONS:
        print(f"## {name}", flush=True)
        start = time.process_time()
        try:
            SECTIONS[name](options.results)
        except InputError as error:
            parser.error(str(error))
        print(f"({time.process_time() - start:.0f} CPU-seconds)\n", flush=True)


if __name__ == "__main__":
    main()
