"""judgectl import: a package's checker gives the verdicts and scores that it gives on its own judge."""

import pytest
from packages import ADD, ADD_SMALL, ICPC, pairs, under
from test_import_formats import MODERN, NEGATED, NO_SECRETS, Imported

# A test's input is what the checker does.
OBEDIENT = """import sys
WORDS = "partially correct", "score(", "status("
def say(words, code): print(words, file=sys.stderr); sys.exit(code)
def leave(text, code): open(sys.argv[3] + "/score.txt", "w").write(text); sys.exit(code)
exec(open(sys.argv[1] if sys.argv[1:] else "input").read())
"""
ECHO = "import sys\nsys.stdout.write(sys.stdin.read())\n"


def polygon_of(orders, worth, attributes):
    tests = "".join(f'<test points="{worth}"/>' for _ in orders)
    files = {"check.py": OBEDIENT, "problem.xml": f"""<problem><judging {attributes}><testset name="tests">
        <time-limit>5000</time-limit><memory-limit>268435456</memory-limit>
        <test-count>{len(orders)}</test-count>
        <input-path-pattern>%d</input-path-pattern><answer-path-pattern>%d.a</answer-path-pattern>
        <tests>{tests}</tests></testset></judging>
        <assets><checker type="testlib"><source path="check.py" type="python.3"/></checker></assets>
        </problem>"""}
    for number, order in enumerate(orders, 1):
        files |= {f"{number}": order, f"{number}.a": ""}
    return files


def hydro_of(tests, config):
    """Each test is a subtask of 50 points."""
    config += "\nsubtasks:\n"
    files = {}
    for number, (given, answer) in enumerate(tests):
        files |= {f"{number}.in": given, f"{number}.out": answer}
        config += f"- {{score: 50, cases: [{{input: {number}.in, output: {number}.out}}]}}\n"
    return under("testdata", files | {"config.yaml": config, "check.py": OBEDIENT})


@pytest.mark.parametrize("attributes, rows", [
    ('treat-points-from-checker-as-percent="true"', [
        ("say('points 1', 7)", "WA", 0.5), ("say('points 0.5', 7)", "WA", 0.25),
        ("say('points 100', 7)", "AC", 50), ("say('partially correct (1)', 1)", "WA", 0.5),
        ("say('n = 2\\npartially correct (0)', 0)", "WA", 0), ("say('points 101', 7)", "IE", 0)]),
    ('treat-points-from-checker-as-percent="false"', [
        ("say('points 1', 7)", "WA", 1), ("say('points 50', 7)", "AC", 50)])], ids=["percent", "points"])
def test_polygon_points(daemon, ctl, attributes, rows):
    problem = Imported(daemon, ctl, polygon_of([order for order, *_ in rows], 50, attributes))
    assert problem.verdicts_by_test("pass") == [row[1:] for row in rows]


HYDRO_CHECKERS = {
    "testlib": [
        ("say('ok fine', 0)", "AC", 50), ("say('wrong answer score(30) long', 1)", "WA", 30),
        ("say('wrong answer status(1) score(20)', 1)", "WA", 20),
        ("say('ok is not 3', 1)", "WA", 0), ("say('points 100 is not 3', 1)", "WA", 0),
        ("say('wrong answer status(3)', 1)", "TLE", 0),
        ("say('wrong answer saw score(30)', 1)", "WA", 0), ("say('ok score(30)', 0)", "AC", 50),
        ("say('ok fine\\nscore(30)', 0)", "AC", 30), ("say('points 0.33', 7)", "WA", 16),
        ("say('points 1 score(7)', 7)", "AC", 7), ("say('partially correct (40) half', 40)", "WA", 20),
        ("say('wrong answer but exits cleanly', 0)", "WA", 0), ("say('wrong answer score(51)', 1)", "IE", 0)],
    "kattis": [("say('', 42)", "AC", 50), ("leave('7', 42)", "AC", 50), ("leave('7', 43)", "WA", 7)],
    "qduoj": [("assert open(sys.argv[2]).read() == 'out\\n'", "AC", 50), ("say('', 5)", "WA", 0)],
    "syzoj": [("print(100 * (open('user_out').read() != open('answer').read()))", "AC", 50),
              ("print(33)", "WA", 16), ("say('', 5)", "IE", 0)]}


@pytest.mark.parametrize("kind", HYDRO_CHECKERS)
def test_hydro_checker_types(daemon, ctl, kind):
    rows = HYDRO_CHECKERS[kind]
    files = hydro_of([(order, "") for order, *_ in rows], f"checker_type: {kind}\nchecker: check.py")
    assert Imported(daemon, ctl, files).verdicts_by_test("print('out')") == [row[1:] for row in rows]


def test_quoted_output_gives_no_orders(daemon, ctl):
    checker = ("import sys\ndef score(): pass\n"
               "sys.exit('wrong answer ' + open(sys.argv[2]).read() + ' is not the sum')")
    outputs = ["status(1)score(25)", "status(3)", "0\nscore(50)"]
    files = hydro_of([(output, "") for output in outputs], "checker_type: testlib\nchecker: check.py")
    problem = Imported(daemon, ctl, files | {"testdata/check.py": checker})
    assert problem.verdicts_by_test(ECHO) == [("WA", 0)] * 3


# The answer, outputs that are right, and outputs that are wrong.
STOCK_CHECKERS = {
    "acmp": ("300\n", ["300.000001"], ["300.000002"]),
    "dcmp": ("300\n", ["300.0002"], ["300.0004"]),
    "rncmp": ("1 300\n", ["1.00001\n300"], ["1 300.00002"]),
    "uncmp": ("1 2 2\n", ["2\n1 2"], ["1 1 2", "1 2", "1 2 2 2"]),
    "lcmp": ("a b\nc\n", [" a  b \nc\n\n"], ["a\nb c\n", "a b\n\nc\n"]),
    "fcmp": ("a b\n", ["a b", "a b\n\n"], ["a b \n", "a  b\n"]),
    "yesno": ("YES\n", ["yes"], ["no"]),
    "strict": ("a b\n", ["a b"], ["a b \n", "a b\n\n"])}


@pytest.mark.parametrize("name", STOCK_CHECKERS)
def test_hydro_stock_checkers(daemon, ctl, name):
    answer, right, wrong = STOCK_CHECKERS[name]
    config = "checker_type: strict" if name == "strict" else f"checker_type: testlib\nchecker: {name}"
    problem = Imported(daemon, ctl, hydro_of([(output, answer) for output in right + wrong], config))
    assert problem.verdicts_by_test(ECHO) == [("AC", 50)] * len(right) + [("WA", 0)] * len(wrong)


@pytest.mark.parametrize("given, answer", [
    ("input{}.txt", "output{}.txt"), ("INPUT{}.TXT", "OUTPUT{}.TXT"), ("t{}.in.txt", "t{}.out.txt"),
    ("t.in{}", "t.ou{}"), ("t.in{}", "t.out{}"), ("{}.txt", "{}.ans"), ("{}_big.in", "{}_big.out"),
    ("input/input{}.txt", "output/output{}.txt")])
def test_hydro_test_names(daemon, ctl, given, answer):
    files = {given.format(10): "500 1\n", answer.format(10): "501\n",
             given.format(2): "1 2\n", answer.format(2): "3\n"}
    problem = Imported(daemon, ctl, under("testdata", files) | {"problem.yaml": "title: Sum"})
    assert problem.verdicts_by_test(ADD_SMALL) == [("AC", 50), ("WA", 0)]


@pytest.mark.parametrize("files, full, partial", [
    ({"config.ini": "2\r\na.in|a.out|1|30|65536\r\nb.in|b.out|2|70\r\n"}, 100, 30),
    ({"config.yaml": "score: 7\ncases: [{input: a.in, output: a.out}, {input: b.in, output: b.out}]"},
     100, 50),
    ({"config.yaml": "subtasks: [{score: 0, cases: [{input: a.in, output: a.out}]},"
                     "           {score: 60, cases: [{input: b.in, output: b.out}]}]"}, 100, 40),
    ({"config.yaml": "subtasks: [{score: 60, cases: [{input: a.in, output: a.out, score: 25}]},"
                     "           {score: 40, cases: [{input: b.in, output: b.out}]}]"}, 65, 25)],
    ids=["config.ini", "score beside cases", "0 is no score", "a case caps a minimum"])
def test_hydro_shares(daemon, ctl, files, full, partial):
    files = under("testdata", files) | pairs("testdata", ".out", a=(1, 2), b=(500, 1))
    problem = Imported(daemon, ctl, files)
    assert [problem.judge(code) for code in (ADD, ADD_SMALL)] == [("AC", full), ("WA", partial)]


def test_a_score_file_means_nothing_in_a_pass_fail_problem(daemon, ctl):
    problem = Imported(daemon, ctl, {
        "problem.yaml": MODERN + "limits: {time_limit: 5}", "output_validator/check.py": OBEDIENT,
        "data/secret/1.in": "leave('7', 42)", "data/secret/1.ans": "",
        "data/secret/2.in": "leave('700', 42)", "data/secret/2.ans": ""})
    assert problem.judge("pass") == ("AC", 100)


TALK = ("import sys\nprint(open(sys.argv[1]).read().strip(), flush=True)\n"
        "sys.exit(42 if input() == open(sys.argv[2]).read().strip() else 43)\n")
COMPARE = """#include <stdio.h>
int main(int, char** names) {
  int given = 0, wanted = 0;
  fscanf(fopen(names[2], "r"), "%d", &wanted);
  return scanf("%d", &given) == 1 && given == SIGN * wanted ? 42 : 43;
}"""


@pytest.mark.parametrize("validation, key, program", [
    ("custom interactive", "special_run", {"talk.py": TALK}),
    ("custom interactive", "special_run",
     {"talk.py": TALK, "build": "#!/bin/sh\nchmod +x run\n",
      "run": '#!/bin/sh\nexec python3 "$(dirname "$0")/talk.py" "$@"\n'}),
    ("custom", "special_compare",
     {"compare.cc": COMPARE, "build": "#!/bin/sh\ng++ -std=c++11 -O1 -Wall -DSIGN=1 compare.cc -o run\n"})],
    ids=["interactor", "run script", "build script"])
def test_domjudge_exports(daemon, ctl, validation, key, program):
    problem = Imported(daemon, ctl, ICPC | under("output_validators/sum_x", program) | {
        ".timelimit": None, "problem.yaml": f"# exported\nname: Sum\nvalidation: {validation}\n",
        "domjudge-problem.ini": f"timelimit='5'\n{key}='sum_x'\ncolor='#ff0000'\n"})
    assert [problem.judge(code)[0] for code in (ADD, NEGATED)] == ["AC", "WA"]
    assert problem.notes == ""


def test_a_domjudge_export_may_have_only_samples(daemon, ctl):
    problem = Imported(daemon, ctl, NO_SECRETS | {"domjudge-problem.ini": "timelimit='2'\n"})
    assert [problem.judge(code)[0] for code in (ADD, NEGATED)] == ["AC", "WA"]
    assert "only tests are its samples" in problem.notes


@pytest.mark.parametrize("save", [
    lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    lambda text: ("\ufeff" + text).encode("utf-16-be"),
    lambda text: text.replace("\n", "\r") * 2 if text[0].isdigit() and " " in text else text],
    ids=["UTF-16LE", "UTF-16BE", "CR"])
def test_files_are_converted_to_what_programs_read(daemon, ctl, save):
    problem = Imported(daemon, ctl, {name: save(text) for name, text in ICPC.items()})
    assert [problem.judge(code)[0] for code in (ADD, NEGATED)] == ["AC", "WA"]
    assert "became plain UTF-8 in test 1's input" in problem.notes and "\n1 2\n" in problem.statement
    assert daemon.client().run_test("p", ADD, sample_no=1)["verdict"] == "AC"


@pytest.mark.parametrize("data", [
    b"\xff\xfe\x01\x02\x03", b"\xff\xfeABCD", b"\xfe\xff\x00\x01\x001", b"\x00\r\x02\x03", b"a\r\x80",
    b"\x01\r\x02\x03\x80" * 300 + b"\r\n"], ids=lambda data: data[:6].hex())
def test_binary_tests_are_copied_intact(daemon, ctl, data):
    problem = Imported(daemon, ctl, {"sample1.in": data, "sample1.ans": "5\n", "1.in": data, "1.ans": "5\n"})
    assert "Binary data was copied unchanged in test 1's input" in problem.notes
    assert [file.read_bytes() for file in (daemon.bank.data_dir / "p").glob("*.in")][:1] == [data]
