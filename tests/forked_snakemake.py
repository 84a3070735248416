"""Starting Snakemake by a fork from a process that has imported it.

The tests start it some two hundred times, and its imports take half of a start. Each run is still a process of its
own, and nothing of eigenlaw is loaded before its Snakefile asks.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["snakemake.cli", "snakemake.report", "smart_open", "pandas", "jsonschema", "pytest"])


def run_snakemake(arguments, cwd, environment):
    """What `subprocess.run` would give for `snakemake ARGUMENTS`, with both of its streams as the text `stdout`."""
    with tempfile.NamedTemporaryFile() as log:
        process = _CONTEXT.Process(target=_main, args=(arguments, cwd, environment, log.name))
        process.start()
        process.join()
        return subprocess.CompletedProcess(arguments, process.exitcode, Path(log.name).read_text(encoding="utf-8"))


def _main(arguments, cwd, environment, log):
    from snakemake.cli import main

    assert "eigenlaw" not in sys.modules, "the run would not use the source of its own checkout"
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    with Path(log).open("ab") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    sys.argv = ["snakemake", *arguments]
    main()
