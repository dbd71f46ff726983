"""Verdicts and throughput with 128 parallel callers of judge-gateway."""

import queue
import time
from concurrent.futures import ThreadPoolExecutor

from gateway import Gateway, oj_job
from harness import SUM_CPP, SUM_PYTHON, TIMEOUT, Daemon
from http_mock import MockServer
from table import Row
from timing import sums

CALLERS = 128
JOBS = 2000
# Uses a fifth of its limit, so that a judge that charged it for the load would show.
BUSY = "import time\nwhile time.process_time() < 0.05:\n    pass\n" + SUM_PYTHON
KINDS = [("cpp", SUM_CPP, "AC")] * 10 + [("python", SUM_PYTHON, "AC")] * 5 + [
    ("cpp", SUM_CPP.replace("a + b", "a - b"), "WA"), ("python", "print(0)", "WA"),
    ("python", "1 / 0", "RE"), ("python", "def", "CE"), ("python", BUSY, "AC")]


def measure(rounds):
    """The jobs are the sample, so it runs once whatever `rounds` is."""
    results = {f"/{number}": queue.Queue() for number in range(JOBS)}

    def take_callback(request):
        results[request.path].put(request.json)
        return 200, ""

    def call(number):
        language, source, expected = KINDS[number % len(KINDS)]
        gateway.submit(oj_job(source, sums(3), language=language, timeLimitMs=250,
                              callback={"finish": f"{site.url}/{number}"}))
        return expected, results[f"/{number}"].get(timeout=TIMEOUT)["verdict"]

    with Daemon() as daemon, Gateway(daemon) as gateway, MockServer(take_callback) as site:
        daemon.bank.add("sum")
        daemon.start()
        gateway.start("--allow-callback", "127.0.0.1")
        start = time.perf_counter()
        with ThreadPoolExecutor(CALLERS) as callers:
            verdicts = list(callers.map(call, range(JOBS)))
        seconds = time.perf_counter() - start
    yield Row(f"Wrong verdicts in {JOBS:,} HTTP jobs from {CALLERS} parallel callers",
              [sum(expected != verdict for expected, verdict in verdicts)], unit="")
    yield Row("False TLEs among them", [sum(verdict == "TLE" for _, verdict in verdicts)], unit="")
    yield Row("Their throughput, with 3 tests each and 2 workers", [JOBS / seconds], unit=" jobs/s")
