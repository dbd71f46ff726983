"""judgectl verify and import on packages with graders, managers, scorers and rules for languages."""

import json

import pytest

from graders import (ADDS, ADDS_SMALL, CHECKER, HEADER, HIDDEN_GRADER, MANAGER, PIPE_STUB, SAMPLE_GRADER)
from harness import Daemon
from judgectl import Judgectl
from packages import ADD, ADD_SMALL, ICPC, pairs, under, write, zipped

pytestmark = pytest.mark.heavy
TESTS = pairs("tests", ".out", **{"0-01": (1, 2), "1-01": (5, 6), "2-01": (500, 600)})
TPS = {
    "problem.json": json.dumps({"name": "add", "title": "Add", "type": "Batch", "time_limit": 5,
                                "memory_limit": 256}),
    "subtasks.json": json.dumps({"subtasks": {"full": {"index": 2, "score": 70},
                                              "small": {"index": 1, "score": 30},
                                              "samples": {"index": 0, "score": 0}}}),
    "solutions.json": json.dumps({"a.cpp": {"verdict": "model_solution"}, "b.cpp": {
        "verdict": "correct", "except": {"full": "incorrect"}}}),
    "solution/a.cpp": ADDS, "solution/b.cpp": ADDS_SMALL, "checker/checker.cpp": CHECKER,
    "grader/cpp/add.h": HEADER,
    "grader/cpp/grader.cpp": SAMPLE_GRADER + "// BEGIN SECRET\n// hiddenword\n// END SECRET\n",
    "public/files": "grader cpp/PROBLEM_NAME_PLACE_HOLDER.h\ngrader cpp/grader.cpp\n",
    "public/cpp/add.cpp": "",
    **pairs("public/examples", ".out", a=(1, 2)), "statement/index.md": "# Add\n\nAdd them.\n", **TESTS,
    "tests/mapping": "samples 0-01\nsmall 1-01\nfull 1-01\nfull 2-01\n"}


def export(stub, **parameters):
    named = {f"task_type_parameters_Communication_{key}": value for key, value in parameters.items()}
    return {"problem.json": json.dumps({"code": "add", "name": "Add", "time_limit": 5,
                                        "memory_limit": 1 << 28,
                                        "task_type": "Communication", "task_type_params": json.dumps(named)}),
            "subtasks/01-small.json": '{"score": 30, "testcases": ["0-01", "1-01"]}',
            "subtasks/02-full.json": '{"score": 70, "testcases": ["1-01", "2-01"]}', **TESTS,
            "graders/add.h": HEADER, "graders/stub.cpp": stub, "graders/manager.cpp": MANAGER,
            "attachments/add.zip": zipped({"cpp/grader.cpp": SAMPLE_GRADER, "cpp/add.h": HEADER,
                                           "examples/1.in": "1 2\n", "examples/1.out": "3\n"}),
            "solutions/correct/a.cpp": ADDS, "solutions/incorrect/b.cpp": ADDS_SMALL}


ITALIAN = {
    "task.yaml": "name: add\ntitle: Add\ntime_limit: 5\nmemory_limit: 256\n"
                 "infile: ''\noutfile: ''\nn_input: 2\n",
    "gen/GEN": "# ST: 30\n#COPY: a.txt\n\n#ST: 70\n500 600  # large\n", "sol/add.h": HEADER,
    "sol/grader.cpp": HIDDEN_GRADER, "sol/soluzione.cpp": ADDS_SMALL, "input/input0.txt": "1 2\n",
    "output/output0.txt": "3\n", "input/input1.txt": "500 600\n", "output/output1.txt": "1100\n"}
POLYGON = {"problem.xml": """<problem><judging><testset name="tests"><time-limit>5000</time-limit>
    <memory-limit>268435456</memory-limit><test-count>1</test-count><input-path-pattern>%d</input-path-pattern>
    <answer-path-pattern>%d.a</answer-path-pattern></testset></judging><files><resources>""" + "".join(
    f'<file path="files/{name}" for-types="cpp.*"><assets><asset name="solution"/></assets></file>'
    for name in ("add.h", "grader.cpp")) + """</resources></files><assets><solutions><solution tag="main">
    <source path="a.cpp" type="cpp.g++17"/></solution></solutions></assets></problem>""",
    "1": "1 2\n", "1.a": "3\n", "files/add.h": HEADER, "files/grader.cpp": HIDDEN_GRADER, "a.cpp": ADDS}
CUSTOM_SCORES = {
    **ICPC, "problem.yaml": "type: scoring\n", "data/secret/a.in": None, "data/secret/a.ans": None,
    "data/secret/b.in": None, "data/secret/b.ans": None, "data/testdata.yaml": "grader_flags: ignore_sample",
    "data/secret/testdata.yaml": "grading: custom\ngrader_flags: '10'\nrange: 0 100\non_reject: continue",
    "data/secret/g1/testdata.yaml": "grading: default\ngrader_flags: min\naccept_score: 4",
    "data/secret/g2/testdata.yaml": "grader_flags: '3'\nrange: 0 6",
    **pairs("data/secret/g1", a=(1, 2)), **pairs("data/secret/g2", a=(500, 1), b=(2, 2)),
    "graders/times.py": "import sys\n"
                        "print('AC', int(sys.argv[1]) * sum(map(float, sys.stdin.read().split()[1::2])))",
    "submissions/accepted/a.py": ADD, "submissions/partially_accepted/b.py": ADD_SMALL}

# With the scores of its solutions.
PACKAGES = {
    "tps": (TPS, [100, 30]),
    "export": (export(SAMPLE_GRADER, num_processes=2), [100, 30]),
    "export with pipes": (export(PIPE_STUB), [100, 30]),
    "cms": (ITALIAN, [30]),
    "polygon": (POLYGON, [100]),
    "custom scores": (CUSTOM_SCORES, [100, 70]),
    "include": ({**ICPC, "include/cpp/add.h": HEADER, "include/cpp/grader.cpp": HIDDEN_GRADER,
                 "include/python3/main.py": "from solution import *\nprint(add(*map(int, input().split())))",
                 "submissions/accepted/a.cpp": ADDS, "submissions/accepted/b.py": "add = int.__add__",
                 "submissions/accepted/c.sh": "read a b; echo $((a + b))"}, [100] * 3),
    "several files and scripts": ({
        **ICPC, "problem.yaml": "validation: custom\n", "submissions/accepted/two/main.py": "import adder",
        "submissions/accepted/two/adder.py": ADD, "submissions/wrong_answer/b.py": ADD_SMALL,
        "output_validators/v/run": '#!/bin/sh\ndiff -b - "$2" >/dev/null && exit 42\nexit 43\n'}, [100, 0]),
}


@pytest.fixture(scope="module")
def judge():
    with Daemon() as daemon:
        yield daemon.start({"languages": {"python3": {"job_packages": []}}})


@pytest.fixture
def ctl(judge, tmp_path):
    return Judgectl(tmp_path, judge.socket)


def imported(ctl, tmp_path, files):
    write(tmp_path / "p", files)
    [problem] = ctl.json("import", "p", "--bank", "bank")["imported"]
    entries = json.loads((tmp_path / "bank/problems.json").read_text())
    return entries[problem["id"]], " ".join(problem["notes"])


@pytest.mark.parametrize("name", PACKAGES)
def test_a_packages_solutions_get_their_scores(ctl, tmp_path, name):
    files, scores = PACKAGES[name]
    verified = ctl.json("verify", write(tmp_path / "p", files), status=int(name == "cms"))
    assert ([each["score"] for each in verified["solutions"]], verified["skipped"]) == (scores, [])
    # As their own judges run it.
    assert all(each["lang"] == "pypy3" for each in verified["solutions"] if each["file"].endswith(".py"))


def test_a_tps_task_keeps_its_secrets_and_has_each_test_once(ctl, tmp_path):
    entry, _ = imported(ctl, tmp_path, TPS)
    public = tmp_path / "bank/data/p" / entry["graders"]["cpp"]["public"]
    assert {file.name: file.read_text() for file in public.iterdir()} == {
        "add.h": HEADER, "grader.cpp": SAMPLE_GRADER}
    assert [(group["name"], group["tests"]) for group in entry["groups"]] == [
        ("samples", "1"), ("small", "2"), ("full", "2-3")]


@pytest.mark.parametrize("files, words", [
    ({name: text for name, text in TPS.items() if not name.startswith("tests/")}, "tps gen"),
    ({**TPS, "problem.json": TPS["problem.json"].replace("Batch", "OutputOnly")}, "OutputOnly"),
    ({**TPS, "tests/2-01.in": None}, "2-01"), ({**TPS, "subtasks.json": "{"}, "subtasks.json"),
    (export("", num_processes=8), "7 processes"), ({**CUSTOM_SCORES, "graders/times.py": None}, "graders/"),
    ({**ITALIAN, "check/checker": "\x7fELF"}, "without its source"),
    ({**ITALIAN, "input/input1.txt": None}, "n_input")])
def test_a_task_that_would_be_judged_wrongly_is_refused(ctl, tmp_path, files, words):
    assert words in ctl.error("import", write(tmp_path / "p", files), "--bank", "bank")[1]


def test_hydros_rates_languages_and_extra_files(ctl, tmp_path):
    entry, notes = imported(ctl, tmp_path, under("testdata", {
        "config.yaml": "time_limit_rate: {java: 2, py.pypy3: 1.5, hs: 3}\nmemory_limit_rate: {java: 2}\n"
                       "langs: [cc.cc14o2, java, py.pypy3]\nuser_extra_files: [compile.sh, add.h, lib.cpp]",
        "compile.sh": "g++ foo.cc lib.cpp -o foo", "add.h": HEADER, "lib.cpp": HIDDEN_GRADER,
        "1.in": "1 2\n", "1.out": "3\n"}))
    assert entry["language_rules"] == {"java": {"time_factor": 2, "memory_factor": 2},
                                       "pypy3": {"time_factor": 1.5}}
    assert (entry["languages"], entry["graders"]["default"]["link"]) == (["cpp", "java", "pypy3"],
                                                                         ["lib.cpp"])
    assert "time_limit_rate.hs" in notes and "compile.sh is not run" in notes


def test_domjudges_time_factors(ctl, tmp_path):
    factors = json.dumps([{"id": "cpp", "time_factor": 1}, {"id": "java", "time_factor": 1.5}])
    entry, _ = imported(ctl, tmp_path, {**under("problems/sum", ICPC), "languages.json": factors})
    assert entry["language_rules"] == {"java": {"time_factor": 1.5}}
