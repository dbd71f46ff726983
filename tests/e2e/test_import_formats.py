"""judgectl import: each format is judged as it says, or refused by name."""

import json

import pytest
from packages import ADD, ADD_SMALL, ICPC, pairs, under, write

TESTLIB_CHECKER = """#include "testlib.h"
int main(int, char** paths) { return number_in(paths[2]) == -number_in(paths[3]) ? 0 : 1; }
"""
TESTLIB = """#include <cstdio>
int number_in(const char* path) { int n = 0; fscanf(fopen(path, "r"), "%d", &n); return n; }
"""
NEGATED = "print(-sum(map(int, input().split())))\n"
NO_SECRETS = {name: text for name, text in ICPC.items() if "secret" not in name}
TWO_GROUPS = NO_SECRETS | pairs("data/secret/g1", a=(1, 2), b=(3, 4))
TWO_GROUPS |= pairs("data/secret/g2", a=(500, 1), b=(1, 1))
MODERN = "problem_format_version: 2025-09\nname: {en: Sum, sv: Summa}\n"

POLYGON = {
    "problem.xml": """<problem short-name="sum"><names><name language="english" value="A &amp; B"/></names>
<judging input-file="" output-file=""><testset name="tests">
  <time-limit>1500</time-limit><memory-limit>134217728</memory-limit><test-count>3</test-count>
  <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
  <tests><test sample="true" group="0" points="0"/>
    <test group="1" points="30"/><test group="2" points="70"/></tests>
  <groups><group name="0" points-policy="each-test"/><group name="1" points-policy="complete-group"/>
    <group name="2" points-policy="each-test"><dependencies><dependency group="1"/></dependencies>
    </group></groups>
</testset></judging>
<assets><checker type="testlib"><source path="check.cpp" type="cpp.g++17"/></checker></assets></problem>""",
    "check.cpp": TESTLIB_CHECKER, "files/testlib.h": TESTLIB,
    "statement-sections/english/legend.tex": "Negate the \\textbf{sum}.",
    "tests/01": "1 2\n", "tests/01.a": "3\n", "tests/02": "5 6\n", "tests/02.a": "11\n",
    "tests/03": "500 1\n", "tests/03.a": "501\n",
}


class Imported:
    def __init__(self, daemon, ctl, files, *options):
        self.daemon, self.ctl = daemon, ctl
        write(daemon.root / "p", files)
        self.notes = " ".join(ctl.json("import", "p", "--bank", "bank", *options)["imported"][0]["notes"])
        self.entry = json.loads(daemon.bank.problems_file.read_text())["p"]
        self.statement = (daemon.bank.statement_dir / "p.md").read_text()

    def result_of(self, code):
        if self.daemon.process is None:
            self.daemon.start()
        client = self.daemon.socket_client()
        return client.call("judge", attachment=code.encode(), problem_id="p", lang="python3")

    def verdicts_by_test(self, code):
        return [(point["status"], point["score"]) for point in self.result_of(code)["points"]]

    def judge(self, code):
        judged = self.result_of(code)
        return judged["final_status"], judged["score"]


@pytest.fixture
def imported(daemon, ctl):
    return lambda files, *options: Imported(daemon, ctl, files, *options)


def test_icpc_ignores_case_and_takes_flags_for_each_group(imported):
    problem = imported(NO_SECRETS | {
        "problem.yaml": "validator_flags: float_tolerance 0.1\nlimits: {memory: 64}\n",
        "data/sample/1.in": "Yes 1\n", "data/sample/1.ans": "yes 1.05\n",
        "data/secret/1.in": "No 2\n", "data/secret/1.ans": "NO 2\n",
        "data/secret/strict/testdata.yaml": "output_validator_flags: case_sensitive\n",
        "data/secret/strict/1.in": "Maybe 3\n", "data/secret/strict/1.ans": "Maybe 3.1\n"})
    assert problem.judge("print(input())") == ("AC", 100)
    assert problem.judge("print(input().lower())") == ("WA", 0)
    assert problem.judge("print(input().replace('Yes', 'No'))") == ("WA", 0), "the sample is judged too"
    assert problem.entry["memory_limit_kb"] == 65536 and "gnu++20" in problem.entry["compiler_options"]


def test_icpc_validator_gets_its_flags_and_constants(imported):
    problem = imported(ICPC | {
        "problem.yaml": MODERN + "constants: {sign: -1}\n",
        "data/secret/test_group.yaml": "output_validator_args: ['{{sign}}']\n",
        "output_validator/check.py":
            "import sys\nsign = int(sys.argv[4]) if sys.argv[4:] else {{sign}}\n"
            "sys.exit(42 if int(input()) == sign * int(open(sys.argv[2]).read()) else 43)\n"})
    assert [problem.judge(code)[0] for code in (NEGATED, ADD)] == ["AC", "WA"]


def test_icpc_interactive(imported):
    problem = imported(ICPC | {
        "problem.yaml": "validation: custom interactive\n", "data/sample/1.interaction": "<1 2\n>3\n",
        "output_validators/talk/talk.py":
            "import sys\nprint(open(sys.argv[1]).read().strip(), flush=True)\n"
            "sys.exit(42 if input() == open(sys.argv[2]).read().strip() else 43)\n"})
    assert [problem.judge(code)[0] for code in (ADD, NEGATED)] == ["AC", "WA"]
    assert problem.entry["time_limit_wall"] == 13
    assert "<1 2\n>3" in problem.statement and "Sample Input" not in problem.statement


def test_icpc_multi_pass(imported):
    problem = imported(ICPC | {
        "problem.yaml": MODERN + "type: multi-pass\n",
        "output_validator/twice.py":
            "import sys\nif open(sys.argv[1]).read() != '7 7':\n"
            "    open(sys.argv[3] + '/nextpass.in', 'w').write('7 7')\n    sys.exit(42)\n"
            "sys.exit(42 if input() == '14' else 43)\n"})
    assert [problem.judge(code)[0] for code in (ADD, NEGATED)] == ["AC", "WA"]


@pytest.mark.parametrize("settings, full, partial", [
    ({"testdata.yaml": "on_reject: continue"}, 5, 4),
    ({"testdata.yaml": "on_reject: break"}, 5, 3),
    ({"testdata.yaml": "on_reject: continue\ngrader_flags: ignore_sample",
      "secret/g1/testdata.yaml": "grader_flags: min\naccept_score: 40",
      "secret/g2/testdata.yaml": "grader_flags: min\naccept_score: 60"}, 100, 40),
    ({"testdata.yaml": "on_reject: continue", "sample/testdata.yaml": "accept_score: 0",
      "secret/testdata.yaml": "grader_flags: avg\naccept_score: 100"}, 100, 75)])
def test_legacy_scoring(imported, settings, full, partial):
    problem = imported(TWO_GROUPS | under("data", settings) | {"problem.yaml": "type: scoring\n"})
    assert [problem.judge(code) for code in (ADD, ADD_SMALL)] == [("AC", full), ("WA", partial)]


@pytest.mark.parametrize("first, second, partial", [
    ("", "", 30), ("", "score_aggregation: sum", 65), ("require_pass: [sample, secret/g2]", "", 0)])
def test_modern_scoring(imported, first, second, partial):
    problem = imported(TWO_GROUPS | {"problem.yaml": MODERN + "type: scoring\n",
                                     "data/secret/g1/test_group.yaml": "max_score: 30\n" + first,
                                     "data/secret/g2/test_group.yaml": "max_score: 70\n" + second})
    assert [problem.judge(code) for code in (ADD, ADD_SMALL)] == [("AC", 100), ("WA", partial)]


@pytest.mark.parametrize("files, options, seconds, note", [
    ({".timelimit": "\ufeff1.5\r\n"}, (), 1.5, ""),
    ({"domjudge-problem.ini": "name = 'x'\r\ntimelimit='3'\r\n"}, (), 3, ""),
    ({"problem.yaml": MODERN + "limits: {time_limit: 4}"}, ("--time-limit", "9"), 4, "keeps its own"),
    ({}, ("--time-limit", "9"), 9, ""),
    ({"submissions/accepted/a.py": ADD}, (), 5, "A running judged would derive it")])
def test_where_a_time_limit_comes_from(imported, files, options, seconds, note):
    problem = imported(ICPC | {".timelimit": None} | files, *options)
    assert problem.entry["time_limit_cpu"] == seconds and note in problem.notes


def test_a_missing_time_limit_is_derived(daemon, imported):
    daemon.start()
    problem = imported(ICPC | {
        ".timelimit": None, "problem.yaml": "limits: {time_multiplier: 100}",
        "submissions/accepted/slow.py": "import time\nwhile time.process_time() < 0.1: pass\n" + ADD,
        "submissions/accepted/wrong.py": NEGATED})
    assert problem.entry["time_limit_cpu"] >= 8 and problem.entry["time_limit_cpu"] % 1 == 0
    assert "is derived" in problem.notes and "wrong.py does not count" in problem.notes


def test_an_icpc_validator_in_c_is_compiled_as_c(imported):
    problem = imported(ICPC | {"problem.yaml": "validation: custom\n"} | under("output_validators/v", {
        "v.c": """#include <stdio.h>
            #include <stdlib.h>
            int fits(int, int);
            int main(int count, char** names) {
              int *new = malloc(sizeof *new), wanted;
              fscanf(fopen(names[2], "r"), "%d", &wanted);
              return scanf("%d", new) == 1 && fits(*new, wanted) ? 42 : 43;
            }""",
        "fits.c": "#include <math.h>\nint fits(int a, int b) { return cbrt(a + b) == 0; }\n"}))
    assert problem.judge(NEGATED) == ("AC", 100)
    assert problem.judge(ADD) == ("WA", 0)


def test_a_polygon_interactor_gives_points_as_a_checker_does(imported):
    assets = '<assets><interactor><source path="talk.py"/></interactor></assets></problem>'
    problem = imported(POLYGON | {
        "problem.xml": POLYGON["problem.xml"].split("<assets>")[0] + assets,
        "talk.py": "import sys\nif '500' in open(sys.argv[1]).read():\n"
                   "    print('points 7', file=sys.stderr)\n    sys.exit(7)\n"})
    assert problem.judge("pass") == ("WA", 37)


def test_polygon(imported):
    problem = imported(POLYGON)
    assert problem.judge(NEGATED) == ("AC", 100)
    assert problem.judge("a, b = map(int, input().split())\nprint(0 if a == 5 else -a - b)") == ("WA", 0)
    assert problem.judge("a, b = map(int, input().split())\nprint(0 if a == 500 else -a - b)") == ("WA", 30)
    assert (problem.entry["time_limit_cpu"], problem.entry["memory_limit_kb"]) == (1.5, 131072)
    assert problem.statement.startswith("# A & B\n\nNegate the **sum**.\n\n## Sample Input 1")


def test_hydro_with_subtasks_and_files(imported):
    problem = imported(pairs("testdata", ".out", a=(1, 2), b=(500, 1), c=(2, 2)) | {
        "problem.yaml": "title: 加法\n", "problem_zh.md": "```input1\n1 2\n```\n\n```output1\n3\n```\n",
        "testdata/config.yaml": """
            time: 2s
            memory: 128m
            filename: add
            subtasks:
              - {id: 1, score: 15, cases: [{input: a.in, output: a.out}]}
              - {id: 2, type: sum, time: 3000ms,
                 cases: [{input: b.in, output: b.out}, {input: c.in, output: c.out}]}
              - {id: 3, if: [2], cases: [{input: a.in, output: a.out}]}"""})
    redirect = "import sys\nsys.stdin, sys.stdout = open('add.in'), open('add.out', 'w')\n"
    assert [problem.judge(redirect + code) for code in (ADD, ADD_SMALL)] == [("AC", 100), ("WA", 15 + 21)]
    assert problem.entry["overrides"] == [{"tests": "2-3", "time_limit_cpu": 3}]
    assert problem.entry["name"] == "加法" and (problem.daemon.bank.statement_dir / "p.zip").exists()


def test_hydro_finds_subtasks_by_name_and_takes_a_given_testlib(daemon, ctl, imported):
    files = pairs(".", **{"x1-1": (1, 2), "x1-2": (3, 4), "x2-1": (5, 6)}) | {
        "config.yaml": "checker_type: testlib\nchecker: chk.cc\n", "chk.cc": TESTLIB_CHECKER}
    write(daemon.root, under("p", files) | {"mine.h": TESTLIB})
    assert "--testlib" in ctl.error("import", "p", "--bank", "bank")[1]
    problem = imported(files, "--testlib", "mine.h")
    assert problem.judge("a, b = map(int, input().split())\nprint(0 if a == 3 else -a - b)") == ("WA", 50)


def test_plain_folder(daemon, imported):
    problem = imported(pairs("data", ".OUT", t10=(500, 1), t2=(1, 2), sample1=(4, 4)) | {
        "statement.html": "<p>Add 10<sup>9</sup> &le; n.</p>"})
    assert problem.judge(ADD_SMALL) == ("WA", 50)
    assert (daemon.bank.folder / "data/p/p2.in").read_text() == "500 1\n"
    assert "Add 10^{9} ≤ n." in problem.statement and "4 4" in problem.statement
    assert "1 s is assumed" in problem.notes


CUSTOM = ICPC | {"problem.yaml": "validation: custom\n"}
SCORED = TWO_GROUPS | {"problem.yaml": "type: scoring\n"}
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize("files, named", [
    (CUSTOM | {"output_validators/v.hs": "main = pure ()"}, "output_validators/v.hs"),
    (CUSTOM | {"output_validators/v.py": "#!/usr/bin/python2\n"}, "Python 2"),
    (CUSTOM | {"output_validators/a.py": "", "output_validators/b.py": ""}, "more than one"),
    (CUSTOM, "asks for an output validator"),
    (ICPC | {"problem.yaml": MODERN + "type: submit-answer"}, "submit-answer"),
    (ICPC | {"problem.yaml": "problem_format_version: 2031-01"}, "2031-01"),
    (ICPC | {"problem.yaml": "validator_flags: float_tolerence 1"}, "float_tolerence"),
    (ICPC | {"problem.yaml": "Validation: custom"}, "Write it as validation"),
    (ICPC | {"problem.yaml": "limits: {memory: lots}"}, "memory in problem.yaml"),
    (ICPC | {"problem.yaml": "name: [a"}, "problem.yaml cannot be read"),
    (ICPC | {"problem.yaml": ALIASES}, "too large"),
    (ICPC | {".timelimit": "2".encode("utf-16-le")}, "UTF-16"),
    (ICPC | {"problem_statement/problem.en.tex": "\\input{problem.en}"}, "too deep"),
    (NO_SECRETS, "data/secret has no tests"),
    (SCORED | {"data/secret/testdata.yaml": "grading: custom"}, "graders/ must hold"),
    (SCORED | {"data/secret/testdata.yaml": "grader_flags: max"}, "max of groups"),
    (POLYGON | {"tests/03": None}, "doall.sh"),
    (POLYGON | {"problem.xml": POLYGON["problem.xml"].replace("%02d<", "%s%n<")}, "path pattern"),
    (pairs(".", a=(1, 2)) | {"config.yaml": "type: objective"}, "objective"),
    (pairs(".", a=(1, 2)) | {"config.yaml": "time: 2"}, "Check the unit"),
    (pairs(".", a=(1, 2)) | {"b.in": ""}, "b.in has no .ans"),
    (pairs(".", a=(1, 2)) | {"spj.cpp": ""}, "spj.cpp")],
    ids=lambda value: value if isinstance(value, str) else "")
def test_what_would_be_judged_wrongly_is_named(daemon, ctl, files, named):
    write(daemon.root / "p", files)
    assert named in ctl.error("import", "p", "--bank", "new")[1]
    assert not (daemon.root / "new").exists()
