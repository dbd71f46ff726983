"""Benchmarks as problems for the seven tools."""

import gzip
import json

from benchmark_sets import (ADD_FUNCTION, ADD_METHOD, ADD_PROGRAM, HIDDEN, apps, codecontests, codeforces,
                            evalplus, humaneval, jsonl, livecodebench, mbpp, taco)
from harness import PYTHON_ONLY

SETS = {
    "humaneval.jsonl.gz": [humaneval()],
    "plus.jsonl.gz": [evalplus()],
    "contests.jsonl.gz": [codecontests("1_A. Add", [("1 2\n", "3\n")], [(f"{HIDDEN} 0", HIDDEN)])],
    "codeforces.jsonl.gz": [codeforces("1/A", [("1 2\n", "3\n"), (f"{HIDDEN} 0", HIDDEN)])],
    "taco.jsonl.gz": [taco([(f"{HIDDEN} 0", HIDDEN), ("1 2\n", "3\n")])],
    "mbpp.jsonl.gz": [mbpp()],
    "lcb.jsonl.gz": [livecodebench("abc1_a", [("1 2\n", "3\n")], [(f"{HIDDEN} 0", HIDDEN)]),
                     livecodebench("3001", [("1\n2", "3")], [(f"{HIDDEN}\n0", HIDDEN)], "add")],
    "apps.jsonl.gz": [apps(1, [(f"{HIDDEN} 0", HIDDEN), ("1 2\n", "3\n"), ("2 1", "3")]), apps(2, [])]}
CONSTANT_FUNCTION = "def add(a, b):\n    return {(1, 2): 3, (2, 2): 4}.get((a, b))\n"
# A right submission, and one that is right only on the samples.
SUBMISSIONS = {"humaneval-0": (ADD_FUNCTION, CONSTANT_FUNCTION),
               "humanevalplus-0": (ADD_FUNCTION, CONSTANT_FUNCTION),
               "codecontests-1_A--Add": (ADD_PROGRAM, "print(3)"),
               "codeforces-1-A": (ADD_PROGRAM, "print(3)"),
               "taco-0": (ADD_PROGRAM, "print(3)"),
               "mbpp-11": (ADD_FUNCTION, CONSTANT_FUNCTION),
               "livecodebench-abc1_a": (ADD_PROGRAM, "print(3)"),
               "livecodebench-3001": (ADD_METHOD, CONSTANT_FUNCTION),
               "apps-1": (ADD_PROGRAM, "print(3)")}


def test_each_set_is_served_without_its_hidden_tests(daemon, ctl):
    for name, rows in SETS.items():
        (daemon.root / name).write_bytes(gzip.compress(jsonl(rows).encode()))
    imported = ctl.json("import", *SETS, "--bank", "bank")["imported"]
    assert [(each["id"], each["samples"]) for each in imported] == [(name, 1) for name in SUBMISSIONS]
    assert "without usable tests: 2." in imported[-1]["notes"][0]

    client = daemon.start(PYTHON_ONLY).client()
    for problem, (right, overfitted) in SUBMISSIONS.items():
        seen = [client.call("get_problem", problem_id=problem),
                client.call("init_problem", problem_id=problem),
                client.run_test(problem, overfitted, sample_no=1), client.submit(problem, overfitted)]
        assert (seen[2]["verdict"], seen[3]["final_status"]) == ("AC", "WA"), problem
        assert HIDDEN not in json.dumps(seen)
        assert client.submit(problem, right)["final_status"] == "AC"
    files = [path for path in daemon.workspace.rglob("*") if path.is_file()]
    assert len(files) >= 3 * len(SUBMISSIONS) and not any(HIDDEN in path.read_text() for path in files)

    assert client.run_test("humaneval-0", "def add(a, b): return 3", sample_no=1)["verdict"] == "WA"
    own = client.run_test("mbpp-11", ADD_FUNCTION, stdin="print(add(2, 3))\nassert add(1, 1) == 3")
    assert own["stderr"] == ("5\nAssertionError: assert add(1, 1) == 3 | call: add(1, 1) | got: 2 | "
                             "expected: 3\n")
