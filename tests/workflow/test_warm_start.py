"""A job that is forked from a server behaves as one that starts by itself."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every job starts by itself"),
]

JOB, PATH = "spectra/monomials_d128_draw0", "results/spectra/monomials_d128_draw0.npz"
TELL = "print('forked' if sys.argv[1:] else 'alone', os.environ['OMP_NUM_THREADS'])"


def test_either_start_gives_the_same_numbers_and_the_threads_asked_for(checkout, built):
    checkout.before_job(JOB, TELL)
    for threads, start in ((1, "forked"), (2, "alone")):
        (checkout.root / PATH).unlink()
        checkout.run(PATH, "--set-threads", f"random_features={threads}")
        assert f"{start} {threads}\n" in (checkout.root / f"results/logs/{JOB}.log").read_text()
        assert checkout.numbers(PATH) == pytest.approx(built.numbers(PATH), rel=1e-6)


def test_code_that_is_edited_during_a_run_does_not_get_a_receipt_for_the_edit(checkout, built):
    """Both jobs call functions of one module, which a server may have imported by the time of the edit."""
    file, weights = "src/eigenlaw/study/jobs/features.py", "representations/weights_d128_draw0"
    old, new = "preactivation_gram(*_layer(inputs, weights, lecture))", "4 * preactivation_gram(inputs, weights)"
    edit = f"text = open({file!r}).read(); open({file!r}, 'w').write(text.replace({old!r}, {new!r}))"
    hook = checkout.before_job(weights, edit)
    for path in (PATH, f"results/{weights}.npz"):
        (checkout.root / path).unlink()
    first = checkout.snakemake(PATH)
    hook.unlink()
    if checkout.numbers(PATH, "y^1") == pytest.approx(built.numbers(PATH, "y^1")):
        assert first.returncode != 0 and f"Still out of date: {PATH}" in first.stdout
        checkout.run(PATH)
    assert checkout.numbers(PATH, "y^1") == pytest.approx(4 * built.numbers(PATH, "y^1"))


def test_an_edit_that_is_undone_while_a_server_holds_it_is_not_kept(checkout, built):
    file = "src/eigenlaw/study/jobs/features.py"
    old, new = "preactivation_gram(*_layer(inputs, weights, lecture))", "4 * preactivation_gram(inputs, weights)"
    swap = f"text = open({file!r}).read(); open({file!r}, 'w').write(text.replace(%r, %r))"
    hook = checkout.before_job(JOB, swap % (new, old))
    hook.write_text(f"{hook.read_text()}if sys.orig_argv[2].endswith('worker.py'):\n    {swap % (old, new)}\n")
    (checkout.root / PATH).unlink()
    assert "Still out of date" in checkout.snakemake(PATH).stdout
    hook.unlink()
    assert checkout.run(PATH) == {JOB}
    assert checkout.numbers(PATH, "y^1") == pytest.approx(built.numbers(PATH, "y^1"))


def test_an_edit_of_the_same_size_and_time_is_run(checkout, built):
    checkout.run(PATH, "--force")  # which leaves bytecode
    file = checkout.root / "src/eigenlaw/data/gaussian.py"
    status = file.stat()
    checkout.edit(file, "** -alpha", "** +alpha")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    checkout.run("results/data/gaussian_v256.npz")
    assert (
        checkout.numbers("results/data/gaussian_v256.npz")[0]
        < 0.01
        < built.numbers("results/data/gaussian_v256.npz")[0]
    )


@pytest.mark.parametrize("victim", ["client", "job"])
def test_no_process_outlives_a_killed_job(checkout, victim):
    (checkout.root / PATH).unlink()
    tell = "open('new', 'w').write(str(os.getpid())); os.rename('new', 'pid')"
    checkout.before_job(JOB, f"{tell}; import time; time.sleep(300)")
    run = checkout.start(PATH, stderr=subprocess.PIPE, text=True)
    while not (checkout.root / "pid").exists():
        assert run.poll() is None
        time.sleep(0.05)
    family = psutil.Process(run.pid).children(recursive=True)
    (client,) = [each.pid for each in family if "-I" in each.cmdline()]
    os.kill(client if victim == "client" else int((checkout.root / "pid").read_text()), signal.SIGKILL)
    printed = run.communicate(timeout=60)[1]
    assert run.returncode != 0 and ("the job was killed" in printed) == (victim == "job")
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(family, timeout=3)[1])
