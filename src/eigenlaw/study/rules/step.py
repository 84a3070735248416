"""A step ties one rule to one Python function, and gives that rule's directives their values from the sample sheet.

Each input and each param of the rule is an argument of the function, under the same name. The shell command hands them
over as Snakemake has resolved them, so whatever a user writes into a rule is what the function gets.
"""

import inspect
import os
import re
import shlex
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient, local

from eigenlaw.base.errors import InputError
from eigenlaw.study.engine import arguments, requests, start, state
from eigenlaw.study.engine.arguments import File
from eigenlaw.study.engine.job import Job, UserFile
from eigenlaw.study.engine.own_code import module_folders
from eigenlaw.study.engine.recipe import OWN_PARAMETERS, Context, fingerprint
from eigenlaw.study.engine.warm import server_kind
from eigenlaw.study.rules.sample_sheet import PRESENTED, SampleSheet
from eigenlaw.study.settings.keys import few, flattened, shown

Wildcards = Mapping[str, str]

_BOOKKEEPING = ("code", "checksums", "context", "start", "summary")
_LARGEST_COMPARED = 1_000_000  # bytes: the default of Snakemake's --max-checksum-file-size


class Step:
    """The step of the rule named `rule`, which runs `function`.

    `inputs` are the function's parameters that take files, and all its others are the rule's params. A parameter in
    `nested` takes files inside lists or dicts. It is both an input, with the files, and a param, with their layout.
    `part_of` is a wider rule, whose name after --forcerun forces this rule too.
    """

    def __init__(
        self,
        sheet: SampleSheet,
        rule: str,
        function: Callable[..., Any] | None,
        *,
        inputs: Sequence[str] = (),
        nested: Sequence[str] = (),
        part_of: str | None = None,
    ) -> None:
        self._sheet, self.rule, self._function, self.part_of = sheet, rule, function, part_of
        self.input_names = [*inputs, *nested]
        self.param_names = [name for name in self._parameters() if name not in (*inputs, *OWN_PARAMETERS)]
        self.jobs: list[Job] = []
        self.is_forced = False
        self._patterns: list[str] = []
        self._settings: dict[str, Callable[[Wildcards], Any]] = {}
        self._replaced: dict[str, Any] = {}
        self._is_copy = False  # whether a user's rule writes elsewhere, where Snakemake's own triggers alone apply
        sheet.steps.append(self)

    @property
    def outputs(self) -> list[str]:
        """The paths that this step's jobs write."""
        return [path for job in self.jobs for path in job.outputs]

    # The directives of a rule.

    def input(self, name: str) -> Callable[[Wildcards], Any]:
        """The file or files that the study plans for the argument `name`."""

        def files(wildcards: Wildcards) -> Any:
            job = self._job(wildcards)
            value = self._argument(job, name)
            paths = [self._marked(job, file) for file in arguments.planned_files(value) if self._can_declare(file)]
            return paths[0] if paths and isinstance(value, File) else paths

        return files

    def audit(self, wildcards: Wildcards) -> Any:
        """The rule's `audit` input, which makes the job run if it must and Snakemake could not tell."""
        job, sheet = self._job(wildcards), self._sheet
        is_audited = not (sheet.command.is_node or self._is_copy)
        if is_audited and (self.is_forced or sheet.audit.fails(job, sheet.command.trusts_records)):
            return local(sheet.failed_audit)
        return ancient(local(str(state.FAILED_AUDIT)))

    def writes(self, pattern: str) -> str:
        """The output `pattern`, narrowed to this step's jobs. The first pattern says which jobs those are."""
        if not self._patterns:
            regex = re.compile(re.sub(r"\\\{\w+\\\}", ".+", re.escape(pattern)))
            self.jobs = self._sheet.claim(lambda job: self._runs(job) and bool(regex.fullmatch(job.outputs[0])))
        paths = [re.escape(job.outputs[len(self._patterns)]) for job in self.jobs]
        self._patterns.append(pattern)
        paths += self._sheet.on_request.patterns(self._function)
        return pattern.replace("{results}", f"{{results,(?=(?:{'|'.join(paths)})$)results(?:/sweep/[^/]+)?}}")

    def setting(self, name: str) -> Callable[[Wildcards], Any]:
        """The value that the study plans for the argument `name`, in a dict under that name (see `recipe`)."""
        return self._settings.setdefault(name, lambda wildcards: {name: self._value(self._job(wildcards), name)})

    @property
    def bookkeeping(self) -> dict[str, Callable[..., Any]]:
        """The rule's params that are not arguments of its function.

        A change of `code` or `checksums` reruns the job. The other three take the rule's `input` or `output`, and
        Snakemake does not compare such params between runs.
        """
        functions = (self._code, self._checksums, self._context, self._start, self._summary)
        return dict(zip(_BOOKKEEPING, functions, strict=True))

    def threads(self, wildcards: Wildcards) -> int:
        return self._job(wildcards).cost.threads

    def priority(self, wildcards: Wildcards) -> int:
        """The job's priority: the seconds of the longest chain of jobs that starts with it."""
        return round(self._sheet.chains[self._job(wildcards)])

    @property
    def resources(self) -> dict[str, Callable[..., int]]:
        """The rule's `resources`: the memory, minutes and GPUs of each job."""

        def gpus(wildcards: Wildcards) -> int:
            return int(self._device(self._job(wildcards)) == "cuda")

        def memory(wildcards: Wildcards, attempt: int) -> int:
            job = self._job(wildcards)
            return requests.memory_mb(job.cost, self._sheet.audit.receipt(job), attempt, gpu=bool(gpus(wildcards)))

        def minutes(wildcards: Wildcards, attempt: int) -> int:
            return requests.minutes(self._job(wildcards).cost, attempt)

        return {"mem_mb": memory, "runtime": minutes, "gpu": gpus}

    @property
    def shell(self) -> str:
        """The command that calls the function with the rule's inputs and params."""
        lines = [
            "trap 'exit 0' INT",  # after Ctrl-C, Snakemake would print any other status as the job's error
            "{params.start} <<'END' 2>&1 | tee {log:q} >&2",
            f"function = {self._function_line()}",
            *(f"input.{name} = {{input.{name}!r}}" for name in self.input_names),
            *(f"params.{name} = {{params.{name}!r}}" for name in self.param_names),
            "output = {output!r}",
            *(f"{name} = {{params.{name}!r}}" for name in ("code", "checksums", "context")),
            "END",
        ]
        return "\n".join(lines)

    def labels(self, wildcards: Wildcards) -> dict[str, str]:
        """The labels in Snakemake's own report, which must not show a stale result."""
        job = self._job(wildcards)
        if reason := self._sheet.audit.reason(job):
            raise WorkflowError(f"{job.outputs[0]} is out of date: {reason}. Run the study, with the same overlays.")
        return {"name": job.key}

    def check(self, rule: Any) -> None:
        """Takes note of what a user has set in `rule`, an entry of `rules`, and refuses what no function would get."""
        inputs, params = dict(rule.input.items()), dict(rule.params.items())
        has_audit = inputs.pop("audit", None) is not None
        params = {name: value for name, value in params.items() if name not in (*_BOOKKEEPING, "function")}
        _require_names(rule.rule.name, "input", inputs, self.input_names)
        _require_names(rule.rule.name, "param", params, self.param_names)
        self._replaced = {name: value for name, value in params.items() if value is not self._settings.get(name)}
        self._replaced |= {name: value for name, value in inputs.items() if not callable(value)}
        self._is_copy = Path(rule.output[0]) != self._sheet.audit.place(self._patterns[0])
        if self._is_copy:
            return
        if self._replaced or not has_audit:
            self._sheet.audit.replaced.update(self.jobs)
        if not has_audit and not (self._sheet.command.is_node or self._sheet.command.touches):
            self._refuse_failed_audits(rule.rule.name)

    def _refuse_failed_audits(self, name: str) -> None:
        """Stops the run if a job has failed its audit, since a rule with no `audit` input cannot rerun it."""
        audit = self._sheet.audit
        for job in self.jobs:
            if audit.present(job) and audit.fails(job) and job not in self._sheet.after_forced:
                raise InputError(
                    f"{audit.present(job)[0]} may be out of date: {audit.reason(job)}. "
                    f"Snakemake cannot tell, since rule {name} has no `audit` input. Run with --forcerun {name}."
                )

    # The jobs and their arguments.

    def _parameters(self) -> list[str]:
        assert self._function
        return list(inspect.signature(self._function).parameters)

    def _function_line(self) -> str:
        return repr(arguments.address_of(self._function))

    def _runs(self, job: Job) -> bool:
        return job.function is self._function

    def _argument(self, job: Job, name: str) -> Any:
        if name in job.arguments:
            return job.arguments[name]
        return inspect.signature(job.function).parameters[name].default

    def _job(self, wildcards: Wildcards) -> Job:
        try:
            return self._sheet.job(self._patterns[0].format(**{"results": "results", **wildcards}))
        except KeyError as error:
            raise WorkflowError(f"the output of a copy of rule {self.rule} needs the wildcard {error}") from None
        except InputError as error:
            raise WorkflowError(str(error)) from None

    def _value(self, job: Job, name: str) -> Any:
        """The argument as plain data, with each file's position in the input of the same name."""
        value = self._argument(job, name)
        positions = {file: position for position, file in enumerate(arguments.planned_files(value))}
        return arguments.encoded(value, lambda file: {arguments.delivery(file): positions[file]})

    def _device(self, job: Job) -> str:
        return str(self._sheet.config.settings["device"]) if job.cost.accelerated else "cpu"

    def _can_declare(self, file: File) -> bool:
        """Whether the file can stand in the rule's `input`. A user's file that cannot is still tracked by `checksums`.

        An unpacked archive may know a user's file only by its checksum. And if a file is dated in the future, as one
        from another time zone may be, Snakemake would refuse every output as older than its input.
        """
        return not isinstance(file, UserFile) or self._sheet.is_from_the_past(file.path)

    def _marked(self, job: Job, file: File) -> Any:
        """The file's path. It is `ancient` if only its time has changed, and Snakemake could not tell."""
        path = _path_of(file)
        if self._is_only_newer(job, file):
            path = ancient(path)
        return local(path) if isinstance(file, UserFile) else path  # a module's prefix does not move a user's file

    def _is_only_newer(self, job: Job, file: File) -> bool:
        """Whether the job is up to date, but Snakemake could rerun it because of this input's time."""
        audit, command = self._sheet.audit, self._sheet.command
        if command.is_node or self._is_copy or job in self._sheet.after_forced or audit.receipt(job) is None:
            return False
        path = Path(file.path) if isinstance(file, UserFile) else audit.place(arguments.planned_path(file))
        if not path.exists() or audit.reason(job):
            return False
        if path.is_file() and path.stat().st_size < _LARGEST_COMPARED and audit.is_recorded(job):
            return False  # Snakemake has the checksum
        return not audit.present(job) or audit.is_newer(path, job)

    # The bookkeeping.

    def _code(self, wildcards: Wildcards) -> dict[str, str]:
        return {"code": fingerprint(self._sheet.audit.code(self._job(wildcards)))}

    def _checksums(self, wildcards: Wildcards) -> dict[str, str | None]:
        """The checksum of each user's file that the job reads.

        Snakemake alone would miss an edit that keeps a file's time, or that is inside a folder.
        """
        files = arguments.planned_files(dict(self._job(wildcards).arguments))
        return {_path_of(file): self._sheet.audit.checksum(file) for file in files if isinstance(file, UserFile)}

    def _context(self, wildcards: Wildcards, input: Any, output: Any) -> Context:
        job = self._job(wildcards)
        replaced = [name for name in self.input_names if self._is_replaced(job, name, input[name])]
        return {
            "job": f"copies/{Path(output[0]).stem}_{fingerprint(output[0])}" if self._is_copy else job.key,
            "rule": self.rule,
            "run": self._sheet.run,
            "results": self._sheet.audit.results.as_posix(),
            "device": self._device(job),
            "module_folders": module_folders(),
            "own_functions": list(arguments.own_functions(job.arguments)),
            "replaced_inputs": replaced,
            "undeclared_inputs": self._undeclared(job, [name for name in self.input_names if name not in replaced]),
        }

    def _is_replaced(self, job: Job, name: str, given: str | list[str]) -> bool:
        files = arguments.planned_files(self._argument(job, name))
        declared = [self._place(file) for file in files if self._can_declare(file)]
        return ([given] if isinstance(given, str) else list(given)) != declared

    def _undeclared(self, job: Job, names: list[str]) -> dict[str, str | list[str]]:
        """The whole value of each of these inputs that has a file which the rule cannot declare."""
        found: dict[str, str | list[str]] = {}
        for name in names:
            value = self._argument(job, name)
            files = arguments.planned_files(value)
            if not all(map(self._can_declare, files)):
                found[name] = self._place(value) if isinstance(value, File) else list(map(self._place, files))
        return found

    def _place(self, file: File) -> str:
        """Where the job finds the file. A module's prefix moves only the study's own results."""
        return _path_of(file) if isinstance(file, UserFile) else self._sheet.audit.place(_path_of(file)).as_posix()

    def _start(self, wildcards: Wildcards, input: Any) -> str:
        job, sheet = self._job(wildcards), self._sheet
        kind = "" if sheet.command.is_node else server_kind(job.cost, sheet.audit.code(job))
        server = f"{kind}-{fingerprint([os.getpid(), sheet.run])}" if kind else ""
        conda = os.environ.get("CONDA_PREFIX", "")
        return shlex.join([sys.executable, "-I", "-S", start.__file__, server, str(os.getpid()), conda])

    def _summary(self, wildcards: Wildcards, output: Any) -> str:
        """What Snakemake prints of a job: its file, its settings, and why the file that is there will not do."""
        job, audit = self._job(wildcards), self._sheet.audit
        values = audit.arguments(job) | {name: each for name, each in self._replaced.items() if not callable(each)}
        if job.stage in (*PRESENTED, "archive"):
            values = values.get("settings", {})
        files = {name for name, value in values.items() if arguments.files_in(value)}
        plain = flattened({name: value for name, value in values.items() if name not in files})
        settings = [f"{key}={shown(value)}" for key, value in plain.items() if "$" not in key and key != "rng.seed"]
        lines = [output[0]]
        if settings:
            lines.append(f"Settings: {few(settings, 12, ', ')}")
        has_run = audit.receipt(job) or audit.present(job)
        if has_run and not (self._sheet.command.is_node or self._is_copy) and audit.reason(job):
            lines.append(f"Out of date: {audit.reason(job)}")
        return "\n".join(lines)


class GeneralStep(Step):
    """The step of a rule that takes every job which no earlier rule has, such as those of a user's experiment.

    Its function differs from job to job. So it is a param, and all its arguments go under the one name `arguments`.
    """

    def __init__(self, sheet: SampleSheet, rule: str) -> None:
        super().__init__(sheet, rule, None, nested=["arguments"])

    def function(self, wildcards: Wildcards) -> dict[str, str]:
        """The rule's param `function`: the address of the job's function, in a dict under that name."""
        return {"function": arguments.address_of(self._job(wildcards).function)}

    def _parameters(self) -> list[str]:
        return ["arguments"]

    def _function_line(self) -> str:
        return "{params.function!r}"

    def _runs(self, job: Job) -> bool:
        return True

    def _argument(self, job: Job, name: str) -> Any:
        return dict(job.arguments)


def _require_names(rule: str, kind: str, given: Collection[str], known: list[str]) -> None:
    for name in given:
        if name not in known:
            close = get_close_matches(name, known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"it takes {', '.join(known) or 'none'}"
            raise InputError(f"rule {rule} has the {kind} {name}, which its function does not take; {hint}")
    if missing := [name for name in known if name not in given]:
        raise InputError(
            f"rule {rule} lacks the {kind} {', '.join(missing)}. Give each {kind} by its name; "
            "an `input:` after `with:` replaces all of a rule's inputs."
        )


def _path_of(file: File) -> str:
    """The file's path, relative to the working folder if it lies inside, so that the folder can be renamed."""
    path = Path(arguments.planned_path(file))
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
