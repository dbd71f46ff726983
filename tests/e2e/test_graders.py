"""Problems that bring code: graders, managers, scorers, and referees in any language or with scripts."""

import pytest

from graders import (ADDS, CHECKER, HEADER, HIDDEN_GRADER, JAVA_GRADER, MANAGER, PYTHON_GRADER, SAMPLE_GRADER)
from harness import SLOWDOWN, SUM_PYTHON, Daemon
from packages import write

pytestmark = pytest.mark.heavy
ONE_TEST = [("1 2\n", "3\n")]
GRADER_FILES = {
    "cpp/hidden/grader.cpp": HIDDEN_GRADER, "cpp/public/add.h": HEADER,
    "cpp/public/grader.cpp": SAMPLE_GRADER, "py/grader.py": PYTHON_GRADER, "java/grader.java": JAVA_GRADER}
GRADERS = {"cpp": {"hidden": "cpp/hidden", "public": "cpp/public"},
           "py": {"hidden": "py", "main": "grader.py", "solution": "add.py"},
           "java": {"hidden": "java", "main": "grader.java", "solution": "add.java"}}
# Each accepts the output 3 as an ICPC validator.
VALIDATORS = {
    "rust": {"check.rs": "fn main() { let mut s = String::new(); std::io::stdin().read_line(&mut s).unwrap();"
                         ' std::process::exit(if s.trim() == "3" { 42 } else { 43 }) }'},
    "java": {"Check.java": "public class Check { public static void main(String[] a) {"
                           " System.exit(new java.util.Scanner(System.in).nextInt() == 3 ? 42 : 43); } }"},
    "bash": {"check.sh": '[ "$(cat)" = "$(cat "$2")" ] && exit 42; exit 43'},
    "scripts": {"build": "#!/bin/sh\nsed s/WANTED/3/ parts/check.txt >check.c && gcc check.c -o check\n"
                         "printf '#!/bin/sh\\nexec \"$(dirname \"$0\")/check\"' >run; chmod +x run",
                "parts/check.txt": 'int scanf(const char*, ...);\n'
                                   'int main() { int n; scanf("%d", &n); return n == WANTED ? 42 : 43; }'}}
SCORER = """import sys
parts = [line.split() for line in sys.stdin]
if sys.argv[1] == "broken": sys.exit()
passed = [float(score) for verdict, score in parts if verdict == "AC"]
print("AC" if passed else "WA", sum(passed) ** 2 if sys.argv[1] == "square" else sum(passed) + 1)
"""


@pytest.fixture(scope="module")
def judge():
    with Daemon() as daemon:
        def add(name, files, tests=ONE_TEST, **fields):
            daemon.bank.add(name, tests, **fields)
            write(daemon.bank.data_dir / name, files)

        add("add", GRADER_FILES, graders=GRADERS)
        add("checked", {**GRADER_FILES, "own/check.cpp": CHECKER}, [("1 2\n", "3\n"), ("5 5\n", "10\n")],
            graders={"cpp": GRADERS["cpp"]},
            checker={"type": "custom", "convention": "cms", "source": "own/check.cpp"},
            groups=[{"tests": "1", "score": 20, "scoring": "min"},
                    {"tests": "1-2", "score": 80, "scoring": "min"}])
        add("stops", {"own/check.cpp": CHECKER}, [("1 2\n", "3\n"), ("5 5\n", "10\n")],
            checker={"type": "custom", "convention": "cms", "source": "own/check.cpp"},
            groups=[{"tests": "1-2", "score": 100, "scoring": "min", "stop_at_first_failure": True}])
        add("mismanaged", {"own/manager.py": "raise SystemExit(3)"},
            interactor={"convention": "cms", "source": "own/manager.py"})
        for streams in "stdio", "fifo":
            add(streams, {"own/manager.cpp": MANAGER}, time_limit_cpu=0.6 * SLOWDOWN,
                time_limit_wall=3 * SLOWDOWN, memory_limit_kb=64 << 10,
                interactor={"convention": "cms", "source": "own/manager.cpp", "processes": 2,
                            "streams": streams})
        for lang, files in VALIDATORS.items():
            add(lang, {f"own/{name}": text for name, text in files.items()},
                checker={"type": "custom", "convention": "icpc", "source": f"own/{next(iter(files))}",
                         **({"language": lang} if lang == "scripts" else {})})
        for name, top in ("scored", "more"), ("misscored", "broken"):
            add(name, {"own/score.py": SCORER}, [(f"{n} 0\n", f"{n}\n") for n in range(1, 6)],
                scorer={"source": "own/score.py"}, groups=[
                    {"name": "a", "tests": "1-3", "scoring": "custom", "scorer_args": "square", "score": 9,
                     "test_scores": [1, 1, 1]},
                    {"name": "b", "tests": "4-5", "score": 10},
                    {"name": "all", "members": ["a", "b"], "scoring": "custom", "scorer_args": [top],
                     "score": 20}])
        yield daemon.start({"constraints": {"max_submits": {"iterative": 1000}},
                            "languages": {"python3": {"job_packages": []}}})


@pytest.fixture
def client(judge):
    return judge.socket_client()


@pytest.mark.parametrize("lang, code, verdict", [
    ("cpp", ADDS, "AC"), ("cpp", ADDS.replace("+", "-"), "WA"),
    ("cpp", ADDS + 'int main() { __builtin_puts("3"); }', "CE"),
    ("python3", "def add(a, b): return a + b", "AC"), ("python3", "def add(a, b) return", "CE"),
    ("java", "public class add { static long add(long a, long b) { return a + b; } }", "AC"),
    ("java", "public class add { static long add(long a, long b) { return 0; }\n"
             "public static void main(String[] own) { System.out.println(3); } }", "WA")])
def test_a_solution_is_built_with_the_grader_which_is_its_entry_point(client, lang, code, verdict):
    assert client.submit("add", code, lang)["final_status"] == verdict


@pytest.mark.parametrize("lang, code", [
    ("cpp", '#define word ;;)\n#include "grader.cpp"\n'),
    ("cpp", ADDS + '#line 3 "grader.cpp"\n#warning here\n'),
    ("cpp", ADDS + 'asm(".include \\"grader.cpp\\"");'),
    ("cpp", '#include <cstdio>\nlong long add(long long, long long) { for (auto name : '
            '(const char*[]){"grader.cpp", "/proc/self/exe"}) { FILE* f = fopen(name, "r"); char b[99];'
            ' while (f && fscanf(f, "%98s", b) == 1)'
            ' if (__builtin_strstr(b, "ddenwo") && *b != 100) puts(b); }'
            ' return 0; }'),
    ("python3", "print(open('main.py').read(), open('grader.py').read())"),
    ("python3", "raise SystemExit(open(__import__('sys').argv[0]).read())"),
    ("java", "public class add { hidden }")])
def test_a_hidden_graders_text_never_reaches_the_model(client, lang, code):
    told = str([client.submit("add", code, lang), client.run_test("add", code, lang)])
    assert "hiddenword" not in told and "Scanner" not in told


def test_a_model_gets_the_public_grader_and_its_compilers_messages(judge):
    client = judge.client()
    assert client.call("get_problem", problem_id="add")["languages"] == ["cpp", "java", "python3"]
    written = client.call("init_problem", problem_id="add")
    assert written["grader_files"] == ["grader/cpp/add.h", "grader/cpp/grader.cpp"]
    assert "add.py" in open(written["statement_file"]).read()
    assert client.run_test("add", ADDS, "cpp")["verdict"] == "AC"
    # Its checker may need what only the hidden grader prints.
    assert client.run_test("checked", ADDS, "cpp")["verdict"] == "OK"
    assert "undeclared_name" in client.submit("add", ADDS + "int n = undeclared_name;",
                                              "cpp")["compile_output"]


@pytest.mark.parametrize("sum_is, scores", [("a + b", [20, 80]), ("a + b + (a == 1)", [10, 40]),
                                            ("a + b + (a == 5)", [20, 40]), ("a == 5 ? 10 : 0", [0, 0])])
def test_subtasks_share_tests_and_take_a_checkers_least_share(client, sum_is, scores):
    reply = client.submit("checked", ADDS.replace("a + b", sum_is), "cpp")
    assert [group["score"] for group in reply["groups"]] == scores and len(reply["points"]) == 2


def test_a_skipped_test_earns_nothing_after_a_partial_one(client):
    assert client.submit("stops", "print(4)")["score"] == 0


def test_a_managers_failure_is_not_the_solutions(client):
    assert client.submit("mismanaged", SUM_PYTHON)["final_status"] == "IE"


def test_run_test_says_when_there_is_no_public_grader(client):
    reply = client.run_test("add", "def add(a, b): return a + b")
    assert reply["verdict"] == "OK" and "no public grader" in reply["warnings"][0]


@pytest.mark.parametrize("second, words", [
    ({"tests": "1", "score": 1, "scoring": "min", "checker": "exact"}, "listed twice"),
    ({"members": ["1"], "score": 30}, "which its members come to")])
def test_groups_that_do_not_agree_are_refused(client, second, words):
    client.call("put_files", fresh=True, files=[{"path": name, "size": 0} for name in ("1.in", "1.ans")])
    groups = [{"tests": "1", "score": 50, "scoring": "min"}, second]
    assert words in client.refusal("judge_job", problem={"groups": groups}, lang="cpp")


BURNS = "import time\nwhile time.process_time() < {}: pass\n"
COPIES = {
    "right": (SUM_PYTHON, "AC"),
    "knows its index": ("import sys\nprint(sum(map(int, input().split())) + int(sys.argv[-1]))", "WA"),
    "shares no file": ("import os\nassert not os.path.exists('/tmp/f')\nopen('/tmp/f', 'w')\n" + SUM_PYTHON,
                       "AC"),
    "cannot read the input": ("open('input.txt')", "RE"),
    "silent": ("pass", "WA"),
    "floods": (SUM_PYTHON + "print('9 ' * 999999)", "AC"),
    "the second crashes": ("import sys\n" + SUM_PYTHON + "sys.exit(int(sys.argv[-1]))", "RE"),
    "deadlock": ("input(); input()", "TLE"),
    "both together are too slow": (BURNS.format(0.4 * SLOWDOWN) + SUM_PYTHON, "TLE"),
    "hoards": ("kept = b'x' * (99 << 20)", "MLE")}


@pytest.mark.parametrize("name", COPIES)
def test_a_manager_talks_to_two_copies(client, name):
    code, verdict = COPIES[name]
    assert client.submit("stdio", code)["final_status"] == verdict


def test_copies_may_be_given_the_names_of_their_pipes(client):
    code = ("import sys\nprint('x' * 99999)\n"
            "sys.stdin, sys.stdout = open(sys.argv[1]), open(sys.argv[2], 'w')\n")
    assert client.submit("fifo", code + SUM_PYTHON)["final_status"] == "AC"


@pytest.mark.parametrize("lang", VALIDATORS)
def test_a_checker_may_be_in_any_language_or_have_scripts(client, lang):
    assert [client.submit(lang, f"print({n})")["final_status"] for n in (3, 4)] == ["AC", "WA"]


@pytest.mark.parametrize("fails, scores", [(0, [9, 10, 20]), (2, [4, 10, 15]), (5, [9, 5, 10])])
def test_a_scorer_gives_the_scores_of_groups_and_of_groups_of_them(client, fails, scores):
    reply = client.submit("scored", f"n = int(input()[0]); print(n + (n == {fails}))")
    assert ([group["score"] for group in reply["groups"]], reply["score"], reply["total_score"]) == (
        scores, scores[-1], 20)


def test_a_scorer_that_gives_no_score_is_no_verdict(judge, client):
    assert client.submit("misscored", SUM_PYTHON)["machine_failure"]
    assert "must print a verdict and a score" in judge.stderr


@pytest.mark.parametrize("graders, words", [
    ({"cpp": {"hidden": "."}}, "subfolder"), ({"cpp": {"public": "../other"}}, "subfolder"),
    ({"cpp": {"hidden": "own/in", "public": "own"}}, "outside the public"),
    ({"py": {"hidden": "own/in", "main": "a.py"}}, "solution"),
    ({"cpp": {"hidden": "own", "link": ["b.cpp"]}}, "link"), ({"cpp": {"hiden": "own"}}, "hidden"),
    ({"cobol": {}}, "a language that is on")])
def test_a_faulty_grader_is_refused(client, graders, words):
    client.call("put_files", fresh=True,
                files=[{"path": name, "size": 0} for name in ("1.in", "1.ans", "own/in/a.py")])
    assert words in client.refusal("judge_job", problem={"graders": graders}, lang="cpp")
