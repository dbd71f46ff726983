"""The request run_job: plain runs, and tests that come with it."""

import pytest

from harness import PYTHON_ONLY, SUM_CPP, SUM_PYTHON, Daemon, Refused

ECHO = "import sys\nsys.stdout.buffer.write(sys.stdin.buffer.read())\n"
SUMS = [{"input": "1 2\n", "answer": "3\n"}, {"input": "\ufeff4 5\r\n", "answer": "9\r\n"}]


@pytest.fixture(scope="module")
def judge():
    with Daemon() as daemon:
        daemon.bank.add("sum")
        yield daemon.start()


@pytest.fixture
def service(judge):
    return judge.socket_client()


def python(code, **more):
    return {"lang": "python3", "code": code, **more}


def files(contents):
    return [{"path": path, "content": content} for path, content in contents.items()]


def run(service, source, attachment=b"", **settings):
    """The one test of a plain run, with its streams as bytes."""
    reply = service.call("run_job", attachment=attachment, source=source, run=settings)
    (point,) = reply["points"]
    assert point["status"] == reply["final_status"]
    assert point["stdout"] + point["stderr"] == len(service.attachment)
    cut = point["stdout"]
    return point | {"stdout": service.attachment[:cut], "stderr": service.attachment[cut:]}


def test_a_run_gets_its_arguments_files_and_input_and_tells_all(service):
    code = ("import sys, lib.words\nprint(sys.argv[1:], lib.words.hi, open('d/x').read(), input())\n"
            "print('oh', file=sys.stderr)\nsys.exit(3)")
    ran = run(service, python(code, files=files({"lib/words.py": "hi = 'hi'"})),
              args=["a b", "", "$x"], files=files({"d/x": "data"}), stdin="line\r\n")
    assert ran["stdout"] == b"['a b', '', '$x'] hi data line\r\n"
    assert (ran["status"], ran["exit_code"], ran["stderr"]) == ("RE", 3, b"oh\n")
    assert ran["memory"] > 1000 and ran["wall_time"] > 0 and "signal" not in ran


def test_input_and_output_are_whole_and_may_be_any_bytes(service):
    given = bytes(range(256)) * (80 << 10)  # more than a tool's attachment may be
    ran = run(service, python(len(ECHO)), attachment=ECHO.encode() + given, stdin=len(given),
              time_limit_cpu=20)
    assert (ran["status"], ran["exit_code"]) == ("OK", 0) and ran["stdout"] == given
    ran = run(service, python("import sys; sys.stderr.write('e' * 100_000)"))
    assert ran["stderr"] == b"e" * 100_000


@pytest.mark.parametrize("code, settings, expected", [
    ("while True: pass", {"time_limit_cpu": 0.1}, {"status": "TLE"}),
    ("x = b'a' * (100 << 20)", {"memory_limit_kb": 32 << 10}, {"status": "MLE"}),
    ("print('a' * 9)", {"max_output_bytes": 10}, {"status": "OK", "stdout": b"aaaaaaaaa\n"}),
    ("print('a' * 10)", {"max_output_bytes": 10}, {"status": "OLE", "stdout": b"a" * 10}),
    ("import os; os.write(2, b'a' * 11)", {"max_output_bytes": 10}, {"status": "OLE", "stderr": b"a" * 10}),
    ("import os; os.abort()", {}, {"status": "RE", "signal": "SIGABRT"}),
    ("(", {}, {"status": "RE", "exit_code": 1}),
])
def test_how_a_run_ends(service, code, settings, expected):
    ran = run(service, python(code), **settings)
    assert {key: ran[key] for key in expected} == expected


def test_a_source_of_several_files_is_linked_with_its_own_options(service):
    source = {"lang": "cpp",
              "code": '#include <stdio.h>\n#include "lib/f.h"\nint main() { printf("%d", f()); }',
              "files": files({"lib/f.h": "int f();", "lib/f.cpp": "int f() { return N; }"}),
              "compiler_options": ["-DN=7"]}
    assert run(service, source, files=files({"data": ""}))["stdout"] == b"7"
    reads = '#include <stdio.h>\nint main() { putchar(getc(fopen("lib/f.h", "r")) + f()); }'
    for linking in ("-static", "-pie"):
        options = f"-DN=1 -include lib/f.h {linking}"
        assert run(service, source | {"code": reads, "compiler_options": options})["stdout"] == b"j"
    source["files"][1]["content"] = "int f() { return N + 1; }"
    assert run(service, source)["stdout"] == b"8"
    reply = service.call("run_job", source=source | {"files": []}, run={})
    assert (reply["final_status"], reply["points"]) == ("CE", []) and "lib/f.h" in reply["compile_output"]


def test_identical_sources_in_flight_compile_once(judge, service):
    def compiles():
        return service.call("capacity")["compile_cache_misses"]

    before = compiles()
    callers = [judge.socket_client() for _ in range(6)]
    for number, caller in enumerate(callers):
        caller.begin("run_job", source={"lang": "cpp", "code": SUM_CPP + "// once"},
                     run={"stdin": f"{number} 1"})
    assert [(caller.result()["final_status"], caller.attachment) for caller in callers] == [
        ("OK", b"%d\n" % (number + 1)) for number in range(6)]
    assert compiles() == before + 1


def test_given_tests_are_judged_without_a_file(judge, service):
    folders = set(judge.root.rglob("jobs/*"))
    tests = SUMS + [{"input": "1 1", "answer": "3"},
                    {"input": "0 0", "answer": "0", "memory_limit_kb": 1024}]
    reply = service.call("run_job", source=python(SUM_PYTHON), judge={"tests": tests, "keep_output": 1})
    assert [point["status"] for point in reply["points"]] == ["AC", "AC", "WA", "MLE"]
    assert (reply["score"], reply["points"][0]["stdout_bytes"]) == (50, 2)
    assert service.attachment[:3] == b"392"
    assert set(judge.root.rglob("jobs/*")) == folders
    reply = service.call("run_job", source=python("print(0)"),
                         judge={"tests": tests, "stop_at_first_failure": True})
    assert [point["status"] for point in reply["points"]] == ["WA"] + 3 * ["SKIPPED"]


@pytest.mark.parametrize("repeats", [1, 10])
@pytest.mark.parametrize("code, verdict", [
    ("(", "CE"), ("return", "CE"), (SUM_PYTHON + "#\0", "CE"), ("raise SyntaxError('mine')", "RE")])
def test_a_syntax_error_is_ce_however_many_tests_there_are(service, code, verdict, repeats):
    reply = service.call("run_job", source=python(code), judge={"tests": SUMS * repeats})
    assert (reply["final_status"], reply["score"], reply["total_score"]) == (verdict, 0, 100)
    assert (reply["points"] == [] and "Error" in reply["compile_output"]) == (verdict == "CE")


def test_a_failure_says_whose_it_is(service):
    def judged(checker, source=python(SUM_PYTHON)):
        return service.call("run_job", source=source, judge={
            "tests": SUMS, "checker": {"source": python(checker), "convention": "icpc"}})

    assert [judged(f"exit({code})")["final_status"] for code in (42, 43)] == ["AC", "WA"]
    reply = judged("(")
    assert (reply["final_status"], reply["machine_failure"], reply["blame"]) == ("IE", True, "author")
    assert "SyntaxError" in reply["author_compile_output"]
    reply = judged("exit(42)", {"lang": "cpp", "code": SUM_CPP, "compiler_options": "-fno-such-thing"})
    assert reply["final_status"] == "CE" and "-fno-such-thing" in reply["compile_output"]
    service.call("put_files", attachment=b"1 23",
                 files=[{"path": "1.in", "size": 3}, {"path": "1.ans", "size": 1}])
    reply = service.call("judge_job", attachment=SUM_CPP.encode(), lang="cpp",
                         problem={"compiler_options": "-fno-such"})
    assert reply["blame"] == "author" and "-fno-such" in reply["message"]


def test_only_regular_files_in_its_own_folders_are_fetched(service):
    code = ("import os\nos.mkdir('d')\nopen('d/a', 'w').write('A')\nopen('/tmp/b', 'w').write('B')\n"
            "os.symlink('d/a', 'link')\nos.symlink('/etc', '/tmp/etc')\nos.mkfifo('fifo')\n"
            "raise SystemExit(1)")
    wanted = ["d/a", "/tmp/b", "d/a", "d", "link", "/tmp/etc/passwd", "fifo", "absent"]
    reply = service.call("run_job", source=python(code), run={"fetch": wanted})
    assert reply["fetched"] == [{"path": "/tmp/b", "content": 1}, {"path": "d/a", "content": 1}]
    assert (reply["final_status"], service.attachment) == ("RE", b"BA")
    sparse = python("open('big', 'w').truncate(1 << 40)")
    assert run(service, sparse, fetch=["big"])["status"] == "OLE"


def test_errors_can_be_merged_in_the_order_written(service):
    ran = run(service, python("import os\nfor n in 1, 2, 1: os.write(n, b'%d' % n)"), merge_stderr=True)
    assert (ran["stdout"], ran["stderr"]) == (b"121", b"")


def test_a_plain_run_tells_how_its_compiler_ran(service):
    reply = service.call("run_job", source={"lang": "cpp", "code": "#warning " + "w" * 9000 + "\na=b"},
                         run={})
    assert reply["compilation"]["exit_code"] == 1 and b"does not name a type" in service.attachment
    hurried = {"lang": "cpp", "code": "#include <regex>", "compile_limits": {"time_limit_cpu": 0.02}}
    reply = service.call("run_job", source=hurried, run={})
    assert (reply["final_status"], reply["compilation"]["status"]) == ("CE", "TLE")


@pytest.mark.parametrize("job, cause", [
    *[({"source": python(""), "run": {"fetch": [path]}}, "must be relative")
      for path in ("/etc/passwd", "/tmp/../etc/passwd", "/tmp//etc", "..")],
    ({"source": python(""), "run": {"fetch": list("abcdefghijklmnopq")}}, "16 files"),
    ({"source": python("")}, "either run or judge"),
    ({"source": python(""), "run": {}, "judge": {"tests": SUMS}}, "either run or judge"),
    ({"source": {"lang": "python3"}, "run": {}}, "source.code"),
    ({"source": python(5), "run": {}}, "source.code"),
    ({"source": python(""), "run": {}, "attachment": b"x"}, "attachment is longer"),
    ({"source": python(""), "run": {"stdn": ""}}, "run.stdn"),
    ({"source": {"lang": "cobol", "code": ""}, "run": {}}, "cpp, "),
    ({"source": python("", compiler_options="-O"), "run": {}}, "takes no compiler_options"),
    ({"source": python(""), "run": {"args": ["a\0"]}}, "NUL"),
    ({"source": python(""), "run": {"args": ["a" * 3000]}}, "2,000 bytes"),
    *[({"source": python(""), "run": {"files": files({path: ""})}}, "must be relative")
      for path in ("../x", "/x", "a/", "a//b", "./main.py", "")],
    ({"source": python(""), "run": {"files": files({"main.py": ""})}}, "runtime uses"),
    ({"source": python("", files=files({"a": ""})), "run": {"files": files({"a/b": ""})}}, "given twice"),
    ({"source": python(""), "run": {"files": files({str(n): "" for n in range(2001)})}}, "2,000"),
    ({"source": python(""), "run": {"files": files({"a": "a" * (2 << 20)}), "memory_limit_kb": 1024}},
     "memory limit"),
    ({"source": python(""), "judge": {"tests": [{"input": ""}]}}, "answer"),
    ({"source": python(""), "judge": {"tests": SUMS * 2100, "keep_output": 8192}}, "Lower keep_output"),
    ({"source": python(""), "judge": {"tests": SUMS, "comparison": "lines", "checker": {
        "source": python(""), "convention": "icpc"}}}, "checker decides"),
    *[({"source": python(""), "judge": {"tests": SUMS, "checker": {
        "source": python("", files=files({name: ""})), "convention": convention}}}, "runtime uses")
      for convention, name in (("icpc", "judged.in"), ("syzoj", "user_out"))],
    ({"source": python(""), "judge": {"tests": []}}, "at least one test"),
    ({"source": python(""), "judge": {"tests": SUMS, "comparison": "fuzzy"}}, "tokens, lines"),
    ({"source": python(""), "judge": {"tests": SUMS, "harness": "evaluator online"}}, "judge.harness"),
])
def test_a_bad_job_is_refused_with_its_cause(service, job, cause):
    with pytest.raises(Refused) as refusal:
        service.call("run_job", **job)
    assert cause in str(refusal.value) and refusal.value.code in ("bad_request", "too_large")


def test_a_time_factor_stretches_a_problems_limits_but_not_a_jobs(daemon):
    slow = "import time\nwhile time.process_time() < 0.4: pass\n" + SUM_PYTHON
    daemon.bank.add("quick", tests=[("1 2\n", "3\n")], time_limit_cpu=0.2)
    daemon.start({"languages": {"cpp": {"enabled": False}, "python3": {"time_factor": 5}}})
    client = daemon.socket_client()
    assert client.call("get_problem", problem_id="quick")["time_factors"] == {"python3": 5}
    assert client.run_test("quick", slow)["verdict"] == client.submit("quick", slow)["final_status"] == "AC"
    assert client.call("rejudge", stale=True)["rejudged"] == 0
    assert run(client, python(slow), time_limit_cpu=0.2)["status"] == "TLE"
    daemon.stop()
    daemon.start(PYTHON_ONLY)
    (changed,) = daemon.socket_client().call("rejudge", stale=True)["changed"]
    assert changed["after"]["final_status"] == "TLE"


def test_a_trial_starts_no_sample_after_one_that_fails(daemon):
    daemon.bank.add("two", samples=[("0", "right"), ("600", "right")], time_limit_cpu=300)
    client = daemon.start(PYTHON_ONLY).socket_client()
    reply = client.run_test("two", "import time\ntime.sleep(int(input()))")
    assert (reply["verdict"], reply["sample_no"], reply["samples_run"]) == ("WA", 1, 1)


def test_a_test_that_cannot_be_run_stops_those_after_it(daemon):
    daemon.bank.add("stops", stop_at_first_failure=True)
    client = daemon.start(PYTHON_ONLY, workers=1).socket_client()
    client.call("get_problem", problem_id="stops")
    for file in daemon.root.rglob("stops[13].in"):
        file.unlink()
    assert client.submit("stops", SUM_PYTHON)["ie_points"] == [1]
