"""Throughput from 1 to 8 nodes on jobs that mostly sleep, and what jobs and idle nodes cost Redis."""

import re
import shutil
import time

from cluster import KEYS, Cluster, Redis
from gateway import oj_job
from harness import SUM_PYTHON, wait_until
from table import Row

SIZES = (1, 2, 4, 8)
JOBS_FOR_EACH_NODE = 6
SLEEPER = oj_job("import time; time.sleep(0.5)\n" + SUM_PYTHON)
BURST = 500
IDLE_SECONDS = 4  # one heartbeat


def usage(redis):
    """Commands that nodes sent, those with the ones in scripts, and microseconds of CPU."""
    info = redis("INFO", "commandstats", "cpu")
    calls = {name: int(count) for name, count in re.findall(r"cmdstat_(\S+):calls=(\d+)", info)}
    sent = sum(calls.get(name, 0) for name in ("evalsha", "eval", "xreadgroup"))
    cpu = sum(map(float, re.findall(r"used_cpu_(?:sys|user):(\S+)", info)))
    return sent, sum(calls.values()) - calls.get("info", 0) - calls.get("llen", 0), cpu * 1e6


def cost(redis, units, work, *arguments):
    before = usage(redis)
    work(*arguments)
    return [(after - earlier) / units for earlier, after in zip(before, usage(redis))]


def run_jobs(redis, nodes, job, count):
    ended = redis("LLEN", KEYS + "finished") + count
    ids = [nodes[number % len(nodes)].submit(job) for number in range(count)]
    wait_until(lambda: redis("LLEN", KEYS + "finished") >= ended, "the jobs")
    return ids


def jobs_a_second(redis, nodes):
    start = time.perf_counter()
    ids = run_jobs(redis, nodes, SLEEPER, JOBS_FOR_EACH_NODE * len(nodes))
    rate = len(ids) / (time.perf_counter() - start)
    if any(nodes[0].result(job_id)["verdict"] != "AC" for job_id in ids):
        raise RuntimeError("a right solution was not accepted")
    return rate


def measure(rounds):
    if not shutil.which("redis-server"):
        return
    rounds = range(min(rounds, 3))
    with Redis() as redis, Cluster(redis) as cluster:
        nodes, rates = [], {}
        for size in SIZES:
            nodes += [cluster.node(claim_seconds=20) for _ in range(size - len(nodes))]
            rates[size] = [jobs_a_second(redis, nodes) for _ in rounds]
            yield Row(f"Jobs that sleep 0.5 s, nodes of one worker: {size}", rates[size], "/s")
        yield Row("8 nodes, over 8 times one node", [many / one / 8 for one, many in zip(rates[1], rates[8])])
        busy = [cost(redis, BURST, run_jobs, redis, nodes, oj_job(), BURST) for _ in rounds]
        idle = [cost(redis, IDLE_SECONDS * len(nodes), time.sleep, IDLE_SECONDS) for _ in rounds]
        for what, costs in (("for a job", busy), ("for a second of an idle node", idle)):
            sent, in_all, cpu = map(list, zip(*costs))
            yield Row(f"Redis commands sent {what}", sent, "")
            yield Row(f"Redis commands {what}, with those in scripts", in_all, "")
            yield Row(f"Redis CPU {what}", cpu, " µs")
