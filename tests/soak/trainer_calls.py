"""A trainer's calls to the gateway, each with the answer that it must get."""

from collections.abc import Callable
from dataclasses import dataclass, field

from harness import SUM_CPP, SUM_PYTHON

# Each has its run_result's status and return code.
HOSTILE = {
    "spins": ("while True: pass", "TimeLimitExceeded", None),
    "hogs memory": ("all = b'x' * (1 << 30)", "Finished", -9),
    "floods": ("while True: print('x' * 99999)", "Finished", -9),
    "fills its folder": ("file = open('big', 'wb')\nwhile True: file.write(bytes(1 << 20))", "Finished", -9),
    "forks": ("import os, time\ntry:\n  while os.fork(): pass\n  time.sleep(60)\nexcept OSError: exit(3)",
              "Finished", 3),
    "makes a forbidden call": ("import os\nos.chroot('.')", "Finished", -31),
    "kills all": ("import os\ntry: os.kill(-1, 9)\nfinally: os.kill(os.getpid(), 9)", "Finished", -9)}
PREFIXES = {"python": "", "imports": "import collections, itertools, json, random, re, statistics, typing\n",
            "numpy": "import numpy\n"}
SHARES = {"python": 60, "imports": 15, "numpy": 3, "cpp": 8, "raises": 2, "piston": 3, "judge0": 3, "own": 3,
          "hangs up": 2, "hostile": 1}


@dataclass
class Call:
    kind: str
    path: str
    body: dict
    is_right: Callable = field(repr=False)
    patience: float | None = None  # seconds after which its caller hangs up


def run_code(kind, code, expected, patience=None, **fields):
    def is_right(reply):
        return expected.items() <= (reply["run_result"] or {}).items()
    return Call(kind, "/run_code", {"language": "python", "code": code, **fields}, is_right, patience)


def call_of(kind, chance):
    number = chance.randrange(10**9)
    given, answer, code = f"{number} 1\n", f"{number + 1}\n", f"{SUM_PYTHON}# {number}\n"
    right = {"status": "Finished", "return_code": 0, "stdout": answer}
    if kind in PREFIXES:
        return run_code(kind, PREFIXES[kind] + code, right, stdin=given)
    if kind == "cpp":
        return run_code(kind, f"{SUM_CPP}// {number % 20}", right, stdin=given, language="cpp")
    if kind == "raises":
        return run_code(kind, code + "1 / 0", right | {"return_code": 1}, stdin=given)
    if kind == "hangs up":
        sleeper = code + ("import time\ntime.sleep(60)" if number % 50 == 0 else "")
        return run_code(kind, sleeper, right, chance.uniform(0, 3), stdin=given)
    if kind == "piston":
        body = {"language": "python", "files": [{"content": code}], "stdin": given}
        return Call(kind, "/api/v2/execute", body, lambda reply: reply["run"]["output"] == answer)
    if kind == "judge0":
        body = {"language_id": 71, "source_code": code, "stdin": given, "expected_output": answer}
        return Call(kind, "/submissions?wait=true", body, lambda reply: reply["status"]["id"] == 3)
    if kind == "own":
        tests = [{"input": given, "expectedOutput": each} for each in (answer, "wrong")]
        body = {"language": "python", "source": code, "tests": tests}
        return Call(kind, "/v1/run", body, lambda reply: (reply["verdict"], reply["passed"]) == ("WA", 1))
    deed, (code, status, return_code) = chance.choice(list(HOSTILE.items()))
    return run_code(deed, code, {"status": status, "return_code": return_code}, memory_limit_MB=64,
                    run_timeout=0.1 if deed == "spins" else 10)


def calls(chance):
    """Without end."""
    while True:
        yield call_of(chance.choices(list(SHARES), SHARES.values())[0], chance)
