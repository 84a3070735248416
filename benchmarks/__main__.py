"""`python -m benchmarks [PART...]` runs the parts `speed`, `scale`, `estimators` and `training`; by default all."""

import sys
from importlib import import_module

PARTS = ("speed", "scale", "estimators", "training")

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    sys.exit(max(import_module(f"benchmarks.{part}").main([]) or 0 for part in sys.argv[1:] or PARTS))
