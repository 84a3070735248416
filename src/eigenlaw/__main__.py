"""`python -m eigenlaw`."""

import sys

from eigenlaw.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
