"""Requests on a million log lines, 200,000 submissions and 50,000 problems.

Each is made once, since the first of a kind differs from the next. Meanwhile another run keeps submitting.
"""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import host
from harness import PYTHON_ONLY, SUM_PYTHON, Daemon
from judgectl import Judgectl
from large_stores import add_problems, add_submissions, write_log
from table import Row
from timing import timed

CONFIG = {**PYTHON_ONLY, "constraints": {"max_submits": {"iterative": 1000}}}
BYSTANDERS = itertools.count()


def rows_for(daemon, name, request, *arguments):
    bystander = daemon.socket_client(run_id=f"bystander-{next(BYSTANDERS)}")
    host.forget_peak(daemon.process.pid)
    waits = []
    with ThreadPoolExecutor(1) as thread:
        seconds = thread.submit(timed, request, *arguments)
        while not (waits and seconds.done()):
            waits.append(timed(bystander.submit, "sum", f"{SUM_PYTHON}# {len(waits)}"))
            time.sleep(0.1)
    yield Row(name, [seconds.result()], " s")
    yield Row("The slowest submission meanwhile", [max(waits)], " s")
    yield Row("The daemon's peak memory meanwhile", [host.peak_kb(daemon.process.pid) / 1000], " MB")


def logs(daemon, ctl):
    write_log(daemon, "long", 500_000, problems=500)
    for number in range(500):
        write_log(daemon, f"short-{number}", 1000, problems=100)
    client = daemon.start(CONFIG).socket_client()
    yield from rows_for(daemon, "The first `get_statistics`, on 1,000,000 lines", client.call,
                        "get_statistics")
    yield from rows_for(daemon, "The next `get_statistics`", client.call, "get_statistics")
    yield from rows_for(daemon, "`report`", ctl.run, "report")
    yield from rows_for(daemon, "`report` of one run", ctl.run, "report", "--run", "short-1")
    yield from rows_for(daemon, "`run reset` of one problem, in 500,000 lines", ctl.run,
                        "run", "reset", "long", "--problem", "p1")
    yield from rows_for(daemon, "`run reset` of the rest", ctl.run, "run", "reset", "long")


def ledger(daemon, ctl):
    daemon.start(CONFIG).stop()
    add_submissions(daemon, "long", 200_000, problems=500)
    add_submissions(daemon, "short", 10, problems=5)
    client = daemon.start(CONFIG).socket_client()
    yield from rows_for(daemon, "`submissions`, of 200,000", ctl.run, "submissions")
    yield from rows_for(daemon, "`submissions` of a short run", ctl.run, "submissions", "--run", "short")
    yield from rows_for(daemon, "`run list`", ctl.run, "run", "list")
    client.begin("rejudge", all=True)
    yield from rows_for(daemon, "`rejudge --all`, until it begins", client.receive)
    yield from rows_for(daemon, "`run reset` of 200,000 submissions", ctl.run, "run", "reset", "long")


def bank(daemon, ctl):
    add_problems(daemon.bank, 50_000, tests=20)
    client = daemon.start(CONFIG).socket_client()
    yield from rows_for(daemon, "The first `list_problems`, of 50,000", client.call, "list_problems")
    yield from rows_for(daemon, "The next `list_problems`", client.call, "list_problems")
    yield from rows_for(daemon, "`reload`", ctl.run, "reload")


def measure(_rounds):
    for store in (logs, ledger, bank):
        with Daemon() as daemon:
            daemon.bank.add("sum")
            yield from store(daemon, Judgectl(daemon.root, daemon.socket))
