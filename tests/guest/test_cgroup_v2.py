"""Where judged puts its cgroups on cgroup v2, and that it removes them.

Most tests name a cgroup with --cgroup: under systemd-run, systemd would tidy up and hide a leak.
"""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

import host
from harness import BIN, CGROUP_V2, PYTHON_ONLY, SLOWDOWN, SUM_PYTHON, SYSTEM_PATH, Daemon, wait_until

SLEEPER = "import time\ntime.sleep(10 ** 6)\n"
HOG = "hog = b'x' * (200 << 20)\n"


class DirectDaemon(Daemon):
    """Started without systemd-run, so in pytest's cgroup unless a flag names another."""

    def launch(self, flags, env=None):
        self.run_command([BIN / "judged", *flags])

    def run_command(self, command):
        with self._stderr.open("wb") as sink:
            self.process = subprocess.Popen(command, env={"PATH": SYSTEM_PATH}, cwd="/",
                                            stdin=subprocess.DEVNULL, stdout=sink, stderr=sink)

    def start_in(self, cgroup):
        return self.start(flags=[*self.flags(PYTHON_ONLY), "--cgroup", cgroup])


def children(cgroup):
    return sorted(path for path in cgroup.rglob("*") if path.is_dir())


def is_populated(cgroup):
    return "populated 1" in (cgroup / "cgroup.events").read_text()


def move_processes(source, target):
    for pid in (source / "cgroup.procs").read_text().split():
        (target / "cgroup.procs").write_text(pid)


def is_asleep(pid):
    try:
        return "nanosleep" in Path(f"/proc/{pid}/wchan").read_text()
    except host.GONE:
        return False


def sleeping_program(daemon):
    """Submits a program that never ends, and returns its pid once it runs."""
    daemon.socket_client().begin("submit_code", problem_id="long", code=SLEEPER, lang="python3")
    return wait_until(lambda: next(filter(is_asleep, host.sandboxed_programs(daemon)), None), "the program")


@pytest.fixture
def daemon():
    assert CGROUP_V2
    with DirectDaemon() as fresh:
        fresh.bank.add("sum", tests=[("1 2\n", "3\n")], memory_limit_kb=65536)
        fresh.bank.add("long", tests=[("", "")], time_limit_wall=100 * SLOWDOWN)
        yield fresh


@pytest.fixture
def empty_cgroup():
    """A cgroup beneath pytest's own. Controllers can be handed down only once that holds no process."""
    [own] = host.cgroups(os.getpid())
    runner, empty = own / "runner", own / "empty"
    runner.mkdir()
    move_processes(own, runner)
    (own / "cgroup.subtree_control").write_text("+memory +pids")
    empty.mkdir()
    yield empty
    (empty / "cgroup.kill").write_text("1")
    wait_until(lambda: not is_populated(empty), "the cgroup to empty")
    for cgroup in *reversed(children(empty)), empty:
        cgroup.rmdir()
    (own / "cgroup.subtree_control").write_text("-memory -pids")
    move_processes(runner, own)
    runner.rmdir()


def test_in_a_shared_cgroup_it_refuses_and_prints_a_line_that_works(daemon):
    [own] = host.cgroups(os.getpid())
    message = daemon.failed_start(PYTHON_ONLY)
    assert "systemd-run --scope -p Delegate=yes" in message and "--cgroup" in message
    assert children(own) == []

    line = message[message.index("systemd-run --scope"):].splitlines()[0]
    daemon.run_command(shlex.split(line))
    assert daemon.wait_for_start_or_exit() is None, daemon.stderr
    assert daemon.client().submit("sum", SUM_PYTHON)["final_status"] == "AC"


def test_it_refuses_a_named_folder_that_is_no_cgroup(daemon):
    message = daemon.failed_start(flags=[*daemon.flags(), "--cgroup", daemon.workspace])
    assert str(daemon.workspace) in message
    assert list(daemon.workspace.iterdir()) == []


def test_it_limits_programs_beneath_a_named_cgroup(empty_cgroup, daemon):
    client = daemon.start_in(empty_cgroup).client()
    assert client.submit("sum", SUM_PYTHON)["final_status"] == "AC"
    assert client.submit("sum", HOG)["final_status"] == "MLE"
    [cgroup] = host.cgroups(sleeping_program(daemon))
    assert empty_cgroup in cgroup.parents


def test_sigterm_leaves_nothing(empty_cgroup, daemon):
    program = sleeping_program(daemon.start_in(empty_cgroup))
    daemon.stop()
    assert not host.status_of(program)
    assert children(empty_cgroup) == []
    assert not is_populated(empty_cgroup)


def test_the_next_start_removes_what_kill_9_left(empty_cgroup, daemon):
    sleeping_program(daemon.start_in(empty_cgroup))
    daemon.kill()
    wait_until(lambda: not is_populated(empty_cgroup), "every sandbox to end with the daemon")

    assert daemon.start_in(empty_cgroup).client().submit("sum", SUM_PYTHON)["final_status"] == "AC"
    daemon.stop()
    assert children(empty_cgroup) == []
