"""Which cgroup `judgectl serve` works in, on cgroup v2 under systemd."""

import os
import pwd
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

import host
from harness import SKIP_HEAVY, SLOWDOWN
from serving import OWN_SCOPE, Serving, copy_programs
from test_serve import (  # noqa: F401  (these depend on the cgroup version, so they run here too)
    test_as_pid_1_it_answers_the_calls_that_it_has_before_it_stops,
    test_the_workers_follow_an_ancestors_quota)

# JUDGED_TEST_HEAVY=1 runs them.
pytestmark = pytest.mark.skipif(SKIP_HEAVY, reason="it is too heavy for a slowed machine")

HOG = "hog = b'x' * (200 << 20)\n"
# The shell stays in the cgroup, as a job's script does.
BESIDE_A_SHELL = ["sh", "-c", '"$@"; exit', "-"]


@pytest.fixture(scope="module")
def judgectl():
    with tempfile.TemporaryDirectory(prefix="e2e-") as folder:
        yield copy_programs(Path(folder))


@pytest.fixture(scope="module")
def trainer():
    subprocess.run(["useradd", "--create-home", "trainer"], check=True)
    return pwd.getpwnam("trainer")


def logged_in(user, *variables):
    return ["su", "--login", "--shell", "/bin/sh", user, "--", "-c", 'exec env "$@"', "-", *variables]


def cgroup_of(serving, name):
    [cgroup] = host.cgroups(serving.pid_of(name))
    return cgroup


def check_and_stop(serving):
    assert serving.answers()
    reply = serving.run_code(HOG, memory_limit_MB=64, run_timeout=10 * SLOWDOWN).json
    assert "memory" in reply["run_result"]["stderr"].lower(), reply
    traces = serving.traces()
    os.kill(serving.pid_of("judgectl"), signal.SIGTERM)
    assert serving.exit_status() == 0
    assert not traces.leftover_cgroups() and "judged-launcher:" not in serving.stderr


def test_root_leaves_a_login_session_for_a_scope(judgectl):
    with Serving(judgectl, logged_in("root")) as serving:
        serving.start(*serving.quick())
        assert cgroup_of(serving, "su").name.startswith("session-")
        for name in ("judgectl", "judged", "judge-gateway"):
            assert cgroup_of(serving, name).match("/sys/fs/cgroup/system.slice/run-*.scope/judged-*/daemon")
        check_and_stop(serving)


def test_an_ordinary_user_gets_the_scope_from_their_own_systemd(judgectl, trainer):
    with Serving(judgectl, logged_in("trainer")) as serving:
        serving.start(*serving.quick(socket={}))
        cgroup = cgroup_of(serving, "judged")
        assert f"user@{trainer.pw_uid}.service" in cgroup.parts
        assert cgroup.match("run-*.scope/judged-*/daemon")
        check_and_stop(serving)


def test_a_user_whose_systemd_cannot_be_reached_serves_from_the_session(judgectl, trainer):
    without_bus = logged_in("trainer", "-u", "XDG_RUNTIME_DIR", "-u", "DBUS_SESSION_BUS_ADDRESS")
    with Serving(judgectl, without_bus) as serving:
        serving.start(*serving.quick(socket={}))
        assert cgroup_of(serving, "judged").name.startswith("session-")
        check_and_stop(serving)


def test_a_slurm_job_stays_even_in_a_login_session(judgectl, trainer):
    with Serving(judgectl, logged_in("trainer", "SLURM_JOB_ID=7")) as serving:
        serving.start(*serving.quick(socket={}))
        assert cgroup_of(serving, "judged").name.startswith("session-")
        check_and_stop(serving)


def test_root_does_not_leave_a_jobs_cgroup_but_says_how_it_could(judgectl):
    with Serving(judgectl, [*OWN_SCOPE, *BESIDE_A_SHELL]) as serving:
        said = serving.failed_start(*serving.quick())
    assert "must be alone" in said and f"Delegate=yes {judgectl} serve --listen" in said
