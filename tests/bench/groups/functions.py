"""What function judging costs: a whole submission, and one call."""

import subprocess

from harness import Daemon
from table import Row
from timing import Submitter, seconds_to_spawn

CALLS = 5000
SOLUTION = "def echo(value):\n    return value\n"
EVALUATOR = """
import sys, time
from noj_evaluator_sdk import SolutionRunner, result
runner, count = SolutionRunner(), int(sys.argv[1])
assert runner.call("echo", 0) == 0
start = time.perf_counter()
for n in range(1, count):
    assert runner.call("echo", n) == n
seconds = (time.perf_counter() - start) / (count - 1)
result.accept(details={"cases": [{"hidden": True}], "summary": seconds})
"""
BARE_PIPES = f"""
import os, time
there, back = os.pipe(), os.pipe()
if os.fork() == 0:
    os.close(there[1])
    while line := os.read(there[0], 64):
        os.write(back[1], line)
    os._exit(0)
start = time.perf_counter()
for n in range({CALLS}):
    os.write(there[1], b"%d\\n" % n)
    os.read(back[0], 64)
print((time.perf_counter() - start) / {CALLS})
"""


def measure(rounds):
    submissions, calls = [], []
    with Daemon() as daemon:
        for name, count in {"few": 10, "many": CALLS}.items():
            daemon.bank.add(name, (), evaluator={"source": "evaluator/evaluate.py", "args": [str(count)]})
            (daemon.bank.data_dir / name / "evaluator").mkdir()
            (daemon.bank.data_dir / name / "evaluator" / "evaluate.py").write_text(EVALUATOR)
        empty = daemon.workspace / "empty.py"
        empty.touch()
        judge = Submitter(daemon)
        for _ in range(5):
            judge.submit("few", SOLUTION, "python3")
        for _ in range(rounds):
            whole = sum(judge.seconds("few", SOLUTION, "python3") for _ in range(5)) / 5
            submissions.append(whole / seconds_to_spawn(["/usr/bin/python3", empty], empty, 20))
            call = judge.submit("many", SOLUTION, "python3")["details"]["summary"]
            calls.append(call / float(subprocess.check_output(["/usr/bin/python3", "-c", BARE_PIPES])))
    yield Row("A 10-call function submission, over a bare `python3`", submissions)
    yield Row("A call's round trip, over one through bare pipes in Python", calls)
