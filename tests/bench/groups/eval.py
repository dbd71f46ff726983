"""judgectl eval beside one plain python3 for each sample, and its memory as the samples grow."""

import gzip
import json
import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmark_sets import humaneval, jsonl
from harness import BIN, PYTHON_ONLY, REPO, Daemon
from table import Row
from timing import seconds_to_spawn, timed

WORKERS = 2
DATA = Path(os.environ.get("JUDGED_TEST_DATA", REPO.parent / "shared" / "data"))
HUMANEVAL = DATA / "humaneval" / "HumanEval.jsonl.gz"
HUMANEVAL_PLUS = DATA / "evalplus" / "HumanEvalPlus.jsonl.gz"


def write_set(daemon, tasks, copies=1):
    (daemon.root / "problems").write_text(jsonl(tasks))
    samples = ({"task_id": task["task_id"], "completion": task["canonical_solution"]} for task in tasks)
    (daemon.root / "samples").write_text("".join(jsonl([sample]) * copies for sample in samples))


def start_eval(daemon):
    (daemon.root / "out").unlink(missing_ok=True)
    return subprocess.Popen([BIN / "judgectl", "eval", "problems", "samples", "--out", "out", "--json",
                             "--socket", daemon.socket], cwd=daemon.root, stdout=subprocess.PIPE)


def finish_eval(process):
    summary = json.loads(process.communicate()[0])
    if process.returncode != 0 or summary["passed"] != summary["total"]:
        raise RuntimeError(f"right samples did not pass: {summary}")


def run_plainly(programs):
    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(lambda program: seconds_to_spawn(["/usr/bin/python3", program], os.devnull), programs))


def ratios(daemon, tasks, rounds):
    write_set(daemon, tasks)
    programs = [daemon.root / f"task{number}.py" for number in range(len(tasks))]
    for program, task in zip(programs, tasks):
        program.write_text("{prompt}{canonical_solution}\n{test}\ncheck({entry_point})\n".format(**task))
    return [timed(lambda: finish_eval(start_eval(daemon))) / timed(run_plainly, programs)
            for _ in range(rounds)]


def ratios_to_evalplus(daemon, harness, rounds):
    """Both sides have computed the expected values before the first round."""
    tasks = [*map(json.loads, gzip.open(HUMANEVAL_PLUS))]
    write_set(daemon, tasks)
    samples = shutil.copy(daemon.root / "samples", daemon.root / "samples.jsonl")
    env = {**os.environ, "HUMANEVAL_OVERRIDE_PATH": str(daemon.root / "problems")}

    def run_harness():
        for earlier in daemon.root.glob("*eval_results.json"):
            earlier.unlink()
        subprocess.run([harness, "--dataset", "humaneval", "--samples", samples, "--parallel", str(WORKERS)],
                       env=env, check=True, capture_output=True)

    return [timed(lambda: finish_eval(start_eval(daemon))) / timed(run_harness)
            for _ in range(rounds + 1)][1:]


def peak_megabytes(daemon, samples):
    """From /proc, as the peak that wait4 reports includes this process's own."""
    write_set(daemon, [*map(humaneval, range(100))], samples // 100)
    process = start_eval(daemon)
    peak = 0
    while found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
        peak = int(found[1]) * 1024 / 1e6
        time.sleep(0.1)
    finish_eval(process)
    return peak


def measure(rounds):
    real = HUMANEVAL.exists()
    tasks = [*map(json.loads, gzip.open(HUMANEVAL))] if real else [*map(humaneval, range(164))]
    with Daemon() as daemon:
        daemon.bank.add("sum")
        daemon.start(PYTHON_ONLY, WORKERS)
        name = "HumanEval" if real else "164 made-up tasks (HumanEval was not found)"
        yield Row(f"`eval` of {name}, over a bare `python3` for each task", ratios(daemon, tasks, rounds))
        if (harness := shutil.which("evalplus.evaluate")) and HUMANEVAL_PLUS.exists():
            yield Row("`eval` of HumanEval+, over EvalPlus's harness",
                      ratios_to_evalplus(daemon, harness, rounds))
        for samples in (1_000, 10_000):
            yield Row(f"Memory of `eval` with {samples:,} samples", [peak_megabytes(daemon, samples)], " MB")
