"""What a Python test costs if it imports numpy, sympy or the modules of verl's wrapper."""

import collections

from harness import SUM_PYTHON, Daemon
from table import Row
from timing import seconds_to_spawn, sums, timed

WRAPPER = ("string re datetime collections heapq bisect copy math random statistics itertools functools "
           "operator io sys json builtins typing").split()
IMPORTS = {"numpy": "import numpy\n", "sympy": "import sympy\n",
           "verl's modules": "import traceback\n" + "".join(f"from {name} import *\nimport {name}\n"
                                                            for name in WRAPPER)}
TESTS = [{"input": given, "answer": answer} for given, answer in sums(100)]


def seconds_for_a_test(client, imports):
    def judge():
        source = {"lang": "python3", "code": imports + SUM_PYTHON, "packages": True}
        reply = client.call("run_job", source=source, judge={"tests": TESTS, "check_syntax": False})
        if reply["final_status"] != "AC":
            raise RuntimeError(f"are numpy and sympy installed? A test gave {reply['points'][:1]}")
    return timed(judge) / len(TESTS)


def measure(rounds):
    over_bare, over_plain = collections.defaultdict(list), []
    with Daemon() as daemon:
        client = daemon.start(workers=1).socket_client()
        script, stdin = daemon.workspace / "main.py", daemon.workspace / "in"
        stdin.write_text("1 2\n")
        for imports in ("", *IMPORTS.values()):
            seconds_for_a_test(client, imports)
        for _ in range(rounds):
            judged = {}
            for name, imports in IMPORTS.items():
                script.write_text(imports + SUM_PYTHON)
                judged[name] = seconds_for_a_test(client, imports)
                bare = seconds_to_spawn(["/usr/bin/python3", script], stdin, 3)
                over_bare[name].append(judged[name] / bare)
            over_plain.append(judged["verl's modules"] / seconds_for_a_test(client, ""))
    for name, ratios in over_bare.items():
        yield Row(f"A test that imports {name}, over a bare `python3` with that import", ratios)
    yield Row("A test that imports verl's modules, over one that imports nothing", over_plain)
