"""Custom checkers, interactors, subtasks, files for streams, and jobs with their own tests."""

import pytest

from harness import SLOWDOWN, SUM_CPP, SUM_PYTHON, Daemon, Refused, wait_until
from test_admin import GROUPS, SERVICES, USERS, connect_as

ECHO = "print(input())"
# The test's input is what the checker does. It first makes sure that each file is where it belongs.
OBEDIENT = """
import os, sys
texts = [open(path).read() for path in sys.argv[1:{files} + 1]]
order = texts[0]
assert texts[{answer}] == "answer\\n" and {output} == order
def say(words, code): print(words, file=sys.stderr); sys.exit(code)
def leave(path, text, code): open(path, "w").write(text); sys.exit(code)
exec(order)
"""
CONVENTIONS = {
    "testlib": (dict(files=3, answer=2, output="texts[1]"), [
        ("say('ok', 0)", "AC", 10), ("say('no', 1)", "WA", 0), ("say('form', 2)", "PE", 0),
        ("say('FAIL', 3)", "IE", 0), ("say('points 0.25 x', 7)", "WA", 2.5), ("say('points 40', 7)", "WA", 4),
        ("say('points 1', 7)", "AC", 10), ("say('partially correct (3) x', 3)", "WA", 0.3),
        ("say('points 101', 7)", "IE", 0), ("say('points nan', 7)", "IE", 0), ("os.abort()", "IE", 0),
        ("1 / 0", "IE", 0), ("while 1: pass", "IE", 0), ("print('note', file=sys.stderr); 1 / 0", "IE", 0),
        ("say('note\\npoints 0.5', 7)", "WA", 5), ("say('saw\\npoints 1', 1)", "WA", 0),
        ("say('n = 2\\npartially correct (0) none', 0)", "WA", 0),
        ("say('n = 2 partially correct (0) none', 0)", "WA", 0),
        ("say('ok so far\\npartially correct (0) none', 0)", "WA", 0),
        ("say('x' * 200_000 + '\\npartially correct (0) none', 0)", "WA", 0),
        ("say('n = 2\\npartially correct (2) few', 2)", "PE", 0),
        ("say('Got:\\npartially correct (1)', 1)", "WA", 0), ("say('\\npartially correct (1)', 1)", "WA", 0),
        ("say('Got:\\npartially correct (4)', 4)", "PE", 0),
        ("say('Got:\\npartially correct (8)', 8)", "PE", 0),
        ("say('Got:\\npartially correct (3)', 3)", "IE", 0),
        ("say('partially correct (100) is not 3', 1)", "WA", 0),
        ("say('points 30 for\\npoints 1', 7)", "WA", 3), ("say('points 30 for\\npoints 0.9', 7)", "WA", 3),
        ("say('n = 2 points 30 for\\npoints 100', 7)", "WA", 3),
        ("say('Got:\\nok \\nn = 2 partially correct (0)', 0)", "WA", 0),
        ("say('n = 2\\npartially correct (7) few', 7)", "WA", 0.7),
        ("say('n = 2\\npartially correct (30) some', 80)", "WA", 3),
        ("say('points 100\\npoints 30', 7)", "WA", 3), ("say('points read\\npoints 30', 7)", "WA", 3),
        ("say('points 30 for\\npoints 100', 7)", "WA", 3), ("say('points 5\\nok fine', 0)", "AC", 10),
        ("say('ok saw partially correct (0)', 0)", "AC", 10),
        ("say('wrong answer saw\\npartially correct (1)', 1)", "WA", 0), ("say('no word', 7)", "IE", 0)]),
    "input-expected-actual": (dict(files=3, answer=1, output="texts[2]"), [
        ("say('', 0)", "AC", 10), ("say('', 1)", "WA", 0), ("say('', 9)", "IE", 0)]),
    "hustoj": (dict(files=3, answer=1, output="texts[2]"), [
        ("say('', 0)", "AC", 10), ("say('', 9)", "WA", 0), ("1 / 0", "IE", 0),
        ("print('note', file=sys.stderr); 1 / 0", "IE", 0)]),
    "lemon": (dict(files=3, answer=2, output="texts[1]"), [
        ("leave(sys.argv[5], sys.argv[4], 0)", "AC", 10), ("leave(sys.argv[5], '3', 0)", "WA", 3),
        ("pass", "IE", 0)]),
    "icpc": (dict(files=2, answer=1, output="sys.stdin.read()"), [
        ("say('', 42)", "AC", 10), ("say('', 43)", "WA", 0), ("say('', 0)", "IE", 0),
        ("leave(sys.argv[3] + 'score.txt', '7', 42)", "AC", 7),
        ("leave(sys.argv[3] + 'score_multiplier.txt', '.5', 42)", "AC", 5),
        ("leave(sys.argv[3] + 'score.txt', '11', 42)", "IE", 0),
        ("leave(sys.argv[3] + 'nextpass.in', '', 42)", "IE", 0)]),
}

GUESSING = """
import sys, time
secret = int(open(sys.argv[1]).read())
while (line := sys.stdin.readline()).strip().isdigit():
    print("<" if secret < int(line) else ">" if secret > int(line) else "=", flush=True)
    if secret == int(line):
        sys.exit(43 if sys.stdin.read() else 42)
print("bye", flush=True)
end = time.process_time() + 0.03
while time.process_time() < end: pass
sys.exit(43)
"""
SEARCH = """
low, high = 0, 100
while (reply := print(guess := (low + high) // 2, flush=True) or input()) != "=":
    low, high = (low, guess - 1) if reply == "<" else (guess + 1, high)
"""
REMEMBERING = """
import os, pathlib, sys
folder = pathlib.Path(sys.argv[3])
notes = folder / "deep" / "notes"
assert not (folder / "nextpass.in").exists()
if not notes.exists():
    for name in "deep", "empty": (folder / name).mkdir()
    notes.touch(0o600)
notes.write_text(notes.read_text() + input())
if len(notes.read_text()) < 3: (folder / "nextpass.in").write_text("2\\n")
sys.exit(42 if "122".startswith(notes.read_text()) and (folder / "empty").is_dir() else 43)
"""
# An interactor and a right solution, of which one closes its output and goes on listening.
CLOSING = {
    "interactor_closes": ("print('1 2', flush=True); os.close(1); sys.exit(42 if input() == '3' else 43)",
                          "print(sum(map(int, open(0).read().split())))"),
    "solution_closes": ("said = sys.stdin.read(); print('bye', flush=True); "
                        "sys.exit(42 if said == '3' else 43)",
                        "import os; os.write(1, b'3'); os.close(1); assert input() == 'bye'"),
}


def add_program(bank, problem_id, files):
    for name, text in files.items():
        path = bank.data_dir / problem_id / "own" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def custom(convention, source="own/check.py", **more):
    return {"type": "custom", "convention": convention, "source": source, **more}


@pytest.fixture(scope="module")
def judge():
    with Daemon() as daemon:
        bank = daemon.bank
        for name, (places, rows) in CONVENTIONS.items():
            bank.add(name, [(order + "\n", "answer\n") for order, *_ in rows], score_per_point=10,
                     samples=[("say('a sample is public', 1)\n", "answer\n")],
                     checker=custom(name, time_limit_cpu=0.3, time_limit_wall=30))
            add_program(bank, name, {"check.py": OBEDIENT.format(**places)})

        bank.add("linked", checker=custom("testlib", ["own/a.cpp", "own/lib/b.cpp"], args=["5"]))
        add_program(bank, "linked", {
            "a.cpp": '#include "lib/b.h"\nint main(int, char** v) { return !(number(v[2]) == number(v[3]) '
                     "&& *v[4] == '5'); }",
            "lib/b.h": "long number(const char*);",
            "lib/b.cpp": '#include <stdio.h>\nlong number(const char* f) { long n = -1; '
                         'fscanf(fopen(f, "r"), "%ld", &n); return n; }'})
        bank.add("uncompilable", checker=custom("testlib"))
        add_program(bank, "uncompilable", {"check.py": "def"})
        bank.add("two_passes", [("1\n", "")], checker=custom("icpc", passes=2))
        add_program(bank, "two_passes", {"help.py": "LAST = '2'", "check.py": """
import help, sys
given = open(sys.argv[1]).read().strip()
if given != help.LAST: open(sys.argv[3] + "nextpass.in", "w").write("2")
sys.exit(42 if input() == given else 43)"""})
        bank.add("three_passes", [("1\n", "")] * 2, checker=custom("icpc", passes=3))
        add_program(bank, "three_passes", {"check.py": REMEMBERING})

        for name, (interactor, _) in CLOSING.items():
            bank.add(name, [("", "")], time_limit_wall=10 * SLOWDOWN,
                     interactor={"convention": "icpc", "source": "own/talk.py"})
            add_program(bank, name, {"talk.py": "import os, sys\n" + interactor})
        for name, wall in ("guess", 30), ("guess_quickly", 0.3):
            bank.add(name, [("7\n", ""), ("93\n", "")], samples=[("50\n", "")], time_limit_cpu=0.5,
                     time_limit_wall=wall, interactor={"convention": "icpc", "source": "own/talk.py"})
            add_program(bank, name, {"talk.py": GUESSING})
        (bank.data_dir / "guess" / "guess1.ans").unlink()
        bank.add("logged", [("4\n", "8\n")], checker=custom("testlib"),
                 interactor={"convention": "testlib", "source": "own/talk.py"})
        add_program(bank, "logged", {
            "talk.py": "import sys\nprint(int(open(sys.argv[1]).read()), flush=True)\n"
                       "open(sys.argv[2], 'w').write(input())",
            "check.py": "import sys\n"
                        "sys.exit(int(open(sys.argv[2]).read()) != int(open(sys.argv[3]).read()))"})

        bank.add("subtasks", [("1", "1"), ("2", "2"), ("40", "40"), ("40", "40"), ("5", "5.01")], groups=[
            {"name": "small", "tests": "1-2", "score": 20, "scoring": "all"},
            {"name": "roomy", "tests": [3], "score": 30, "depends_on": ["small"]},
            {"name": "tight", "tests": [4], "score": 40, "memory_limit_kb": 30000},
            {"name": "rough", "tests": [5], "score": 10}],
            overrides=[{"tests": 5, "checker": {"type": "tokens", "absolute": 0.1}}])
        bank.add("stopping", stop_at_first_failure=True)
        bank.add("spaces", [("1 2", "1 2.0\n"), ("1  2", "1 2\n")],
                 checker={"type": "tokens", "same_whitespace": True, "absolute": 0.1})
        bank.add("filed", io_mode="file", memory_limit_kb=32768)
        bank.add("bulky", [("", "x" * (40 << 20))], io_mode="file", memory_limit_kb=32768)
        bank.add("beside_the_tests", checker=custom("testlib", "beside_the_tests1.in"))
        yield daemon.start({"locale": "en", "constraints": {"max_submits": {"iterative": 99}}})


@pytest.fixture(scope="module")
def client(judge):
    return judge.client()


def statuses(reply):
    return [point["status"] for point in reply["points"]]


@pytest.mark.parametrize("name", CONVENTIONS)
def test_each_convention_is_understood(client, name):
    reply = client.submit(name, ECHO)
    rows = CONVENTIONS[name][1]
    assert [(row[0], point["status"], point["score"]) for row, point in zip(rows, reply["points"])] == rows
    assert (reply["final_status"], reply["machine_failure"], reply["submit_count"]) == ("IE", False, 1)


@pytest.mark.parametrize("convention, whole, half", [
    ("lemon", "leave(sys.argv[5], str(int(sys.argv[4])), 0)",
     "leave(sys.argv[5], str(int(sys.argv[4]) // 2), 0)"),
    ("testlib", "say('points 1', 7)", "say('points 0.5', 7)")])
def test_a_test_may_be_worth_nothing_or_a_fraction(daemon, convention, whole, half):
    daemon.bank.add("p", tests=[(order + "\n", "answer\n") for order in (whole, half) * 2],
                    checker=custom(convention), groups=[{"tests": "1-4", "test_scores": [0, 0, 2.5, 2.5]}])
    add_program(daemon.bank, "p", {"check.py": OBEDIENT.format(**CONVENTIONS[convention][0])})
    daemon.start()
    points = daemon.socket_client().submit("p", ECHO)["points"]
    assert [(point["status"], point["score"]) for point in points] == [
        ("AC", 0), ("WA", 0), ("AC", 2.5), ("WA", 1.25)]


def test_a_checkers_message_is_shown_for_samples_and_to_admins_only(judge, client):
    assert client.run_test("testlib", ECHO)["checker_message"] == "a sample is public"
    assert "form" not in str(client.submit("testlib", ECHO + " "))
    openly = judge.socket_client().call("judge", problem_id="testlib", lang="python3",
                                        attachment=ECHO.encode())
    assert openly["points"][2]["message"] == "form"


def test_a_checker_of_several_files_gets_its_arguments(client):
    assert statuses(client.submit("linked", "print('03')")) == ["AC", "WA", "WA", "WA"]


def test_a_checker_that_does_not_compile_costs_no_attempt(judge, client):
    assert client.submit("uncompilable", SUM_PYTHON)["machine_failure"]
    assert "check.py does not compile" in judge.stderr


def test_a_checker_cannot_be_given_the_folder_of_the_tests(judge, client):
    assert "broken" in client.refusal("get_problem", problem_id="beside_the_tests")
    assert "in a subfolder" in judge.stderr


def test_a_changed_checker_is_compiled_again_and_makes_verdicts_stale(daemon):
    daemon.bank.add("own", [("", "")], checker=custom("hustoj"))
    add_program(daemon.bank, "own", {"check.py": "exit(1)"})
    assert daemon.start().client().submit("own", "pass")["final_status"] == "WA"
    add_program(daemon.bank, "own", {"check.py": "exit(0)"})
    assert daemon.socket_client().call("rejudge", stale=True)["changed"][0]["after"]["final_status"] == "AC"


@pytest.mark.parametrize("code, verdict", [(ECHO, "AC"), ("print(1)", "WA")])
def test_a_second_pass_gets_the_checkers_input(client, code, verdict):
    assert client.submit("two_passes", code)["final_status"] == verdict


def test_the_feedback_folder_lasts_through_the_passes_of_one_test(client):
    assert statuses(client.submit("three_passes", ECHO)) == ["AC", "AC"]
    assert statuses(client.submit("three_passes", "print(1)")) == ["WA", "WA"]


@pytest.mark.parametrize("problem_id", CLOSING)
def test_interaction_passes_a_closed_output_on(client, problem_id):
    assert statuses(client.submit(problem_id, CLOSING[problem_id][1])) == ["AC"]


@pytest.mark.parametrize("problem_id, code, verdict", [
    ("guess", SEARCH, "AC"),
    ("guess", "pass", "WA"),
    ("guess", "exit(3)", "RE"),
    ("guess", SEARCH + "exit(3)", "RE"),
    ("guess", SEARCH + "print('more')", "WA"),
    ("guess", SEARCH + "while 1: pass", "TLE"),
    ("guess", "import os; print('x', flush=True); input(); os.abort()", "WA"),
    ("guess", "print('x', flush=True)\nwhile 1: pass", "WA"),
    ("guess", "while 1: print('x' * 999)", "WA"),
    ("guess", "import glob; print(int(open(glob.glob('*.in')[0]).read()), flush=True)", "RE"),
    ("guess_quickly", "input()", "TLE"),
    ("logged", "print(2 * int(input()))", "AC"),
    ("logged", "print(input())", "WA"),
])
def test_interaction(client, problem_id, code, verdict):
    assert set(statuses(client.submit(problem_id, code))) == {verdict}


def test_an_interactive_problem_can_be_tried(judge, client):
    assert client.call("get_problem", problem_id="guess")["io_mode"] == "interactive"
    assert "flush" in open(client.call("init_problem", problem_id="guess")["statement_file"]).read()
    assert client.run_test("guess", SEARCH, sample_no=1)["verdict"] == "AC"
    assert client.run_test("guess", SEARCH, stdin="<\n=\n")["stdout"] == "50\n24\n"


def test_groups_have_their_own_limits_and_scores_which_are_stored(client):
    reply = client.submit("subtasks", "n = int(input()); held = b'x' * (n << 20); print(n)")
    assert (statuses(reply), reply["score"]) == (["AC", "AC", "AC", "MLE", "AC"], 60)
    assert reply["groups"][1] == {"name": "roomy", "score": 30, "total_score": 30}
    assert client.call("get_result", submission_id=reply["submission_id"])["groups"] == reply["groups"]
    assert client.submit("subtasks", "n = input(); print(n * (n != '2'))")["score"] == 50


def test_a_problem_can_stop_at_the_first_failure(client):
    reply = client.submit("stopping", "print(3)")
    assert (statuses(reply), reply["failed_summary"]) == (["AC", "WA", "SKIPPED", "SKIPPED"], {"WA": [2]})


def test_whitespace_can_be_made_to_count(client):
    assert statuses(client.submit("spaces", ECHO)) == ["AC", "WA"]


FILED_CPP = SUM_CPP.replace("long long a",
                            'freopen("filed.in", "r", stdin); freopen("filed.out", "w+", stdout);'
                            "long long a")


def test_file_mode(client):
    assert "filed.in" in open(client.call("init_problem", problem_id="filed")["statement_file"]).read()
    right = client.submit("filed", FILED_CPP, "cpp")
    assert (right["final_status"], right["warnings"]) == ("AC", [])
    assert client.run_test("filed", FILED_CPP, "cpp", stdin="4 5")["stdout"] == "9\n"
    streams = client.run_test("filed", "print(5)")
    assert streams["verdict"] == "WA" and "filed.out" in streams["detail"] and len(streams["warnings"]) == 2


@pytest.mark.parametrize("problem_id, code, verdict", [
    ("bulky", "with open('bulky.out', 'w') as out:\n for _ in range(40): out.write('x' * (1 << 20))", "AC"),
    ("filed", "out = open('filed.out', 'w')\nwhile 1: out.write('x' * 99999)", "OLE"),
    ("filed", "held = b'x' * (40 << 20)", "MLE"),
    ("filed", "import os; os.symlink('/proc/self/fd/3', 'filed.out')", "WA"),
    ("filed", "import os; os.mkdir('filed.out')", "WA"),
])
def test_an_output_file_is_output_and_not_memory(client, problem_id, code, verdict):
    assert client.submit(problem_id, code)["final_status"] == verdict


def put(connection, files, **more):
    connection.call("put_files", files=[{"path": path, "size": len(text)} for path, text in files.items()],
                    attachment="".join(files.values()).encode(), **more)


def test_a_job_brings_its_own_tests_which_go_with_its_connection(judge):
    connection = judge.socket_client()
    job = dict(problem={"time_limit_cpu": 10}, lang="python3", attachment=SUM_PYTHON.encode(), keep_output=9)
    put(connection, {"1.in": "1 ", "1.ans": "3"})
    put(connection, {"1.in": "2"})
    assert connection.call("judge_job", **job)["points"][0]["stdout"] == "3\n"
    for answer, verdict in ("4", "WA"), ("3", "AC"):
        put(connection, {"1.in": "1 2", "1.ans": answer}, fresh=True)
        assert connection.call("judge_job", **job)["final_status"] == verdict
    put(connection, {}, fresh=True)
    assert "1.in is missing" in connection.refusal("judge_job", **job)
    connection.discard()
    wait_until(lambda: not list((judge.state / "cache" / "jobs").iterdir()), "the folder to go")


@pytest.mark.parametrize("path", ["../x", "/tmp/x", "a/../../x", "", "a/", "a\0b"])
def test_a_jobs_file_stays_in_its_folder(judge, path):
    with pytest.raises(Refused, match="relative"):
        put(judge.socket_client(), {path: "x"})


def test_only_the_service_group_and_admins_may_send_jobs(daemon):
    daemon.start(GROUPS)
    put(connect_as(daemon, SERVICES), {"1.in": ""})
    with pytest.raises(Refused, match="service_group"):
        put(connect_as(daemon, USERS), {"1.in": ""})
