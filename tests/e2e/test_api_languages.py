"""The compatible APIs serve the further languages, pytest, multi-file programs and open-r1's IOI grader."""

import json

import pytest

from gateway import Gateway
from graders import ADDS, CHECKER, HEADER, HIDDEN_GRADER, MANAGER, PIPE_STUB, SAMPLE_GRADER
from harness import Daemon
from judge0_caller import Judge0, b64, without_packages
from language_corpus import program
from packages import zipped

pytestmark = pytest.mark.heavy
JUDGE0_IDS = {46: "Bash", 50: "C", 51: "C#", 60: "Go", 62: "Java", 67: "Pascal", 73: "Rust", 78: "Kotlin"}


@pytest.fixture(scope="module")
def gateway():
    with Daemon() as daemon, Gateway(daemon) as serving:
        daemon.start(without_packages())
        yield serving.start("--max-run-seconds", "60")


def post(gateway, path, body, status=200):
    reply = gateway.request("POST", path, body)
    assert reply.status == status, reply.text
    return reply.json


def test_each_language_has_its_usual_id_and_a_version(gateway):
    names = {each["id"]: each["name"] for each in gateway.request("GET", "/languages").json}
    assert {key: names[key].split()[0] for key in JUDGE0_IDS} == JUDGE0_IDS
    assert names[89] == "Multi-file program"
    versions = {each["language"]: each["version"] for each in gateway.request("GET", "/api/v2/runtimes").json}
    for name in "bash c csharp go java kotlin pascal pypy3 rust cms_ioi".split():
        assert versions[name].replace(".", "").isdigit(), versions


@pytest.mark.parametrize("lang, judge0_id", [("rust", 73), ("csharp", 51), ("bash", 46)])
def test_each_api_runs_a_further_language(gateway, lang, judge0_id):
    code = program(lang, "adds")
    assert Judge0(gateway).run(code, judge0_id, expected_output="3")["status"]["description"] == "Accepted"
    reply = post(gateway, "/run_code",
                 {"code": code, "language": lang, "stdin": "1 2\n", "compile_timeout": 60})
    assert reply["run_result"]["stdout"].strip() == "3"
    reply = post(gateway, "/api/v2/execute", {"language": lang, "files": [{"content": code}], "stdin": "1 2",
                                              "compile_timeout": 60_000, "run_timeout": 60_000})
    assert reply["run"]["stdout"].strip() == "3"


@pytest.mark.parametrize("total, status, code", [(3, "Success", 0), (4, "Failed", 1)])
def test_pytest(gateway, total, status, code):
    reply = post(gateway, "/run_code", {
        "language": "pytest", "code": f"from adder import add\ndef test_add(): assert add(1, 2) == {total}",
        "files": {"adder.py": b64("add = int.__add__")}, "run_timeout": 60})
    assert (reply["status"], reply["run_result"]["return_code"]) == (status, code), reply


@pytest.mark.parametrize("files, status, output", [
    ({"compile": "gcc src/a.c -o a -lm", "run": "./a; cat src/note", "src/a.c": program("c", "adds"),
      "src/note": "!"}, "Accepted", "3!"),
    ({"run.sh": "#!/usr/bin/python3\nprint(input())"}, "Accepted", "1 2\n"),
    ({"compile": "exit 1", "run": ""}, "Compilation Error", None),
    ({"other": ""}, "Compilation Error", None)])
def test_judge0s_multi_file_program(gateway, files, status, output):
    reply = Judge0(gateway).run(None, 89, additional_files=b64(zipped(files)))
    assert (reply["status"]["description"], reply["stdout"]) == (status, output), reply


BATCH = {"graders/grader.cpp": HIDDEN_GRADER, "correct_output.txt": "3\n"}
COMMUNICATION = {"graders/manager.cpp": MANAGER, "graders/stub.cpp": SAMPLE_GRADER}
TWO = {"task_type": "Communication", "task_type_parameters_Communication_num_processes": 2}


@pytest.mark.parametrize("sum_is, files, config, score, remark", [
    ("a + b", BATCH, {}, "1", "Output is correct"), ("a", BATCH, {}, "0", "Output isn't correct"),
    ("a + b + 1", {**BATCH, "checker/checker.cpp": CHECKER}, {}, "0.5", "Output isn't correct"),
    ("a + b + 4", {"graders/grader.cpp": HIDDEN_GRADER}, {}, "7", ""),
    ("__builtin_abort(), 0", BATCH, {}, "0", "Runtime error"),
    ("a + b", COMMUNICATION, TWO, "1", "Output is correct"),
    ("a + 2", COMMUNICATION, TWO, "0", "isn't correct"),
    ("a + b", {**COMMUNICATION, "graders/stub.cpp": PIPE_STUB},
     {**TWO, "task_type_parameters_Communication_user_io": "fifo_io"}, "1", "Output is correct")])
def test_the_ioi_grader(gateway, sum_is, files, config, score, remark):
    config = json.dumps({"time_limit": 10, "memory_limit": 1 << 28, "code": "add", "task_type": "Batch",
                         **config})
    files = {"graders/add.cpp": ADDS.replace("a + b", sum_is), "input.txt": "1 2\n", "graders/add.h": HEADER,
             "graders/grader_config.json": config, **files}
    listed = [{"name": name, "content": content} for name, content in files.items()]
    reply = post(gateway, "/api/v2/execute",
                 {"language": "cms_ioi", "version": "*", "compile_timeout": 60_000, "files": listed})
    assert (reply["compile"]["code"], reply["run"]["stdout"].strip()) == (0, score), reply
    assert remark in reply["run"]["stderr"]
