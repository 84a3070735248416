"""A user's own functions, which the config names as "module:function"."""

import os
import sys

FOLDERS = "EIGENLAW_MODULES"  # `eigenlaw study` lists here where it was started, and its overlays' folders


class OwnFunction(str):
    """A name like any other, whose code enters the recipe of each job that has it among its arguments."""


def search_working_folder() -> None:
    """Last, so that no file of the user's hides an installed module."""
    folders = [os.path.realpath("."), *os.environ.get(FOLDERS, "").split(os.pathsep)]
    sys.path += [folder for folder in folders if folder and folder not in sys.path]
