"""judgectl eval."""

import gzip
import json
import os
import socket
import subprocess
import threading

import pytest

from benchmark_sets import (ADD_BODY, ADD_FUNCTION, ADD_METHOD, ADD_PROGRAM, apps, humaneval, jsonl,
                            livecodebench, mbpp, packed)
from evaluating import GENEROUS, bodies, evaluate, expect, results_in, write
from harness import PYTHON_ONLY, TIMEOUT, shared_data, wait_until
from judgectl import Judgectl


@pytest.fixture
def ctl(running, tmp_path):
    return Judgectl(tmp_path, running.socket)


@pytest.mark.heavy
def test_the_real_humaneval(ctl):
    path = shared_data("humaneval") / "HumanEval.jsonl.gz"
    tasks = [json.loads(line) for line in gzip.open(path)]
    write(ctl, [], [{"task_id": task["task_id"], "completion": body}
                    for task in tasks for body in (task["canonical_solution"], "    pass\n")])
    summary = ctl.json("eval", path, "samples", "--out", "out", "--k", "1,2", *GENEROUS)
    assert [line["passed"] for line in results_in(ctl)] == [True, False] * 164
    assert (summary["total"], summary["passed"], summary["pass_at_k"]) == (328, 164, {"1": 0.5, "2": 1})


def test_only_a_sample_whose_checks_end_passes(ctl):
    expect(ctl, humaneval(), [
        (ADD_BODY, "AC"),
        (ADD_FUNCTION + "print('noise')\nif __name__ == '__main__':\n    input()\n", "AC"),
        (ADD_BODY + "import threading, time\nthreading.Thread(target=time.sleep, args=(999,)).start()", "AC"),
        (ADD_BODY + "import sys\nsys.stdout.close()", "AC"),
        ("    return a - b\n", "WA"),
        ("    exit(0)\n", "WA"),
        (ADD_BODY + "import os\nos._exit(0)", "WA"),
        (ADD_BODY + "print('passed')\nraise SystemExit", "WA"),
        ("    return 0\ndef check(candidate):\n    pass\n", "WA"),
        ("    return 0\nimport sys\nassert not sys.stdin.read() + open('/dev/stdin').read()\n1 / 0", "RE"),
        ("    return (\n", "RE"),
        ("    return bytearray(1 << 40)\n", "MLE")])
    assert "assert candidate(" in results_in(ctl)[4]["result"]
    assert "SyntaxError" in results_in(ctl)[10]["result"]


def test_a_loop_times_out(ctl):
    expect(ctl, humaneval(), [("    while True: pass\n", "TLE")], "--timeout", "0.2")
    assert results_in(ctl)[0]["result"] == "timed out"


def test_odd_code_fails_alone(ctl):
    write(ctl, [mbpp()], [{"task_id": 11, "completion": code}
                          for code in ("", "\0", "x = '\ud83d'", "#" * (1 << 20), ADD_FUNCTION + "# 😀 和")])
    evaluate(ctl)
    assert [line["passed"] for line in results_in(ctl)] == [False] * 4 + [True]


def test_mbpp_and_its_sanitized_form(ctl):
    expect(ctl, mbpp(), [(mbpp()["code"], "AC"), ("def add(a, b): return 3", "WA")])
    sanitized = {"task_id": 2, "prompt": "Add.", "test_imports": ["import math"],
                 "test_list": ["assert math.isclose(add(0.1, 0.2), 0.3)"]}
    (ctl.cwd / "set.json").write_text(json.dumps([sanitized], indent=2))
    write(ctl, [], [{"task_id": "Mbpp/2", "solution": ADD_FUNCTION}])
    assert ctl.json("eval", "set.json", "samples", *GENEROUS)["passed"] == 1


def test_livecodebench_programs(ctl):
    expect(ctl, livecodebench("abc1_a", [("1 2\n", "3\n")], [(f"{10 ** 17} 1", f"{10 ** 17 + 1}")]), [
        (ADD_PROGRAM, "AC"),
        ("if __name__ == '__main__':\n    print(f' {reduce(add, map(int, stdin.read().split()))}.00')", "AC"),
        (ADD_PROGRAM + "exit(1)", "AC"),
        ("from math import *\n" + ADD_PROGRAM + "return\nprint(0)", "AC"),
        ("import threading\nthreading.Timer(0.01, lambda: " + ADD_PROGRAM + ").start()", "AC"),
        ("print(sum(map(float, input().split())))", "WA"),
        ("print(3)", "WA")])


def test_tests_that_are_uploaded_judge_as_those_that_go_along(ctl):
    cases = [(ADD_PROGRAM, "AC"), ("print(3)", "WA"), ("(", "RE"),
             ("import sys\nsys.stderr.write('x' * 999)\n1 / 0", "RE")]
    results = []
    for padding in 0, 1 << 20:
        expect(ctl, livecodebench("a", [("1 2\r\n", "3\r\n")], [("\ufeff5 6" + " " * padding, "11")]), cases)
        results.append([line["result"] for line in results_in(ctl)])
    assert results[0] == results[1]


def test_livecodebench_functions(ctl):
    tests = [(f"{10 ** 400}\n1", str(10 ** 400 + 1)), ('["é"]\n[2]', '["é",2.0]')]
    expect(ctl, livecodebench("3001", [("1\n2", "3")], tests, "add", pack=str), [
        (ADD_METHOD + "print('noise')", "AC"),
        ("def add(a, b):\n    return tuple(a + b) if isinstance(a, list) else a + b", "AC"),
        ("def add(a, b):\n    return 3", "WA"),
        ("def add(a, b):\n    print(3)\n    exit()", "WA"),
        ("def add(a, b):\n    return type('Any', (), {'__eq__': lambda *_: True})()", "WA"),
        ("pass", "RE")])


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_livecodebench_in_its_own_layout(ctl, protocol):
    large = [("5 6" + " " * 70_000, "11")]
    write(ctl, [livecodebench("a", [], large, pack=lambda text: packed(text, protocol))], [])
    outputs = [{"question_id": "a", "code_list": ["", ADD_PROGRAM]}]
    (ctl.cwd / "samples").write_text(json.dumps(outputs, indent=4))
    assert evaluate(ctl)["pass_at_k"] == {"1": 0.5}


def test_only_apps_turns_keys_of_digits_into_integers(ctl):
    by_text, by_number = "def f(x): return x['2']", "def f(x): return x[2]"
    expect(ctl, livecodebench("a", [('{"1": 5, "2": 6}', "6")], [], "f"),
           [(by_text, "AC"), (by_number, "RE")])
    expect(ctl, apps(1, [([{"1": 5, "2": 6}], [6])], "f"), [(by_text, "RE"), (by_number, "AC")])


def test_a_pickle_is_never_run(ctl):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(ctl.cwd / "made"),)

    write(ctl, [livecodebench("a", [], [], pack=lambda _: packed(MakesFolder()))], [{"id": "a", "code": ""}])
    assert "other than one string" in ctl.error("eval", "problems", "samples")[1]
    assert not (ctl.cwd / "made").exists()


def test_apps_rows(ctl):
    expect(ctl, apps(1, [("1 2\n", "3\n"), (["4 5"], ["9"])]),
           [(ADD_PROGRAM, "AC"), ("print()\nprint(sum(map(int, input().split())) + 1e-4)", "AC"),
            ("print(3)", "WA")])
    expect(ctl, apps(2, [([1, 2], [3]), ([[1], [2]], [1, 2]), ([10 ** 30, 1], [10 ** 30 + 1])], "add"),
           [(ADD_FUNCTION, "AC"), (ADD_METHOD, "AC"), ("def add(a, b): return 3", "WA")])


def test_apps_in_its_own_layout(ctl):
    for name, answer in (("0002", "3"), ("0010", "4")):
        folder = ctl.cwd / "problems" / name
        folder.mkdir(parents=True)
        (folder / "question.txt").write_text("Add.")
        (folder / "input_output.json").write_text(apps(0, [("1 2", answer)])["input_output"])
    (ctl.cwd / "samples").write_text(json.dumps({"2": [ADD_PROGRAM], "10": [ADD_PROGRAM, "print(4)"]}))
    assert evaluate(ctl)["pass_at_k"] == {"1": 0.75}
    assert [(line["task_id"], line["passed"]) for line in results_in(ctl)] == [
        ("2", True), ("10", False), ("10", True)]


def test_pass_at_k_is_unbiased_and_says_what_it_leaves_out(ctl):
    write(ctl, map(humaneval, range(3)),
          bodies([ADD_BODY] * 3 + ["    pass"] * 7) + bodies(["    pass"] * 5, 1))
    summary = evaluate(ctl, "--k", "1,5,6", *GENEROUS)
    assert summary["pass_at_k"] == pytest.approx({"1": 0.3 / 2, "5": 11 / 12 / 2})
    assert "pass@6 is left out" in summary["warnings"][0] and "2 of the 3 tasks" in summary["warnings"][1]
    screen = ctl.on_terminal("eval", "problems", "samples", *GENEROUS)
    assert "] 15/15" in screen and "3 of 15 samples passed" in screen and "15.00%" in screen


def test_it_resumes_after_a_kill(ctl):
    slow = ADD_BODY + "import time\ntime.sleep(0.05)\n"
    write(ctl, [humaneval()], bodies(code + f"# {n}" for n in range(15) for code in (slow, "    pass\n")))
    out = ctl.cwd / "out"
    with subprocess.Popen([ctl.program, "eval", "problems", "samples", "--out", out, "--jobs", "1",
                           *GENEROUS], cwd=ctl.cwd, env=ctl.env, stdout=subprocess.DEVNULL) as first:
        wait_until(lambda: out.exists() and out.read_text().count("\n") > 2, "some results")
        first.kill()
    kept = out.read_text().count("\n") - 1
    out.write_text(out.read_text()[:-20])
    summary = evaluate(ctl)
    assert (summary["resumed"], summary["total"], summary["passed"]) == (kept, 30, 15)
    assert [line["completion"].split("# ")[1] for line in results_in(ctl)] == [str(n // 2) for n in range(30)]


def test_other_results_are_refused_and_kept(ctl):
    write(ctl, [humaneval()], bodies([ADD_BODY] * 2))
    evaluate(ctl)
    before = (ctl.cwd / "out").read_text()
    assert ctl.error("eval", "problems", "samples", "--out", "out", "--timeout", "1")[0] == "other_results"
    changed = {**humaneval(), "test": "def check(candidate): assert False"}
    for problem, codes in ((humaneval(), [ADD_BODY, "    pass"]), (humaneval(), [ADD_BODY]),
                           (changed, [ADD_BODY] * 2)):
        write(ctl, [problem], bodies(codes))
        assert ctl.error("eval", "problems", "samples", "--out", "out", *GENEROUS)[0] == "other_results"
    assert (ctl.cwd / "out").read_text() == before
    (ctl.cwd / "notes").write_text("no line end")
    for name in ("samples", "notes"):
        before = (ctl.cwd / name).read_text()
        assert ctl.error("eval", "problems", "samples", "--out", name)[0] == "other_results"
        assert (ctl.cwd / name).read_text() == before


def test_files_as_people_save_them(ctl):
    text = "\ufeff" + jsonl(bodies([ADD_BODY] * 2)).replace("}\n", "}\r\n\r\n")
    (ctl.cwd / "set.gz").write_bytes(gzip.compress(jsonl([humaneval()]).encode()))
    assert ctl.json("eval", "set.gz", "/dev/stdin", *GENEROUS, input=text)["passed"] == 2


GOOD_LINE = jsonl(bodies([ADD_BODY])).encode()


@pytest.mark.parametrize("samples, complaint", [
    (b"", "holds no samples"),
    (GOOD_LINE + GOOD_LINE[:-9] + b"\n" + GOOD_LINE, "line 2: a string is still open"),
    (GOOD_LINE + GOOD_LINE[:-2], "line 2: the object that starts here never ends"),
    (b"[" + GOOD_LINE, "no closing bracket"),
    (GOOD_LINE + b'{"task_id": "HumanEval/9", "completion": ""}',
     'line 2: the problems have no task "HumanEval/9"'),
    (b'{"task_id": "HumanEval/0", "text": ""}', "has no code"),
    (b'{"task_id": "HumanEval/0", "completion": 5}', "is not a string"),
    (b'{"completion": ""}', "names no task"),
    (GOOD_LINE.decode().encode("utf-16"), "UTF-16"),
    (gzip.compress(GOOD_LINE * 50)[:-20], "cannot be read to its end")], ids=range(10))
def test_a_fault_in_the_samples_shows_before_any_is_judged(ctl, samples, complaint):
    write(ctl, [humaneval()], [])
    (ctl.cwd / "samples").write_bytes(samples)
    assert complaint in ctl.error("eval", "problems", "samples", "--out", "out")[1]
    assert not (ctl.cwd / "out").exists()


def test_faults_in_problems_and_options(ctl):
    write(ctl, [humaneval()] * 2, bodies([ADD_BODY]))
    assert "line 2" in ctl.error("eval", "problems", "samples")[1]
    assert "problems come first" in ctl.error("eval", "samples", "problems")[1]
    for option, value in (("--k", "0"), ("--k", "1,x"), ("--timeout", "nan"), ("--jobs", "0")):
        assert option in ctl.error("eval", "problems", "samples", option, value)[1]
    write(ctl, [apps(1, [])], [{"problem_id": 1, "code": ""}])
    assert "no usable tests" in ctl.error("eval", "problems", "samples")[1]


def test_a_full_queue_is_waited_for(daemon):
    ctl = Judgectl(daemon.root, daemon.start({**PYTHON_ONLY, "judge": {"max_queue": 1}}, workers=1).socket)
    write(ctl, [humaneval()], bodies([ADD_BODY] * 20))
    assert evaluate(ctl, "--jobs", "6", *GENEROUS)["passed"] == 20


def serve_verdicts(listener, verdicts):
    """Plays a daemon for one connection."""
    with listener.accept()[0] as connection, connection.makefile("rb") as requests:
        while header := requests.read(8):
            assert json.loads(requests.read(int.from_bytes(header[:4], "big")))["op"] == "run_job"
            requests.read(int.from_bytes(header[4:], "big"))
            reply = json.dumps({"result": verdicts.pop(0)}).encode()
            connection.sendall(len(reply).to_bytes(4, "big") + bytes(4) + reply)


def test_a_machine_failure_is_no_failure_of_the_sample(daemon, ctl):
    failure = {"final_status": "IE", "machine_failure": True, "message": "no memory", "total_score": 100}
    success = {"final_status": "AC", "machine_failure": False, "points": [], "total_score": 100}
    write(ctl, [humaneval()], bodies([ADD_BODY] * 3))
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(daemon.socket))
        listener.listen()
        listener.settimeout(TIMEOUT)
        server = threading.Thread(target=serve_verdicts, args=(listener, [failure, success] + [failure] * 3))
        server.start()
        code, message = ctl.error("eval", "problems", "samples", "--out", "out", "--jobs", "1", *GENEROUS,
                                  "--socket", daemon.socket)
        server.join()
    assert code == "machine_failure" and "no memory" in message
    assert [line["passed"] for line in results_in(ctl)] == [True]
    assert evaluate(ctl)["passed"] == 3
