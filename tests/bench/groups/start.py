"""How soon a daemon serves a large bank."""

import time
from unittest import mock

from harness import Daemon
from table import Row

PROBLEMS = 5000


def seconds_to_start(daemon):
    """Until the socket accepts, and until it has listed the problems."""
    start = time.perf_counter()
    daemon.start()
    accepting = time.perf_counter() - start
    total = daemon.socket_client().call("list_problems")["total"]
    listing = time.perf_counter() - start
    daemon.stop()
    if total != PROBLEMS:
        raise RuntimeError(f"only {total} of {PROBLEMS} problems were listed")
    return accepting, listing


def measure(rounds):
    with Daemon() as daemon:
        with mock.patch.object(daemon.bank, "save"):  # once is enough
            for number in range(PROBLEMS):
                daemon.bank.add(f"p{number}x")
        daemon.bank.save()
        accepting, listing = zip(*(seconds_to_start(daemon) for _ in range(rounds)))
    yield Row(f"Start on {PROBLEMS:,} problems, until the socket accepts", accepting, " s")
    yield Row("The same, until `list_problems` has answered", listing, " s")
