"""deploy/quickstart, as root, under sudo and as an ordinary user. The guest has a real sudo, and systemd."""

import re
import shlex
import subprocess

import pytest

from harness import NOBODY, SUM_PYTHON
from quickstart import Quickstart

VERDICTS = {"AC", "WA", "TLE", "MLE", "RE"}


def verdicts_in(output):
    return set(re.findall(r"\.(?:cpp|py) +([A-Z]+) ", output))


def refuse_sudo(quickstart):
    """Puts a sudo on the PATH that only notes what it was asked, in the file that this returns."""
    sudo = quickstart.root / "tools" / "sudo"
    sudo.parent.mkdir(mode=0o755)
    sudo.write_text('#!/bin/sh\necho "$*" >>"$HOME/asked-of-sudo"\nexit 1\n')
    sudo.chmod(0o755)
    quickstart.env["PATH"] = f"{sudo.parent}:{quickstart.env['PATH']}"
    return quickstart.home / "asked-of-sudo"


@pytest.mark.parametrize("through_sudo, level", [(True, "full"), (False, "user")])
def test_it_shows_the_verdicts_and_prints_a_config_that_works(through_sudo, level):
    with Quickstart("nobody", through_sudo) as quickstart:
        asked_of_sudo = refuse_sudo(quickstart)
        output = quickstart.run()
        assert verdicts_in(output) == VERDICTS and f"isolation: {level}" in output
        assert quickstart.daemons_uid() == (0 if through_sudo else NOBODY)
        assert "quickstart stop" in output
        assert (quickstart.home / "work/sum/statement.md").stat().st_uid == quickstart.user.pw_uid
        assert quickstart.user_can_read(quickstart.folder / "bank/data/sum/sum1.ans") != through_sudo

        client = quickstart.printed_client(output)
        assert client.submits_remaining("sum") == 3
        assert client.submit("sum", SUM_PYTHON)["final_status"] == "AC"

        [(sudo, report)] = re.findall(r"^  (sudo )?(.*judgectl.*)$", output, re.MULTILINE)
        assert bool(sudo) == through_sudo
        assert "sum" in subprocess.check_output(shlex.split(report), text=True, user=0 if sudo else NOBODY)
        assert not asked_of_sudo.exists()

        # The user stops a daemon of their own by themselves, and root's through sudo.
        quickstart.env["JUDGED_QUICKSTART_DIR"] = str(quickstart.folder)
        quickstart.through_sudo = False
        stopping = quickstart.attempt("stop")
        if through_sudo:
            starting = quickstart.attempt()
            quickstart.through_sudo = True
            assert stopping.returncode == 2 and "cannot stop" in stopping.stderr
            assert starting.returncode == 2 and "belongs to root" in starting.stderr
            assert asked_of_sudo.read_text().endswith(f" {(quickstart.folder / 'judged.pid').read_text()}")
        else:
            assert "Stopped judged" in stopping.stdout and not asked_of_sudo.exists()


def test_without_user_namespaces_it_says_how_to_name_landlock():
    container = ["bwrap", "--dev-bind", "/", "/", "--unshare-user", "--disable-userns"]
    with Quickstart("nobody") as quickstart:
        quickstart.env["XDG_STATE_HOME"] = str(quickstart.home / "state")
        quickstart.folder = quickstart.home / "state/judged-quickstart"
        refused = quickstart.attempt(wrapper=container)
        assert refused.returncode == 2 and "`user` cannot be had" in refused.stderr
        [advice] = re.findall(r"(\w+)=(\w+) deploy/quickstart", refused.stderr)

        quickstart.env.update([advice])
        done = quickstart.attempt(wrapper=container)
        assert done.returncode == 0, done.stderr
        assert verdicts_in(done.stdout) == VERDICTS and "isolation: landlock" in done.stdout
        assert quickstart.daemons_uid() == NOBODY


def test_it_can_be_repeated_and_stopped():
    with Quickstart("root") as quickstart:
        socket = quickstart.root / "elsewhere" / "judged.sock"
        quickstart.env["JUDGED_QUICKSTART_SOCKET"] = str(socket)
        client = quickstart.printed_client(quickstart.run())
        assert socket.is_socket()
        client.submit("sum", SUM_PYTHON)

        assert "Stopped the earlier daemon" in quickstart.run()
        assert client.submits_remaining("sum") == 2

        assert "Stopped judged" in quickstart.run("stop")
        assert "judged" in client.refusal("list_problems")
        assert "not running" in quickstart.run("stop")


def test_it_leaves_a_folder_of_other_files_alone():
    with Quickstart("root") as quickstart:
        precious = quickstart.folder / "bank" / "problems.json"
        precious.parent.mkdir(parents=True)
        precious.write_text("{}")
        done = quickstart.attempt()
        assert done.returncode == 2 and "JUDGED_QUICKSTART_DIR" in done.stderr
        assert precious.read_text() == "{}"


def test_it_says_why_the_daemon_did_not_start():
    with Quickstart("root") as quickstart:
        (quickstart.checkout / "config" / "judged.yaml").write_text("locale: klingon\n")
        done = quickstart.attempt()
        assert done.returncode == 2 and "did not start" in done.stderr and "locale" in done.stderr
