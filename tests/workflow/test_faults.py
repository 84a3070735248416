"""After each fault the next run ends with the numbers of an undisturbed one."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

from eigenlaw.study.engine.receipts import read_receipt, receipt_path

pytestmark = pytest.mark.slow

MODEL = "results/models/small"
SPECTRA = "results/spectra/monomials_d128_draw0.npz"
WEIGHTS = "results/representations/weights_d128_draw0.npz"
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}


@pytest.mark.parametrize("victim", ["job", "snakemake"])
def test_killed_while_training(checkout, built, victim):
    shutil.rmtree(checkout.root / MODEL)
    # The job says who it is, and waits, once it has saved a checkpoint.
    hook = checkout.on_python_start(
        "import os, sys, time\n"
        "def wait(event, arguments):\n"
        "    if event == 'os.mkdir' and 'step_40' in str(arguments[0]):\n"
        "        open('pid.new', 'w').write(str(os.getpid())); os.rename('pid.new', 'pid'); time.sleep(300)\n"
        "sys.addaudithook(wait)\n"
    )
    run = checkout.start(MODEL, start_new_session=True, stderr=subprocess.DEVNULL)
    while not (checkout.root / "pid").exists():
        assert run.poll() is None
        time.sleep(0.1)
    if victim == "job":
        os.kill(int((checkout.root / "pid").read_text()), signal.SIGKILL)
    else:
        os.killpg(run.pid, signal.SIGKILL)
    assert run.wait(60) != 0
    hook.unlink()
    if victim == "snakemake":
        assert "--unlock" in checkout.snakemake(MODEL).stdout
        checkout.run("--unlock")
    assert "training resumes from step" in checkout.snakemake(MODEL).stdout
    for name in ("model.safetensors", "checkpoints/step_0/model.safetensors", "training.json"):
        assert (checkout.root / MODEL / name).read_bytes() == (built.root / MODEL / name).read_bytes()


def test_a_write_that_fails_half_way(checkout, built):
    for path in (SPECTRA, WEIGHTS):
        (checkout.root / path).unlink()
    run = checkout.start(SPECTRA, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000,) * 2), **PIPES)
    assert "weights_d128_draw0 failed" in run.communicate()[0]
    assert run.returncode != 0
    assert not list(checkout.root.glob("results/representations/*weights_d128_draw0*"))
    checkout.run(SPECTRA)
    assert (checkout.numbers(SPECTRA) == built.numbers(SPECTRA)).all()


@pytest.mark.parametrize(
    ("path", "reason"),
    [(WEIGHTS, f"{WEIGHTS} is damaged"), ("results/receipts/spectra/monomials_d128_draw0.json", "its receipt is")],
)
def test_a_truncated_file_is_made_again(checkout, built, path, reason):
    status = (checkout.root / path).stat()
    os.truncate(checkout.root / path, status.st_size // 2)
    os.utime(checkout.root / path, ns=(status.st_atime_ns, status.st_mtime_ns))
    ran = checkout.run(SPECTRA)
    assert "spectra/monomials_d128_draw0" in ran
    assert f"Out of date: {reason}" in ran.output
    assert (checkout.numbers(SPECTRA) == built.numbers(SPECTRA)).all()


def test_an_incomplete_receipt_reruns_its_job_and_another_numpy_is_only_mentioned(checkout):
    edits = {
        "fits/token_zipf": lambda content: content.pop("outputs"),
        "spectra/monomials_d128_draw0": lambda content: content["packages"].update(numpy="1.0.0"),
    }
    for job, edit in edits.items():
        file = checkout.root / receipt_path(job)
        receipt = json.loads(file.read_bytes())
        edit(receipt["content"])
        file.write_text(json.dumps(receipt))
    planned = checkout.planned("fits")
    assert planned == {"fits/token_zipf", "fits/table"}
    assert "its receipt is" in planned.reason("fits/token_zipf")
    assert planned.output.count(f"made with numpy 1.0.0 ({np.__version__} is installed).") == 1


def test_a_receipt_needs_every_key(built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = receipt_path("fits/token_zipf")
    file.parent.mkdir(parents=True)
    whole = json.loads((built.root / file).read_bytes())

    def trusted(receipt):
        file.write_text(json.dumps(receipt))
        return read_receipt("fits/token_zipf") is not None

    def spoilt(mapping, key):
        return [{name: value for name, value in mapping.items() if name != key}, mapping | {key: None}]

    assert trusted(whole)
    for key in ("format_version", "recipe", "content"):
        assert not any(map(trusted, spoilt(whole, key))), key
    for key in whole["content"]:
        assert not any(trusted(whole | {"content": content}) for content in spoilt(whole["content"], key)), key


def test_ctrl_c_is_no_failed_job_and_the_next_run_goes_on(checkout, built):
    (checkout.root / SPECTRA).unlink()
    hook = checkout.before_job("spectra/monomials_d128_draw0", "open('waits', 'w'); import time; time.sleep(300)")
    run = checkout.start(
        SPECTRA, start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **PIPES
    )
    while not (checkout.root / "waits").exists():
        assert run.poll() is None
        time.sleep(0.1)
    os.killpg(run.pid, signal.SIGINT)
    printed = run.communicate(timeout=20)[0]
    assert run.returncode == 130
    assert "Stopped by Ctrl-C" in printed and "Error" not in printed
    hook.unlink()
    assert checkout.run(SPECTRA) == {"spectra/monomials_d128_draw0"}
    assert (checkout.numbers(SPECTRA) == built.numbers(SPECTRA)).all()
