"""The routes whose callers wait: SandboxFusion's, Piston's, /v1/run and /v1/batch, on one daemon."""

import base64
import json
import subprocess

import pytest

from gateway import Gateway
from harness import SUM_CPP, SUM_PYTHON, TIMEOUT, Daemon
from real_clients import run_client
from test_gateway import conforming
from test_official_clients import CLIENTS, NODE

CRASH = "int main() { *(volatile int*)0 = 1; }"
HOG = "all = b'x' * (300 << 20)"
FLOOD = "import sys\nwhile True: sys.{}.write('x' * 9999)"
SUMS = [{"input": "1 2\n", "expectedOutput": "3"}, {"input": "2 2\n", "expectedOutput": "4"}]


@pytest.fixture(scope="module")
def gateway():
    with Daemon() as daemon, Gateway(daemon) as serving:
        daemon.bank.add("sum")
        daemon.start({"languages": {"python3": {"job_packages": []}}})
        yield serving.start("--max-output-mb", "1", "--default", "piston.run_timeout=20000")


def post(gateway, path, body, status=200):
    reply = gateway.request("POST", path, body)
    assert reply.status == status, reply.text
    return reply.json


def run_code(gateway, code, language="python", status=200, **fields):
    return post(gateway, "/run_code", {"code": code, "language": language, **fields}, status)


def b64(text):
    return base64.b64encode(text.encode()).decode()


def test_run_code_passes_bytes_as_they_are(gateway):
    reply = run_code(gateway, "import os\nos.write(1, os.read(0, 99) + b'\\xff')", stdin="\ufeffa\r\n",
                     other=1)
    assert reply["run_result"].pop("execution_time") > 0
    assert reply == {
        "status": "Success", "message": "", "compile_result": None, "executor_pod_name": None, "files": {},
        "run_result": {"status": "Finished", "return_code": 0, "stdout": "\ufeffa\r\n\ufffd", "stderr": ""}}


@pytest.mark.parametrize("language, code, limits, return_code, last_line", [
    ("python", "def", {}, 1, "SyntaxError"),
    ("python", HOG, {"memory_limit_MB": 64.0}, -9, "memory limit of 64 MB"),
    ("python", FLOOD.format("stdout"), {}, -9, "Output passed its limit"),
    ("python", "import os\nos.chroot('.')", {}, -31, "Forbidden system call"),
    ("python", "import os\nos.close(1), os.close(2)\nwhile True: pass", {"run_timeout": 0.1}, None, ""),
    ("cpp", CRASH, {}, -11, ""),
    ("typescript", "let = = 1", {}, 1, "error TS"),
])
def test_run_code_tells_each_failure_as_verl_sorts_them(gateway, language, code, limits, return_code,
                                                        last_line):
    reply = run_code(gateway, code, language, **limits)
    ran = reply["run_result"]
    assert (reply["status"], ran["return_code"]) == ("Failed", return_code)
    assert ran["status"] == ("Finished" if return_code else "TimeLimitExceeded")
    assert last_line in ran["stderr"].strip().rpartition("\n")[2]
    assert (reply["compile_result"] is not None) == (language == "cpp")


def test_run_code_tells_of_a_compile_that_fails_or_takes_too_long(gateway):
    failed = run_code(gateway, "a=b", "cpp", files={"a": b64("a")}, fetch_files=["a"])
    assert failed["files"] == {"a": b64("a")}
    assert failed["run_result"] is None and failed["compile_result"]["return_code"] == 1
    slow = run_code(gateway, "#include <valarray>\nint main() {}", "cpp",
                    compile_timeout=0.01)["compile_result"]
    assert (slow["status"], slow["return_code"]) == ("TimeLimitExceeded", None)


def test_a_type_error_does_not_stop_typescript(gateway):
    assert run_code(gateway, "const n: number = 'a';\nconsole.log(n)",
                    "typescript")["run_result"]["stdout"] == "a\n"


def test_run_code_includes_files_without_linking_them_and_fetches_others(gateway):
    code = ('#include <cstdio>\n#include "lib/part.cpp"\n'
            'int main() { fputs(word(), fopen("/tmp/a", "w")); fputs("b", fopen("lib/b", "w")); }')
    files = {"./lib/part.cpp": b64('const char* word() { return "a"; }'), "none": None}
    wanted = ["/tmp/a", "/workspace/lib/b", "lib//b", "/etc/passwd", "../tmp/a", "none"]
    assert run_code(gateway, code, "cpp", files=files, fetch_files=wanted)["files"] == {
        "/tmp/a": b64("a"), "/workspace/lib/b": b64("b"), "lib//b": b64("b")}


@pytest.mark.parametrize("language, code, name, content", [
    ("python", "import main\nprint(main.N)", "main.py", "N = 7"),
    ("cpp", '#include "main.cpp"\nint main() { __builtin_printf("%d\\n", n); }', "main.cpp", "int n = 7;"),
    ("typescript", 'console.log("" + require("./main.js"))', "main.js", "module.exports = 7")])
def test_a_file_may_have_the_name_that_the_program_would_get(gateway, language, code, name, content):
    assert run_code(gateway, code, language, files={name: b64(content)})["run_result"]["stdout"] == "7\n"


@pytest.mark.parametrize("body, place", [
    ({"language": "python"}, ["code"]), ({"code": "", "language": "cobol"}, ["language"]), (b"{", []),
    ({"code": "", "language": "python", "files": {"a": "no base64"}}, ["files"])])
def test_run_code_names_the_field_at_fault(gateway, body, place):
    (fault,) = post(gateway, "/run_code", body, 422)["detail"]
    assert fault["loc"] == ["body", *place]


def test_a_path_that_leaves_the_workspace_is_refused(gateway):
    assert "relative" in run_code(gateway, "", files={"a/../../b": ""}, status=400)["detail"]


def test_a_missing_language_is_not_the_programs_fault(gateway):
    assert run_code(gateway, "", "verilog")["status"] == "SandboxError"


def submit(gateway, completion, answers, status=200, as_text=False, **config):
    tests = [{"input": {"stdin": "1 2\n"}, "output": {"stdout": answer}} for answer in answers]
    config = {"language": "python", "provided_data": {"test": json.dumps(tests) if as_text else tests},
              **config}
    return post(gateway, "/submit", {"dataset": "any", "id": "x", "completion": completion, "config": config},
                status)


@pytest.mark.parametrize("completion, code", [
    ("```text\na\n```\nso ```Python \r\nb\r\n\n  ```\n```py\nc\n```", "b\r"),
    ("```\na\n```\n```js\nb\n```\n```python\nunclosed", "a"),
    ("```python\na = '```'\nb", "a = '```'\nb"),
    ("Try\nimport a\nwords\nimport b\n\ndef f():\n\n  pass\nf()", "import b\ndef f():\n  pass\n"),
    ("no code", "")])
def test_submit_takes_the_code_out_of_a_completion(gateway, completion, code):
    assert submit(gateway, completion, [""])["extracted_code"] == code


def test_submit_compares_loosely_and_stops_at_the_first_failure(gateway):
    completion = "```\nprint('Yes ', 1 / 3, sep='\\n')\n```"
    answers = ["\n YES\r\n0.333334", "yes\n0.3334", "yes 0.333334", "yes\n.333333" + " " * 2000]
    assert [test["passed"] for test in submit(gateway, completion, answers)["tests"]] == [True, False]
    reply = submit(gateway, completion, answers, as_text=True, extra={"run_all_cases": True})
    assert [test["passed"] for test in reply["tests"]] == [True, False, False, True] and not reply["accepted"]
    assert len(reply["tests"][3]["test_info"]["output"]["stdout"]) == 999


@pytest.mark.parametrize("config", [
    {"dataset_type": "MBPPDataset"}, {"provided_data": None}, {"language": None},
    {"custom_extract_logic": ""}])
def test_submit_refuses_what_it_does_not_serve(gateway, config):
    assert next(iter(config)) in submit(gateway, "", [""], 400, **config)["detail"]


def execute(gateway, source, language="python", status=200, more=(), **fields):
    body = {"language": language, "files": [{"content": source}, *more], **fields}
    return post(gateway, "/api/v2/execute", body, status)


def test_piston_links_further_sources(gateway):
    more = [{"name": "n.cc", "content": "int n = 7;"}, {"content": "ff", "encoding": "hex"}]
    source = ('#include <cstdio>\nextern int n;\n'
              'int main() { return n + fgetc(fopen("file2.code", "r")) / 255; }')
    reply = execute(gateway, source, "g++", more=more)
    assert (reply["language"], reply["compile"]["code"], reply["run"]["code"]) == ("c++", 0, 8)


@pytest.mark.parametrize("source, limits, status, message", [
    ("import time\ntime.sleep(9)", {"run_timeout": 100}, "TO", "Time limit exceeded (wall clock)"),
    ("while True: pass", {"run_cpu_time": 100}, "TO", "Time limit exceeded"),
    (HOG, {"run_memory_limit": 64 << 20}, "SG", "Caught fatal signal 9"),
    (FLOOD.format("stdout"), {}, "OL", "stdout length exceeded"),
    (FLOOD.format("stderr"), {}, "EL", "stderr length exceeded")])
def test_piston_names_the_limit(gateway, source, limits, status, message):
    ran = execute(gateway, source, **limits)["run"]
    assert (ran["code"], ran["signal"], ran["status"], ran["message"]) == (None, "SIGKILL", status, message)


@pytest.mark.parametrize("fields, message", [
    ({"language": 1}, "language is required as a string"),
    ({"language": "cobol", "version": "1"}, "cobol-1 runtime is unknown"),
    ({"files": [{}]}, "files[0].content is required as a string"),
    ({"files": [{"content": "f", "encoding": "hex"}]}, "files[0].content is not valid hex"),
    ({"files": [{"content": "", "encoding": "base64"}]}, "files must include at least one utf8 encoded file"),
    ({"run_timeout": "1"}, "If specified, run_timeout must be a number"),
    ({"run_timeout": 1e9}, "run_timeout cannot exceed the configured limit of 300000"),
    ({"run_cpu_time": -1}, "run_cpu_time must be non-negative")])
def test_piston_refuses_in_its_own_words(gateway, fields, message):
    assert execute(gateway, "", status=400, **fields) == {"message": message}


def test_piston_installs_nothing_but_echoes_what_it_has(gateway):
    wanted = {"language": "codeforces", "version": "1.0.0"}
    assert post(gateway, "/api/v2/packages", wanted) == wanted
    post(gateway, "/api/v2/piston/packages", {"language": "cobol", "version": "1"}, 404)
    assert "gcc" in [package["language"] for package in gateway.request("GET", "/api/v2/packages").json]


NEGATED = "import sys\nprint(100 * (int(open(sys.argv[3]).read()) == -int(open(sys.argv[2]).read())))"
IN_FILES = "TIME_LIMIT=9\nINPUT_MODE=file"


@pytest.mark.parametrize("source, files, code, score", [
    ("print(repr(open(0, 'rb').read()), 'nO')", {"correct_output.txt": "b'1 2\\n'\r\n\r\nNo"}, 0, "1"),
    ("print('1:yes,nO')", {"correct_output.txt": "1:YES,No"}, 0, "1"),
    ("print('noon')", {"correct_output.txt": "NOon"}, 0, "0"),
    ("print('A')", {"correct_output.txt": "a"}, 0, "0"),
    ("print(3, 3)", {}, 0, "0"),
    ("import os\nprint(os.listdir())", {"correct_output.txt": "['main.py']"}, 0, "1"),
    ("print(5)", {"correct_output.txt": None}, 0, "5"),
    ("print(3)\nexit(7)", {}, 7, "0"),
    (HOG, {"grader_config": "MEMORY_LIMIT=63.5"}, 134, "0"),
    ("while True: pass", {"grader_config": "TIME_LIMIT=0.1"}, 124, "0"),
    ("open('output.txt', 'w').write(str(len(open('input.txt').read()) - 1))", {"grader_config": IN_FILES}, 0,
     "1"),
    ("print(3)", {"grader_config": IN_FILES}, 0, "0"),
    ("print(-3)", {"checker.py": NEGATED}, 0, "1"),
    ("print(3)", {"checker.py": NEGATED}, 0, "0"),
    ("print('x')", {"checker.py": NEGATED}, 1, "0")])
def test_the_codeforces_grader(gateway, source, files, code, score):
    files = {"input.txt": "1 2\r\n", "correct_output.txt": "3\r\n", **files}
    more = [{"name": name, "content": text} for name, text in files.items() if text is not None]
    reply = execute(gateway, source, "cf_python3", more=more)
    assert (reply["compile"]["code"], reply["run"]["code"], reply["run"]["stdout"]) == (0, code, score + "\n")


def test_the_graders_plain_name_keeps_the_answer_away_too(gateway):
    more = [{"name": name, "content": "3"} for name in ("correct_output.txt", "grader_config")]
    reply = execute(gateway, "print(open('correct_output.txt').read())", "python3", more=more)
    assert reply["run"]["stdout"] == "0\n"


def test_a_piston_program_finds_the_header_beside_it(gateway):
    files = [{"name": "src/a.cpp", "content": '#include "a.h"'},
             {"name": "src/a.h", "content": "int main(){}"}]
    assert execute(gateway, "", "c++", files=files)["run"]["code"] == 0


def job(source=SUM_PYTHON, **fields):
    return {"language": "python", "source": source, **fields}


def test_our_own_call_runs_or_judges(gateway):
    asked = conforming(job("import sys, m\nprint(input(), sys.argv[1], m.N)", stdin="a", args=["b"],
                           files={"m.py": "N = 1"}), "Call")
    ran = conforming(post(gateway, "/v1/run", {**asked, "checker": None}), "CallResult")
    assert (ran["verdict"], ran["run"]["stdout"], ran["run"]["exitCode"]) == ("OK", "a b 1\n", 0)
    judged = conforming(post(gateway, "/v1/run", job("print(3)", tests=SUMS)), "CallResult")
    assert (judged["verdict"], judged["passed"], judged["total"]) == ("WA", 1, 2)


@pytest.mark.parametrize("checker", ["def", "exit(3)"])
def test_a_broken_checker_is_no_verdict(gateway, checker):
    reply = gateway.request("POST", "/v1/run", job(tests=SUMS, checker=job(checker))).json
    assert conforming(reply, "Error")["statusCode"] == 422


@pytest.mark.parametrize("fields, cause", [
    ({"tests": SUMS, "stdin": ""}, "jobs[1].stdin"), ({"timeLimitMS": 1}, "timeLimitMs"),
    ({"language": "cobol"}, "cpp, "), ({"memoryLimitMb": 5000}, "4096"), ({"tests": []}, "jobs[1].tests"),
    ({"files": {"../a": ""}}, "jobs[1].source")])
def test_a_bad_job_stops_its_batch_before_it_begins(gateway, fields, cause):
    assert cause in post(gateway, "/v1/batch", {"jobs": [job(), job(**fields)]}, 400)["message"]


def test_a_batch_gives_a_line_for_each_job(gateway):
    jobs = [job(SUM_CPP, language="cpp", tests=SUMS), job("def", tests=SUMS), job("a=b", language="cpp"),
            job(tests=SUMS, comparison="fuzzy"), *[job(f"print({n})") for n in range(4, 300)]]
    *lines, last = (conforming(json.loads(line), "BatchLine")
                    for line in gateway.request("POST", "/v1/batch",
                                                {"jobs": jobs}).text.splitlines() if line)
    lines.sort(key=lambda line: line["index"])
    assert last == {"done": True} and [line["index"] for line in lines] == list(range(300))
    assert [line.get("verdict") or line["statusCode"] for line in lines[:4]] == ["AC", "CE", "CE", 400]
    assert all(line["run"]["stdout"] == f"{line['index']}\n" for line in lines[4:])


@pytest.mark.skipif(not NODE or not (CLIENTS / "node_modules/piston-client").exists(),
                    reason="piston-client needs Node and `npm install --prefix tests/clients`")
def test_piston_client(gateway):
    script = """import piston from "piston-client";
        const client = piston({server: process.argv[1]});
        const replies = [await client.execute("python", "import sys; print(sys.argv[1:])"),
                         await client.execute("js", "console.log(6 * 7)")];
        console.log(JSON.stringify(replies.map((reply) => reply.run.output)));"""
    printed = subprocess.check_output([NODE, "--input-type=module", "-e", script, gateway.url], cwd=CLIENTS,
                                      env={}, timeout=TIMEOUT)
    assert json.loads(printed) == ["['1', '2', '3']\n", "42\n"]


def test_verls_reward(gateway):
    script = f"""
from sandbox_fusion import compute_score
def score(code, **tests):
    reward, details = compute_score({gateway.url!r} + "/run_code", None, 128, f"```python\\n{{code}}\\n```",
                                    tests, continuous=True, timeout=1)
    print(reward, details[-1]["status"])
sums = dict(inputs=["1 2", "2 2"], outputs=["3", "4"])
for code in {SUM_PYTHON!r}, "print(3)", "1 / 0", "while True: pass", {HOG!r}:
    score(code, **sums)
score("class Solution:\\n  def f(self, a): return Counter(a)[1]",
      fn_name="f", inputs=["[1, 1]"], outputs=["2"])
score("def f(): return 1", inputs=["", ""], outputs=[None, None],
      assert_case=["assert f()", "assert not f()"])
"""
    assert run_client(script, "verl-reward-score").splitlines() == [
        "1.0 success", "0.5 wrong_answer", "0.0 runtime_error", "0.0 timeout", "0.0 runtime_error",
        "1.0 success",
        "0.5 runtime_error"]


def test_the_official_sandbox_fusion_package(gateway):
    script = f"""
import asyncio
from sandbox_fusion import *
def request(code, language):
    return RunCodeRequest(code=code, language=language, stdin="1 2")
print(run_code(request({SUM_CPP!r}, "cpp")).run_result.stdout.strip())
slow = asyncio.run(run_code_async(request("import time; time.sleep(1.2); exit(3)", "python")))
print(slow.status.value, slow.run_result.return_code)
tests = [dict(input=dict(stdin="1 2"), output=dict(stdout="3"))]
config = TestConfig(dataset_type="CommonOJDataset", language="python", provided_data=dict(test=tests))
completion = "```\\n" + {SUM_PYTHON!r}
print(submit(SubmitRequest(dataset="any", id=1, completion=completion, config=config)).accepted)
"""
    printed = run_client(script, "sandbox-fusion/src", SANDBOX_FUSION_ENDPOINT=gateway.url)
    assert printed.splitlines() == ["3", "Failed 3", "True"]
