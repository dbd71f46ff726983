"""deploy/quickstart as an ordinary user who may use sudo, with systemd and cgroup v2."""

import re
import subprocess
from pathlib import Path

import pytest

from harness import SKIP_HEAVY, SUM_PYTHON
from quickstart import Quickstart

pytestmark = pytest.mark.skipif(SKIP_HEAVY, reason="it is too heavy for a slowed machine")


@pytest.fixture(scope="module")
def evaluator():
    subprocess.run(["groupadd", "--gid", "2000", "evaluator"], check=True)
    subprocess.run(["useradd", "--uid", "2000", "--gid", "2000", "evaluator"], check=True)
    Path("/etc/sudoers.d/evaluator").write_text("evaluator ALL=(ALL) NOPASSWD: ALL\n")
    return "evaluator"


def working_client(quickstart, output):
    assert re.search(r"ac\.cpp +AC ", output) and re.search(r"ac\.py +AC ", output), output
    client = quickstart.printed_client(output)
    assert client.submit("sum", SUM_PYTHON)["final_status"] == "AC"
    return client


def test_with_sudo_the_daemon_is_roots_and_the_user_can_stop_it(evaluator):
    with Quickstart(evaluator, through_sudo=True) as quickstart:
        del quickstart.env["JUDGED_QUICKSTART_DIR"]
        quickstart.folder = Path("/var/lib/judged-quickstart")
        client = working_client(quickstart, quickstart.run())
        assert not quickstart.user_can_read(quickstart.folder / "bank/data/sum/sum1.ans")
        quickstart.through_sudo = False
        assert "Stopped judged" in quickstart.run("stop")
        assert "judged" in client.refusal("list_problems")


def test_without_sudo_the_users_manager_gives_it_a_cgroup(evaluator):
    subprocess.run(["systemctl", "start", "user@2000"], check=True)
    with Quickstart(evaluator) as quickstart:
        quickstart.env["XDG_RUNTIME_DIR"] = "/run/user/2000"
        output = quickstart.run()
        assert re.search(r"isolation: user, .* by cgroups", output), output
        client = working_client(quickstart, output)
        assert "Stopped judged" in quickstart.run("stop")
        assert "judged" in client.refusal("list_problems")
