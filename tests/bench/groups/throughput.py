"""What a second worker adds, beside what the machine's second core adds without a judge."""

from concurrent.futures import ThreadPoolExecutor

from harness import Daemon
from table import Row
from timing import Submitter, seconds_to_spawn, timed

BUSY = "total = 0\nfor n in range(int(input())):\n    total += n\nprint(total)\n"
STEPS = 1_500_000
TESTS = [(f"{STEPS}\n", f"{STEPS * (STEPS - 1) // 2}\n")] * 20


def run_bare(given, at_once):
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(lambda _: seconds_to_spawn(["/usr/bin/python3", "-c", BUSY], given), TESTS))


def measure(rounds):
    gains, bare_gains = [], []
    with Daemon() as first, Daemon() as second:
        for daemon in (first, second):
            daemon.bank.add("busy", TESTS)
        given = first.bank.data_dir / "busy" / "busy1.in"
        one, two = Submitter(first, workers=1), Submitter(second, workers=2)
        for _ in range(rounds):
            gains.append(one.seconds("busy", BUSY, "python3") / two.seconds("busy", BUSY, "python3"))
            bare_gains.append(timed(run_bare, given, 1) / timed(run_bare, given, 2))
    yield Row("Throughput with 2 workers, over 1 worker, on CPU-bound tests", gains)
    yield Row("The same for bare processes", bare_gains)
