"""Things that befall the machine during a run, none of which may become the program's verdict."""

import os
import resource
import signal
import time

import pytest

import host
from evaluators import add_to_bank
from harness import PYTHON_ONLY, SUM_PYTHON, wait_until


def stall(daemon, until):
    """Stops the daemon alone. Its sandboxes go on."""
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        until()
    finally:
        daemon.process.send_signal(signal.SIGCONT)


def begin_held(daemon, gate, problem_id, code):
    """Submits, and returns once the program waits at the gate."""
    client = daemon.start(gate.python_only).socket_client()
    gate.add_tickets("-")
    client.begin("submit_code", problem_id=problem_id, code=gate.sign_in + gate.wait + code, lang="python3")
    wait_until(gate.is_out_of_tickets, "the program to start")
    return client


def test_a_stalled_daemon_causes_no_tle(daemon, gate):
    daemon.bank.add("loud", [("", "x\n" * 500_000)], time_limit_wall=2)
    client = begin_held(daemon, gate, "loud", "print('x\\n' * 500_000)")

    def wall_time_runs_out():
        gate.open()
        wait_until(lambda: not host.sandboxed_programs(daemon), "the program to be stopped on its full pipe")
    stall(daemon, wall_time_runs_out)
    assert client.settle(client.result())["final_status"] == "AC"
    assert "stood still" in daemon.stderr


def test_a_stalled_daemon_times_out_no_call(daemon, gate):
    add_to_bank(daemon.bank, "called", "result.accept(100 if attempt('f') == 1 else 0)", [("", "")],
                call_timeout_ms=1000)
    client = daemon.start(gate.python_only).socket_client()
    gate.add_tickets("-")
    body = gate.sign_in + f"if not os.path.exists('{gate.folder}/open'): __import__('time').sleep(9)"
    code = f"def f():\n    exec({body!r})\n    return 1\n"
    client.begin("submit_code", problem_id="called", code=code, lang="python3")
    wait_until(gate.is_out_of_tickets, "the call to start")
    stall(daemon, lambda: (time.sleep(1.5), gate.open()))
    assert client.settle(client.result())["score"] == 100


@pytest.mark.parametrize("by_rename", [False, True])
def test_a_test_that_is_replaced_is_judged_in_one_version(daemon, gate, by_rename):
    daemon.bank.add("echo", [("1\n", "1\n")])
    client = begin_held(daemon, gate, "echo", "print(input())")
    for path in (daemon.bank.data_dir / "echo").glob("echo1.*"):
        written = daemon.root / "new" if by_rename else path
        written.write_text("22\n")
        written.rename(path)
    gate.open()
    assert client.settle(client.result())["final_status"] == "AC"


def test_a_run_between_the_edits_of_an_input_and_its_answer_is_repeated(daemon, gate):
    daemon.bank.add("echo", [("1\n", "1\n")])
    client = daemon.start(gate.python_only).socket_client()
    assert client.submit("echo", "print(input())")["final_status"] == "AC"
    gate.add_tickets("-")
    (daemon.bank.data_dir / "echo" / "echo1.in").write_text("2\n")
    client.begin("submit_code", problem_id="echo", code=gate.sign_in + "print(input())", lang="python3")
    wait_until(lambda: gate.is_out_of_tickets() and not host.sandboxed_programs(daemon), "the run to end")
    (daemon.bank.data_dir / "echo" / "echo1.ans").write_text("2\n")
    assert client.settle(client.result())["final_status"] == "AC"


@pytest.mark.heavy
def test_many_tests_need_few_descriptors(daemon):
    daemon.bank.add("many", [(f"{n} 1\n", f"{n + 1}\n") for n in range(300)])
    newest = max(os.stat(path).st_ctime for path in (daemon.bank.data_dir / "many").iterdir())
    client = daemon.start(PYTHON_ONLY).client()
    wait_until(lambda: time.time() > newest + 1.1, "the tests to be old enough for the cache")
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (256, 256))
    assert client.submit("many", SUM_PYTHON)["final_status"] == "AC"


@pytest.mark.parametrize("used_mb, verdict", [(20, "AC"), (66, "MLE")])
@pytest.mark.parametrize("live", [False, True], ids=["copied", "live"])
def test_cold_reads_of_a_mount_neither_count_nor_hide_memory(daemon, gate, live, used_mb, verdict):
    if not live:
        (gate.folder / "tickets").unlink()
    daemon.bank.add("sum", [("1 2", "3")], memory_limit_kb=64 << 10)
    with open(gate.folder / "library", "wb") as library:
        library.write(bytes(50 << 20))
        os.fsync(library.fileno())
        client = daemon.start(gate.python_only).client()
        os.posix_fadvise(library.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    code = (f"import time\nused = b'x' * ({used_mb - 4} << 20)\ntime.sleep(0.05)\ndel used\n"
            f"with open('{gate.folder}/library', 'rb') as file:\n    while file.read(1 << 16): pass\n")
    assert client.submit("sum", code + SUM_PYTHON)["final_status"] == verdict
