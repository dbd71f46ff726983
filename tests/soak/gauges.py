"""What a daemon holds, and whether that grows."""

import contextlib
import os
import re
import time
from pathlib import Path

import host
from harness import wait_until

# How far each may rise at rest. Memory has SQLite's page cache and the allocator's free lists.
ALLOWED_AT_REST = {"memory_kb": 8192, "descriptors": 0, "mounts": 0, "cgroups": 0, "processes": 0}


def own_cgroups(daemon):
    """The folders `judged-N`. They are found through the daemon's sandboxes, so it must have some."""
    found = set()
    for pid in host.descendants(daemon.process.pid):
        with contextlib.suppress(*host.GONE):
            found |= host.daemon_cgroups(pid)
    return found


def read_gauges(daemon, cgroups, admin, *other_pids):
    """Totals over the daemon, its helpers and the others, less the descriptor of each entry of a cache."""
    totals = dict.fromkeys(ALLOWED_AT_REST, 0)
    for pid in daemon.process.pid, *host.descendants(daemon.process.pid), *other_pids:
        with contextlib.suppress(OSError):  # it has just ended
            memory = re.findall(r"(?m)^Pss_Anon: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
            totals["memory_kb"] += sum(map(int, memory))
            totals["descriptors"] += len(os.listdir(f"/proc/{pid}/fd"))
            totals["mounts"] += len(Path(f"/proc/{pid}/mounts").read_text().splitlines())
            totals["processes"] += 1
    totals["cgroups"] = sum(1 for folder in cgroups for _ in os.walk(folder))
    totals["descriptors"] -= sum(cache["entries"] for cache in admin.call("status")["caches"].values())
    return totals


def shown(title, reading):
    print(f"{title:>12}", *(f"{name}={value}" for name, value in reading.items()), flush=True)
    return reading


def await_rest(daemon):
    time.sleep(10)  # idle slots last that long, and looking for them is costly
    wait_until(lambda: len(host.descendants(daemon.process.pid)) == 1, "the slots to end")
    time.sleep(1)  # the daemon then shrinks its caches


def growth_at_rest(first, last, programs=1):
    """Each of the programs has an allocator and a database of its own."""
    return [f"{name} at rest rose from {first[name]} to {last[name]}"
            for name, allowed in ALLOWED_AT_REST.items() if last[name] > first[name] + programs * allowed]


def growth_at_work(readings):
    """The number of slots varies with timing, so only a clear rise of the peak counts."""
    half = len(readings) // 2
    peaks = {name: [max(reading[name] for reading in part) for part in (readings[:half], readings[half:])]
             for name in ALLOWED_AT_REST}
    return [f"the peak of {name} at work rose from {early} to {late}"
            for name, (early, late) in peaks.items() if late > 1.5 * early]
