"""judgectl eval on EvalPlus, the contest sets and MultiPL-E."""

import gzip
import json
import os
import subprocess

import pytest

from benchmark_sets import (ADD_BODY, ADD_FUNCTION, ADD_PROGRAM, codecontests, codeforces, evalplus,
                            humaneval, jsonl, mbpp, taco)
from evaluating import GENEROUS, evaluate, expect, results_in, write
from harness import BIN, SLOWDOWN, Daemon, shared_data
from judgectl import Judgectl

ADD_CPP = "#include <cstdio>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }"


@pytest.fixture(scope="module")
def running():
    with Daemon() as daemon:
        daemon.bank.add("sum")
        yield daemon.start({"languages": {"python3": {"job_packages": ["numpy"]}}})


@pytest.fixture
def ctl(running, tmp_path):
    return Judgectl(tmp_path, running.socket)


def test_evalplus_has_a_base_and_a_plus_score(ctl):
    results = expect(ctl, evalplus(), [(ADD_BODY, "AC"), ("    return abs(a) + abs(b)\n", "WA"),
                                       ("    return 77000\n", "WA"), ("    return 1 / 0\n", "RE")])
    assert [line["base_passed"] for line in results] == [True, True, False, False]
    assert results[1]["result"].endswith("input 1 of 1 | call: add(77001, -1) | got: 77002 | expected: 77000")
    summary = evaluate(ctl)
    assert (summary["resumed"], summary["pass_at_k"], summary["base"]["pass_at_k"]) == (
        4, {"1": 0.25}, {"1": 0.5})


def test_evalplus_runs_a_solution_without_the_prompt_and_with_pythons_limits(ctl):
    expect(ctl, evalplus(), [
        (ADD_FUNCTION + "assert __name__ != '__main__'", "AC"),
        ("def add(a, b): return twice(a + b) / 2", "RE"),
        (ADD_FUNCTION + "str(10 ** 5000)", "RE"), ("", "RE")], key="solution")


@pytest.mark.heavy
def test_evalplus_limits_each_call(ctl):
    result, = expect(ctl, evalplus(), [("    while a > 1: pass\n    return 3\n", "TLE")], "--timeout", "60")
    assert (result["base_passed"] and "A call passed" in result["detail"]
            and "add(77001, -1)" in result["detail"])


# The task, its reference, its inputs, and what is right and wrong there.
VALUE_RULES = [
    ("HumanEval/1", "1", [[0, 0]], ["1.0", "True"], ["1.0000001", "[1]"]),
    ("HumanEval/2", "[1.0, 2.0]", [[0, 0]], ["[1, 2.0000009]"], ["(1.0, 2.0)", "[1.0, 2.00001]", "[1.0]"]),
    ("HumanEval/3", "[0.5, [[1, 2.0]]][a]", [[0, 0], [1, 0]], ["[0.5, [[1, 2.0000009]]][a]"],
     ["[0.5, [[1], 2.0]][a]"]),
    ("HumanEval/4", "a", [[float("inf"), 0], [10 ** 400, 0]], ["a"], ["a + 1", "1e308"]),
    ("HumanEval/5", "float('nan')", [[0, 0]], [], ["float('nan')"]),
    ("HumanEval/6", "[*range(a)]", [[9999, 0]], ["[*range(a)]", "[*map(float, range(a))]"], ["[0] * a"]),
    ("HumanEval/32", "1.0", [[[-1, 0, 1], 0]], ["-1", "1.00001"], ["0.9"]),
    ("Mbpp/2", "a + b", [[[1], [2]]],
     ["[2, 1, 1]", "(*b, *a) if type(a) is tuple else 0", "iter(a + b)"], ["[1]", "0"]),
    ("Mbpp/737", "__import__('re').match(a, b)", [["a", "a"], ["a", "b"]],
     ["a == b", "0 if a == b else None"], ["'no'"]),
    ("Mbpp/558", "-1", [[12, 5]], ["-1", "4"], ["3"]),
    ("Mbpp/581", "-1", [[3, 4]], ["-1", "35"], ["34"]),
    ("Mbpp/124", "a * b", [["2", "1j"]], ["a * b", "2j"], ["2"]),
    ("Mbpp/793", "0", {}, ["1"], []),
]


@pytest.mark.parametrize("family", ["HumanEval", "Mbpp"])
def test_evalplus_compares_values_as_its_harness_does(ctl, family):
    rules = [rule for rule in VALUE_RULES if rule[0].startswith(family)]
    write(ctl, [evalplus(name, f"    return {reference}\n", inputs, inputs,
                         1e-4 if name.endswith("/32") else 0)
                for name, reference, inputs, _, _ in rules],
          [{"task_id": name, "completion": f"    return {value}\n", "right": value in right}
           for name, _, _, right, wrong in rules for value in right + wrong])
    evaluate(ctl)
    assert [line for line in results_in(ctl) if line["passed"] != line["right"]] == []


@pytest.mark.heavy
@pytest.mark.parametrize("name, code_key", [("HumanEvalPlus", "canonical_solution"),
                                            ("MbppPlus", "canonical_solution"),
                                            ("MbppPlus-OriginFmt", "code")])
def test_some_of_the_real_evalplus(ctl, name, code_key):
    path = shared_data("evalplus") / f"{name}.jsonl.gz"
    tasks = [json.loads(line) for line in gzip.open(path)][2:30:4]
    write(ctl, [], [{"task_id": task["task_id"], "completion": code}
                    for task in tasks for code in (task[code_key], "")])
    summary = ctl.json("eval", path, "samples", "--out", "out")
    assert [line["passed"] for line in results_in(ctl)] == [True, False] * len(tasks)
    assert ("looser" in str(summary["warnings"])) == name.endswith("Fmt")


def test_no_test_is_left_out_in_silence(ctl):
    script = "import numpy as np\nassert np.allclose(add(5, 5), 10)"
    expect(ctl, {**mbpp(), "test": script, "test_setup_code": ""},
           [(ADD_FUNCTION, "AC"), ("def add(a, b): return a", "WA")])
    write(ctl, [{**humaneval(), "extra_tests": ["assert False"]}], [{"task_id": 0, "completion": ADD_BODY}])
    assert 'does not run "extra_tests"' in ctl.json("eval", "problems", "samples")["warnings"][0]
    for rows, complaint in (([humaneval(), evalplus("HumanEval/1")], "judge each set by itself"),
                            ([evalplus(), evalplus("Mbpp/2")], "judge each set by itself"),
                            ([{"task_id": 0, "tests": []}], "this is no task of")):
        (ctl.cwd / "problems").write_text(jsonl(rows))
        assert complaint in ctl.error("eval", "problems", "samples")[1]


def test_codecontests(ctl):
    task = codecontests("1_A. Add", [("1 2", "3")], [("2 2", "4.000001")],
                        [(f"{10 ** 17} 1", f"{10 ** 17 + 1}")])
    results = expect(ctl, task, [(ADD_PROGRAM, "AC"), ("print(sum(map(float, input().split())))", "WA"),
                                 (ADD_PROGRAM + "exit(1)", "RE")])
    assert results[1]["result"].endswith(f'input: "{10 ** 17} 1" | got: "1e+17" | expected: "{10 ** 17 + 1}"')
    assert "judged here as Python" in evaluate(ctl)["warnings"][0]
    limited = codecontests("b", [("", "Yes")], [], time_limit={"seconds": 0, "nanos": 2e8 * SLOWDOWN},
                           memory_limit_bytes=64 << 20, output_file="out.txt")
    expect(ctl, limited, [("open('out.txt', 'w').write('YES')", "AC"), ("print('Yes')", "WA"),
                          ("while True: pass", "TLE"), ("b'x' * (99 << 20)", "MLE")], "--k", "1")


def test_a_name_that_repeats_must_be_told_apart(ctl):
    rows = [codecontests("a", [("", str(n))], []) for n in (1, 2, 3)]
    write(ctl, rows, [{"name": f"a#{n}", "code": f"print({n})"} for n in (1, 2, 3)])
    assert evaluate(ctl)["passed"] == 3
    write(ctl, rows, [{"name": "a", "code": ""}])
    assert "add #1, #2" in ctl.error("eval", "problems", "samples")[1]


def test_codeforces_with_its_generated_tests(ctl):
    task = codeforces("1/A", [("1 2\r\n", "3\r\n")], official_tests_complete=False, generated_tests=1)
    write(ctl, [{**task, "language": language} for language in ("cpp", "python")],
          [{"id": "1/A", "code": ADD_CPP, "language": "c++"}, {"id": "1/A", "code": "print(3)"}])
    summary = ctl.json("eval", "problems", "samples", "--lang", "python", *GENEROUS)
    assert summary["passed"] == 2 and "scores are too high" in summary["warnings"][0]
    (ctl.cwd / "more").write_text(
        jsonl([{"problem_id": "1/A", "input": "5 5" + " " * (1 << 20), "output": "10"}]))
    summary = ctl.json("eval", "problems", "more", "samples", "--lang", "python", *GENEROUS)
    assert (summary["passed"], summary["warnings"]) == (1, [])


def test_codeforces_checkers_and_files(ctl):
    expect(ctl, codeforces("1/A", [("", "YES Alice")]),
           [("print('yes Alice')", "AC"), ("print('YES alice')", "WA")])
    checker = ("import sys\ngiven, _, output = (open(path).read() for path in sys.argv[1:])\n"
               "print(100 * (sum(map(int, output.split('\\n')[:2])) == int(given)))")
    expect(ctl, codeforces("1/B", [("5", "2\n3")], generated_checker=checker, input_mode="file"), [
        (f"open('output.txt', 'w').write({output!r} * len(open('input.txt').read()))", status)
        for output, status in (("1\n\n4", "AC"), ("1\n1", "WA"), ("x", "WA"))])
    expect(ctl, codeforces("1/C", [("", "")], generated_checker="print(len(b'x' * (2 << 30)))"), [("", "WA")])


def test_taco(ctl):
    expect(ctl, taco([("1 2\n", "3\n"), (["4 5"], ["9"])]), [
        ("print(np.sum(list(map(int, stdin.read().split()))))", "AC"), (ADD_PROGRAM + "exit(1)", "RE"),
        ("print(float(sum(map(int, input().split()))))", "WA")])
    write(ctl, [taco([("", "1")]), taco([([1, 2], [3])], "add")],
          [{"task_id": 1, "output": [ADD_FUNCTION, ""]}])
    assert ctl.json("eval", "problems", "samples", *GENEROUS)["pass_at_k"] == {"1": 0.5}


NODE_TESTS = ("const assert = require('node:assert');\n"
              "function test() {\n  assert.deepEqual(add(1, 2), 3);\n}\ntest();")
# The prompt, the tests, and a completion's form and its early exit.
MULTIPL_E = {
    "cpp": ("#include<assert.h>\n#include<iostream>\nlong add(long a, long b) {\n",
            "}\nint main() {\n    assert(add(1, 2) == 3);\n}\n", "return {};", "(exit(0), 0)"),
    "js": ("function add(a, b){\n", NODE_TESTS, "return {};}}", "process.exit(0)"),
    "ts": ("function add(a: number, b: number): number {\n", "declare var require: any;\n" + NODE_TESTS,
           "let loose: number = null; return {};}}", "process.exit(0)"),
    "java": ("import org.javatuples.*;\nclass Problem {\n    public static long add(long a, long b) {\n",
             "    }\n    public static void main(String[] args) {\n    assert(add(1, 2) == 3);\n    }\n\n}\n",
             "return Pair.with({}, 0).getValue0();",
             "switch (0) { default -> { System.exit(0); yield 0L; } }"),
    "rs": ("fn add(a: isize, b: isize) -> isize {\n", "}\n\nfn main() {\n    assert_eq!(add(1, 2), 3);\n}\n",
           "{}", "std::process::exit(0)"),
    "go_test.go": ('package add_test\n\nimport (\n    "testing"\n    "fmt"\n)\n\n'
                   'func add(a int, b int) int {\n',
                   'func TestAdd(t *testing.T) {\n  t.Run("one", func(t *testing.T) {\n'
                   '    if fmt.Sprint(add(1, 2)) != "3" { t.Errorf("no") }\n  })\n}\n',
                   "return {}\n}}", None),
}


@pytest.mark.heavy
@pytest.mark.parametrize("language", MULTIPL_E)
def test_multipl_e_from_its_own_folder(ctl, language):
    prompt, tests, form, early_exit = MULTIPL_E[language]
    cases = {"a + b": "AC", "a - b": "RE", "a +* ": "CE", **({early_exit: "WA"} if early_exit else {})}
    row = {"name": "HumanEval_0_add", "language": language, "prompt": prompt, "tests": tests,
           "stop_tokens": ["\n}"], "completions": [form.format(value) for value in cases]}
    (ctl.cwd / "run").mkdir()
    (ctl.cwd / "run/HumanEval_0_add.json.gz").write_bytes(gzip.compress(json.dumps(row).encode()))
    (ctl.cwd / "run/HumanEval_0_add.results.json.gz").write_bytes(gzip.compress(b"{}"))
    ctl.json("eval", "run", "--out", "out")
    assert [line["status"] for line in results_in(ctl)] == list(cases.values()), results_in(ctl)
    assert "Exit code" not in results_in(ctl)[1]["result"]


def test_parquet_is_answered_with_its_converter(ctl):
    (ctl.cwd / "a set.parquet").write_bytes(b"PAR1\0")
    for command in ("eval", "a set.parquet", "samples"), ("import", "a set.parquet", "--bank", "bank"):
        assert "judged-parquet " in ctl.error(*command)[1]


def test_the_converter_keeps_each_value(ctl):
    if not (python := os.environ.get("JUDGED_TEST_CONDA_PYTHON")):
        pytest.skip("no Python from conda-forge: set JUDGED_TEST_CONDA_PYTHON")
    rows = [codecontests(f"é{n}", [("1 2", "3")], [("2 2", "4")], cf_rating=None if n else 2 ** 60 + 1,
                         cf_points=0.1 + 0.2, time_limit={"seconds": 9, "nanos": 0} if n else None)
            for n in range(40)]
    subprocess.run([python, "-c", "import json, sys, pyarrow.parquet as p, pyarrow as a\n"
                    "p.write_table(a.Table.from_pylist(json.load(sys.stdin)), 'set.parquet')"],
                   input=json.dumps(rows).encode(), cwd=ctl.cwd, check=True)
    converted = subprocess.check_output([python, BIN / "judged-parquet", "set.parquet"],
                                        cwd=ctl.cwd, text=True)
    assert converted == jsonl(rows)
