"""What verify checks of a package's tests, and the tests that are generated from a recipe."""

import hashlib
import signal
import subprocess

import pytest

from harness import TIMEOUT, Daemon, wait_until
from judgectl import Judgectl
from packages import ADD, ADD_SMALL, ICPC, pairs, snapshot, under, write

SOLVED = ICPC | {"submissions/accepted/a.py": ADD}
BELOW = ("import sys\nif max(map(int, input().split())) >= int(sys.argv[-1]): print('too large'); exit(43)\n"
         "exit(42)\n")
CHECKER = ("import sys\nwanted = sum(map(int, open(sys.argv[1]).read().split()))\n"
           "open(sys.argv[3] + '/judgemessage.txt', 'w').write(f'wanted {wanted}')\n"
           "exit(42 if input() == str(wanted) else 43)\n")
CHECKED = SOLVED | {"problem.yaml": "validation: custom", "output_validators/check.py": CHECKER}


@pytest.fixture(scope="module")
def judge():
    with Daemon() as daemon:
        yield daemon.start()


@pytest.fixture
def ctl(judge, tmp_path):
    return Judgectl(tmp_path, judge.socket)


def verify(ctl, files, status=0):
    write(ctl.cwd / "p", files)
    return ctl.json("verify", "p", status=status)


def imported_tests(ctl, files):
    write(ctl.cwd / "p", files)
    [problem] = ctl.json("import", "p", "--bank", "bank")["imported"]
    return [tuple((ctl.cwd / f"bank/data/p/p{number}.{kind}").read_bytes().decode()
                  for kind in ("in", "ans"))
            for number in range(1, problem["tests"] + 1)]


def test_an_invalid_test_is_listed_by_name(ctl):
    reply = verify(ctl, SOLVED | pairs("data/secret/big", x=(900, 1)) | {
        "input_validators/below.py": BELOW, "input_validators/format.viva": "<a b>;",
        "data/testdata.yaml": "input_validator_flags: 100", "data/secret/a.in": "\ufeff5 6\r\n",
        "data/secret/big/testdata.yaml": "input_validator_flags: {below: 1000}"}, status=1)
    assert reply["invalid_tests"] == [{"problem": "p", "test": "secret/b", "message": "too large",
                                       "validator": "input_validators/below.py"}]
    assert [(each["validator"], each["broken"]) for each in reply["validators_not_run"]] == [
        ("input_validators/format.viva", False)]
    assert "secret/b is invalid: too large" in ctl.text("verify", "p", status=1)


def test_checktestdata(ctl):
    script = """# a list
    INT(1, 10^2, n) NEWLINE
    REPI(i, n, SPACE) INT(-2^4, 7 / 2 * 3, a[i]) END NEWLINE
    ASSERT(UNIQUE(a) && (!INARRAY(0, a) || (n + 1) * 2 == 4))
    WHILE(!ISEOF) IF(MATCH("NS")) REGEX("N|NE|S") ELSE FLOATP(0, 1, 1, 2) END NEWLINE END"""
    valid = ["1\n0\n", "2\n-16 9\nNE\n0.25\n"]
    invalid = ["1\n10\n", "1\n01\n", "2\n1  2\n", "2\n1 1\n", "2\n0 1\n", "1\n1", "1\n1\n0.125\n"]
    files = {"problem.yaml": "", ".timelimit": "1", "input_validators/list.ctd": script}
    for number, text in enumerate(valid + invalid):
        files |= {f"data/secret/{number}.in": text, f"data/secret/{number}.ans": ""}
    found = verify(ctl, files, status=1)["invalid_tests"]
    assert [each["test"] for each in found] == [f"secret/{number}" for number in range(2, 9)]
    assert found[0]["message"] == "line 2, column 1, at '10\\n': expected an integer from -16 to 9"
    reply = verify(ctl, {"input_validators/list.ctd": "INT(1"}, status=1)
    assert reply["invalid_tests"] == [] and reply["validators_not_run"][0]["broken"]


def test_a_validator_that_does_not_compile_blames_no_test(ctl):
    reply = verify(ctl, SOLVED | {"input_validators/v/v.cpp": "int main() { return }"}, status=1)
    assert reply["invalid_tests"] == [] and "does not compile" in reply["validators_not_run"][0]["reason"]


def test_the_samples_of_a_plain_folder_are_checked_too(ctl):
    reply = verify(ctl, pairs(".", a=(1, 2), sample=(500, 1)) | {"val.py": "assert input() < '5'"}, status=1)
    assert [each["test"] for each in reply["invalid_tests"]] == ["sample 1"]


def test_the_checker_must_accept_each_answer(ctl):
    assert verify(ctl, CHECKED)["rejected_answers"] == []
    reply = verify(ctl, CHECKED | {"data/secret/a.ans": "12\n"}, status=1)
    assert reply["rejected_answers"] == [{"problem": "p", "test": "secret/a", "message": "wanted 11"}]
    hints = {f"data/{name}.ans": "a hint\n" for name in ("sample/1", "secret/a", "secret/b")}
    assert "a form of their own" in verify(ctl, CHECKED | hints)["warnings"][0]["message"]


def test_duplicates_and_a_close_limit_are_warned_of(ctl):
    slow = "import time\nwhile time.process_time() < 1.1: pass\n" + ADD
    write(ctl.cwd / "p", ICPC)
    for kind in "in", "ans":
        (ctl.cwd / f"p/data/secret/link.{kind}").symlink_to(f"b.{kind}")
    reply = verify(ctl, pairs("data/secret", again=(5, 6)) | {"submissions/accepted/slow.py": slow})
    close, twice = (each["message"] for each in reply["warnings"])
    assert "limit of 2 s is close" in close and twice.endswith("secret/a, secret/again.")


def test_expected_results_in_a_source(ctl):
    reply = verify(ctl, ICPC | under("submissions", {
        "loose.py": "# @EXPECTED_RESULTS@: CORRECT\n" + ADD,
        "accepted/either.py": "# @EXPECTED_RESULTS@: CORRECT, WRONG-ANSWER\n" + ADD_SMALL,
        "other/broken.cpp": "/* @EXPECTED_RESULTS@: COMPILER-ERROR */ int",
        "other/not_slow.py": "# @EXPECTED_RESULTS@: TIMELIMIT\n" + ADD,
        "other/odd.py": "# @EXPECTED_RESULTS@: FINE\n"}), status=1)
    assert {each["file"].split("/")[-1]: each["matches"] for each in reply["solutions"]} == {
        "loose.py": True, "either.py": True, "broken.cpp": True, "not_slow.py": False}
    assert "fine" in reply["skipped"][0]["reason"]


POLYGON = {
    "problem.xml": """<problem><judging><testset name="tests"><time-limit>2000</time-limit>
        <memory-limit>268435456</memory-limit><test-count>4</test-count>
        <input-path-pattern>tests/%02d</input-path-pattern>
        <answer-path-pattern>tests/%02d.a</answer-path-pattern>
        <tests><test method="manual" sample="true"/><test cmd="gen 5 '6  '" method="generated" group="big"/>
        <test cmd="many" from-file="3" method="generated"/><test cmd="many" from-file="4" method="generated"/>
        </tests></testset></judging>
        <files><executables><executable><source path="files/gen.cpp" type="cpp.g++17"/></executable>
        <executable><source path="files/many.py" type="python.3"/></executable></executables></files>
        <assets><validators><validator><source path="files/val.py" type="python.3"/></validator></validators>
        <solutions><solution tag="main"><source path="solutions/a.py" type="python.3"/></solution></solutions>
        </assets><properties><property name="tests-wellformed" value="true"/></properties></problem>""",
    "tests/01": "1 2\r\n", "solutions/a.py": ADD, "files/show.h": "#include <cstdio>",
    "files/gen.cpp": '#include "show.h"\nint main(int, char** v) { printf("%s %s", v[1], v[2]); }',
    "files/many.py": "for n in 3, 4: print(n, n, file=open(str(n), 'w'))",
    "files/val.py": "import sys\nassert 'big' in sys.argv or int(input()[0]) < 4, 'too large'",
}


def test_polygons_script_and_validator(ctl):
    assert imported_tests(ctl, POLYGON) == [
        ("1 2\r\n", "3\n"), ("5 6\n", "11\n"), ("3 3\n", "6\n"), ("4 4\n", "8\n")]
    before = snapshot(ctl.cwd / "p")
    assert [each["test"] for each in verify(ctl, {}, status=1)["invalid_tests"]] == ["tests/04"]
    assert snapshot(ctl.cwd / "p") == before


RECIPE = {
    "problem.yaml": "name: Sum", ".timelimit": "2", "submissions/accepted/a.py": ADD,
    "generators/echo.py": "import sys\nprint(*sys.argv[1:])", "generators/manual/m.in": "7 7\n",
    "generators/both.py": "import lib\nopen('testcase.in', 'w').write(lib.IN)\n"
                          "open('testcase.ans', 'w').write('4')",
    "generators/lib.py": "IN = '2 2'",
    "generators/generators.yaml": """
solution: /submissions/accepted/a.py
random_salt: salt
generators: {both: [both.py, lib.py]}
data:
  invalid_input: {data: {bad: {in: x}}}
  sample:
    data: [{'': {in: 1 2}}]
  secret:
    data:
      - random: {generate: 'echo.py {seed} {count}', count: 2}
      - copied: {copy: manual/m}
      - both: both
      - group: {include: [sample], data: {last: echo.py 8 9}}
"""}


def test_generators_yaml(ctl):
    first, second = (int(hashlib.sha512(text).hexdigest(), 16) % 2**31
                     for text in (b"saltecho.py {seed} 1", b"salt:1echo.py {seed} 2"))
    assert sorted(imported_tests(ctl, RECIPE)) == sorted([
        ("1 2\n", "3\n"), ("1 2\n", "3\n"), (f"{first} 1\n", f"{first + 1}\n"), ("7 7\n", "14\n"),
        (f"{second} 2\n", f"{second + 2}\n"), ("2 2", "4"), ("8 9\n", "17\n")])
    assert verify(ctl, {})["warnings"] == []


def test_tests_that_are_there_are_not_generated_unless_some_are_missing(ctl):
    assert len(imported_tests(ctl, RECIPE | pairs("data/secret", stale=(1, 1)))) == 7
    write(ctl.cwd / "p", pairs("data/secret", **{name: (3, 3) for name in "abcd"}))
    assert verify(ctl, {})["problems"][0]["generated_tests"] == 0


@pytest.mark.parametrize("files, cause", [
    (RECIPE | {"generators/echo.py": "raise ValueError('no luck')"}, "no luck"),
    (RECIPE | {"generators/echo.py": "open('/etc/shadow')"}, "No such file"),
    (RECIPE | {"generators/manual/m.in": None}, "secret/4-copied"),
    (RECIPE | {"generators/generators.yaml": "data: {secret: {data: {../x: {in: a}}}}"}, "plain name"),
    (POLYGON | {"files/gen.cpp": "int"}, "does not compile"), (POLYGON | {"tests/01": None}, "tests/01")])
def test_a_recipe_that_fails_is_refused_with_its_cause(ctl, files, cause):
    write(ctl.cwd / "p", files)
    assert cause in ctl.error("import", "p", "--bank", "bank")[1] and not (ctl.cwd / "bank").exists()


@pytest.mark.parametrize("command, files", [
    ("verify", SOLVED | {".timelimit": "600", "submissions/accepted/a.py": "import time\ntime.sleep(900)"}),
    ("import", SOLVED | {".timelimit": None, "submissions/accepted/a.py": "import time\ntime.sleep(900)"}),
    ("import", RECIPE | {"generators/echo.py": "import time\ntime.sleep(900)"})])
def test_the_first_interrupt_stops_it_and_leaves_the_bank(judge, ctl, command, files):
    write(ctl.cwd / "p", files)
    (ctl.cwd / "tmp").mkdir()
    before = snapshot(judge.bank.folder)
    words = [ctl.program, command, "p", *(["--bank", judge.bank.folder] if command == "import" else [])]
    with subprocess.Popen(words, cwd=ctl.cwd, env={**ctl.env, "TMPDIR": ctl.cwd / "tmp"},
                          stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: ctl.json("status")["busy_workers"] > 0, "its program to run")
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.communicate(timeout=TIMEOUT)[1]
    assert snapshot(judge.bank.folder) == before and snapshot(ctl.cwd / "tmp") == {}
    wait_until(lambda: ctl.json("status")["busy_workers"] == 0, "the daemon to drop the job")


def test_judge_says_why_and_a_model_is_told_none_of_it(judge, ctl):
    write(ctl.cwd, under("why", CHECKED) | {"wrong.py": ADD_SMALL.encode("utf-16")})
    ctl.run("import", "why", "--bank", judge.bank.folder)
    ctl.run("reload")
    text = ctl.text("judge", "why", "wrong.py", status=1)
    assert ("Point 3, secret/b: WA\n  wanted 1100\n  At line 1, column 1 of the output:\n"
            "  expected  1100\n  printed   0\n") in text
    told = str(judge.client().submit("why", ADD_SMALL)) + str(judge.log())
    assert not any(secret in told for secret in ("secret/b", "wanted", "expected"))


def test_judge_shows_each_groups_score(judge, ctl):
    judge.bank.add("parts", groups=[{"name": "small", "tests": "1-3", "score": 40},
                                    {"name": "large", "tests": "4", "score": 60}])
    ctl.run("reload")
    write(ctl.cwd, {"wrong.py": ADD_SMALL})
    lines = [line.split() for line in ctl.text("judge", "parts", "wrong.py", status=1).splitlines()]
    assert ["small", "40", "40"] in lines and ["large", "0", "60"] in lines
    assert ["Point", "4,", "parts4.in:", "WA"] in lines
