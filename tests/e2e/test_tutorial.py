"""Runs the `sh` blocks of docs/tutorial.md in one shell, and holds what each prints against the page.

The page starts from deploy/quickstart, which test_quickstart.py covers. A daemon with the same layout stands
in for that one here.
"""

import contextlib
import os
import re
import signal
import socket
import subprocess

from harness import BASE_ENV, BIN, PYTHON_ONLY, REPO, TIMEOUT

STEP = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.DOTALL | re.MULTILINE)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def without_measurements(text):
    text = re.sub(r"\d+\.\d{3} +\d+ ", "TIME MEMORY ", text)
    text = re.sub(r"Python 3\.\S+", "Python 3", text)
    return re.sub(r" +", " ", text)


def is_shown_by(printed, shown):
    pattern = ".*".join(map(re.escape, re.split(r"(?m)^…\n|…", without_measurements(shown))))
    return re.fullmatch(pattern, without_measurements(printed), re.DOTALL)


def run_shell(script, folder):
    """What it printed. Whatever it left in the background is ended."""
    with (folder / "printed").open("w+", encoding="utf-8") as printed:
        shell = subprocess.Popen(["bash", "-euo", "pipefail", "-c", script], cwd=REPO, start_new_session=True,
                                 env={**BASE_ENV, "TMPDIR": str(folder)},
                                 stdin=subprocess.DEVNULL, stdout=printed, stderr=printed)
        try:
            status = shell.wait(TIMEOUT)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
        printed.seek(0)
        assert status == 0, printed.read()
        return printed.read()


def test_the_commands_print_what_the_page_shows(daemon):
    daemon.start({**PYTHON_ONLY, "locale": "en"})
    page = (REPO / "docs" / "tutorial.md").read_text("utf-8")
    for written, here in (("/var/lib/judged-quickstart", daemon.root), ("$PWD/build/bin", BIN),
                          (":3001", f":{free_port()}"), ("8000", free_port())):
        assert written in page
        page = page.replace(written, str(here))
    steps = STEP.findall(page)
    assert "```" not in STEP.sub("", page), "a block is neither commands nor their output"

    outputs = run_shell("printf '\\f'\n".join(commands for commands, _ in steps), daemon.root).split("\f")

    for (commands, shown), printed in zip(steps, outputs, strict=True):
        assert is_shown_by(printed, shown), f"{commands}\nprinted:\n{printed}\nbut the page shows:\n{shown}"
