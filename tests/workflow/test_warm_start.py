"""A job that is forked from a server behaves as one that starts by itself."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every job starts by itself")

JOB, PATH = "spectra/monomials_d128_draw0", "results/spectra/monomials_d128_draw0.npz"
TELL = "print('forked' if 'eigenlaw.study.engine.warm' in sys.orig_argv else 'alone', os.environ['OMP_NUM_THREADS'])"


def test_either_start_gives_the_same_numbers_and_the_threads_asked_for(checkout, built):
    checkout.before_job(JOB, TELL)
    for threads, start in ((1, "forked"), (2, "alone")):
        (checkout.root / PATH).unlink()
        checkout.run(PATH, "--set-threads", f"random_features={threads}")
        assert f"{start} {threads}\n" in (checkout.root / f"results/logs/{JOB}.log").read_text()
        assert checkout.numbers(PATH) == pytest.approx(built.numbers(PATH), rel=1e-6)


def test_code_that_is_edited_during_a_run_is_not_served_from_memory(checkout, built):
    """Both jobs call functions of one module, which the server has imported by the time of the edit."""
    file, weights = "src/eigenlaw/study/jobs/features.py", "representations/weights_d128_draw0"
    old, new = "preactivation_gram(*_layer(inputs, weights, lecture))", "4 * preactivation_gram(inputs, weights)"
    edit = f"text = open({file!r}).read(); open({file!r}, 'w').write(text.replace({old!r}, {new!r}))"
    checkout.before_job(weights, edit)
    for path in (PATH, f"results/{weights}.npz"):
        (checkout.root / path).unlink()
    checkout.snakemake(PATH)
    assert checkout.numbers(PATH, "y^1") == pytest.approx(4 * built.numbers(PATH, "y^1"))


@pytest.mark.parametrize("victim", ["client", "job"])
def test_no_process_outlives_a_killed_job(checkout, victim):
    (checkout.root / PATH).unlink()
    tell = "open('new', 'w').write(str(os.getpid())); os.rename('new', 'pid')"
    checkout.before_job(JOB, f"{tell}; import time; time.sleep(300)")
    run = subprocess.Popen(checkout.command(PATH), cwd=checkout.root, stderr=subprocess.PIPE, text=True)
    while not (checkout.root / "pid").exists():
        assert run.poll() is None
        time.sleep(0.05)
    family = psutil.Process(run.pid).children(recursive=True)
    (client,) = [each.pid for each in family if "-I" in each.cmdline()]
    os.kill(client if victim == "client" else int((checkout.root / "pid").read_text()), signal.SIGKILL)
    printed = run.communicate(timeout=60)[1]
    assert run.returncode != 0 and ("the job was killed" in printed) == (victim == "job")
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(family, timeout=3)[1])
