"""judge-gateway with 10,000 idle connections, 3,000 callers at once, and one token's flood."""

import time

import host
from crowd import ask_all, crowd
from gateway import Gateway, oj_job
from harness import PYTHON_ONLY, Daemon
from table import Row
from timing import timed

IDLE = 10_000
CALLERS = 3000
FLOOD = 1000


def resident_kb(gateway):
    return int(host.status_of(gateway.process.pid)["VmRSS"].split()[0])


def with_idle_connections(gateway):
    """The memory of each in KB, and the milliseconds that one more caller's request takes."""
    before = resident_kb(gateway)
    with crowd(gateway, IDLE) as idle:
        ask_all(idle, "GET", "/v1/judge/none/status")
        return (resident_kb(gateway) - before) / IDLE, 1000 * timed(gateway.submit, oj_job())


def burst(gateway):
    """How many callers got no 202, and the seconds until the last answer."""
    with crowd(gateway, CALLERS) as callers:
        start = time.perf_counter()
        replies = ask_all(callers, "POST", "/v1/judge", oj_job())
        return sum(status != 202 for status, _ in replies), time.perf_counter() - start


def guests_wait(gateway):
    """The seconds from one token's POST to its result, before and during another token's flood."""
    gateway.headers = {"Authorization": "Bearer guest"}
    gateway.judge(oj_job())
    alone = timed(gateway.judge, oj_job())
    for _ in range(FLOOD):
        gateway.submit(oj_job("import time; time.sleep(0.02)"), {"Authorization": "Bearer flood"})
    return alone, timed(gateway.judge, oj_job())


def on_a_new_gateway(measure_one, with_tokens=False):
    with Daemon() as daemon, Gateway(daemon) as gateway:
        daemon.bank.add("sum")
        daemon.start(PYTHON_ONLY)
        (daemon.root / "tokens").write_text("flood\nguest\n")
        return measure_one(gateway.start(*["--token-file", daemon.root / "tokens"] * with_tokens))


def measure(rounds):
    def columns(*arguments):
        return map(list, zip(*(on_a_new_gateway(*arguments) for _ in range(min(rounds, 3)))))

    memory, latency = columns(with_idle_connections)
    yield Row(f"The gateway's memory for each of {IDLE:,} idle connections", memory, " KB")
    yield Row("A POST beside them", latency, " ms")
    dropped, seconds = columns(burst)
    yield Row(f"Callers without a 202, of {CALLERS:,} that post at once", dropped, "")
    yield Row("The time until the last has its 202", seconds, " s")
    alone, flooded = columns(guests_wait, True)
    yield Row("A token's wait for a result", alone, " s")
    yield Row(f"The same behind another token's {FLOOD:,} jobs", flooded, " s")
