"""`python -m benchmarks [PART...]` runs some of the `PARTS`; by default all."""

import sys
from importlib import import_module

PARTS = ("study", "speed", "tables", "scale", "estimators", "training", "curves", "networks")

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    sys.exit(max(import_module(f"benchmarks.{part}").main([]) or 0 for part in sys.argv[1:] or PARTS))
