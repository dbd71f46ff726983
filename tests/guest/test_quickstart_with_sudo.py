"""deploy/quickstart as an ordinary user who may use sudo, with systemd and cgroup v2."""

import re
import subprocess
from pathlib import Path

import pytest

from harness import SKIP_HEAVY, SUM_PYTHON
from quickstart import Quickstart


@pytest.mark.skipif(SKIP_HEAVY, reason="it is too heavy for a slowed machine")
def test_an_ordinary_user_gets_a_daemon_and_a_working_config():
    subprocess.run(["groupadd", "--gid", "2000", "evaluator"], check=True)
    subprocess.run(["useradd", "--uid", "2000", "--gid", "2000", "evaluator"], check=True)
    Path("/etc/sudoers.d/evaluator").write_text("evaluator ALL=(ALL) NOPASSWD: ALL\n")

    with Quickstart("evaluator") as quickstart:
        output = quickstart.run()
        assert re.search(r"ac\.cpp +AC ", output) and re.search(r"ac\.py +AC ", output), output
        client = quickstart.printed_client(output)
        assert client.submit("sum", SUM_PYTHON)["final_status"] == "AC"
        assert not quickstart.user_can_read(quickstart.folder / "bank/data/sum/sum1.ans")
        assert "Stopped judged" in quickstart.run("stop")
        assert "judged" in client.refusal("list_problems")
