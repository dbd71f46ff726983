"""The memory and CPU of a daemon that has judged and is now idle."""

import os
import re
import time
from pathlib import Path

import host
from harness import SUM_CPP, SUM_PYTHON, Daemon, wait_until
from table import Row
from timing import Submitter


def megabytes(pids, judge):
    """Proportional set sizes, and the caches' memory files, which no process maps."""
    rollups = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    caches = judge.caches()
    mapped = 1024 * sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", rollups)))
    return (mapped + caches["programs"]["bytes"] + caches["inputs"]["bytes"]) / 1e6


def megabytes_of_copies(pid):
    """The daemon holds each root open. Their pages are in no process's size."""
    roots = [os.statvfs(path) for path in Path(f"/proc/{pid}/fd").iterdir() if (path / "workspace").is_dir()]
    return sum((root.f_blocks - root.f_bfree) * root.f_frsize for root in roots) / 1e6


def cpu_seconds(pids):
    threads = (path for pid in pids for path in Path(f"/proc/{pid}/task").glob("*/schedstat"))
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def measure(rounds):
    with Daemon() as daemon:
        daemon.bank.add("sum")
        judge = Submitter(daemon, workers=2)
        for _ in range(30):  # more programs than an idle daemon keeps
            judge.submit("sum", SUM_CPP, "cpp")
            judge.submit("sum", SUM_PYTHON, "python3")
        wait_until(lambda: len(host.descendants(daemon.process.pid)) == 1, "the slots to end")
        pids = [daemon.process.pid, *host.descendants(daemon.process.pid)]
        time.sleep(1)
        before = cpu_seconds(pids)
        time.sleep(rounds)
        share = (cpu_seconds(pids) - before) / rounds
        yield Row("Memory when idle", [megabytes(pids, judge)], " MB")
        yield Row("The runtimes' copies, besides that", [megabytes_of_copies(daemon.process.pid)], " MB")
        yield Row("CPU when idle", [round(100 * share, 2)], "%")
