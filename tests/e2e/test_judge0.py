"""Judge0's API: what a submission may say, and how its run is told."""

import base64
import io
import re
import stat
import uuid
import zipfile
from urllib.parse import urlencode

import pytest

from crowd import ask_all, crowd
from gateway import Gateway, oj_job
from harness import SUM_PYTHON, Daemon
from judge0_caller import CPP, PYTHON, Judge0, b64, submission, without_packages

ECHO = "import sys\nsys.stdout.buffer.write(sys.stdin.buffer.read())"
DEFAULT_FIELDS = set("token time memory stdout stderr compile_output message status".split())


@pytest.fixture(scope="module")
def judge0():
    with Daemon() as daemon:
        daemon.bank.add("sum")
        with Gateway(daemon.start(without_packages())) as gateway:
            yield Judge0(gateway.start("--max-run-seconds", "60", "--default", "judge0.max_file_size=2048"))


def zip_of(files):
    """Each key is a name or a ZipInfo."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content, zipfile.ZIP_DEFLATED, 1)
    return b64(packed.getvalue())


def part_of(reply, **wanted):
    assert {name: reply[name] for name in wanted} == wanted, reply


def test_every_attribute_is_told_in_its_type(judge0):
    told = judge0.run(expected_output=3, cpu_time_limit="2.50", memory_limit=64000.0, stack_limit=None,
                      enable_per_process_and_thread_time_limit="true", unknown_key=1)
    assert judge0("GET", f"//submissions/{told['token']}/?fields=*") == told
    assert set(judge0("GET", f"/submissions/{told['token']}")) == DEFAULT_FIELDS
    assert len(told) == 35 and uuid.UUID(told["token"]).version == 4
    part_of(told, source_code=SUM_PYTHON, stdin="1 2\n", expected_output="3", stdout="3\n", stderr=None,
            status={"id": 3, "description": "Accepted"}, status_id=3, exit_code=0, exit_signal=None,
            cpu_time_limit="2.5", cpu_extra_time="1.0", memory_limit=64000, stack_limit=64000,
            max_file_size=2048, number_of_runs=1, enable_per_process_and_thread_time_limit=True,
            enable_network=False, language_id=PYTHON, additional_files=None, message=None)
    assert re.fullmatch(r"Python \(3\.\d+\.\d+\)", told["language"]["name"]) and told["memory"] > 0
    assert all(re.fullmatch(r"\d+\.\d{1,3}", told[name]) for name in ("time", "wall_time"))
    assert re.fullmatch(r"[-\d]{10}T[:\d]{8}\.\d{3}Z", told["created_at"])
    assert told["created_at"] <= told["finished_at"]


def killed_by(signal):
    return f"import os\nos.kill(os.getpid(), {signal})"


@pytest.mark.parametrize("source, limits, status_id, message, exit_code, exit_signal", [
    ("raise SystemExit(3)", {}, 11, "Exited with error status 3", 3, None),
    ("def f(:", {}, 11, "Exited with error status 1", 1, None),
    (killed_by(11), {}, 7, "Caught fatal signal 11", 0, 11),
    (killed_by(8), {}, 9, "Caught fatal signal 8", 0, 8),
    (killed_by(6), {}, 10, "Caught fatal signal 6", 0, 6),
    (killed_by(15), {}, 12, "Caught fatal signal 15", 0, 15),
    ("import os\nos.chroot('/')", {}, 12, "Caught fatal signal 31", 0, 31),
    ("print('x' * 1024)", {"max_file_size": 1}, 8, "Caught fatal signal 25", 0, 25),
    ("print('x' * 1023)", {"max_file_size": 1}, 3, None, 0, None),
    ("x = b'1' * (64 << 20)", {"memory_limit": 32000}, 11, "Memory limit exceeded", 137, None),
    ("while True: pass", {"cpu_time_limit": 0.1}, 5, "Time limit exceeded", 0, None),
    ("import time\ntime.sleep(60)", {"wall_time_limit": 1}, 5, "Time limit exceeded (wall clock)", 0, None),
])
def test_each_ending_has_its_status(judge0, source, limits, status_id, message, exit_code, exit_signal):
    part_of(judge0.run(source, **limits), status_id=status_id, message=message, exit_code=exit_code,
            exit_signal=exit_signal)


def test_output_is_compared_as_the_lines_checker_does(judge0):
    pairs = [("1 2", "1 2\n\n"), ("1 \t\r\n2 \n \n", "1\n2"), ("", ""), ("\n", ""), ("1", ""), ("", "1"),
             (" 1", "1"), ("1  2", "1 2"), ("\n1", "1"), ("1\n\n2", "1\n2"), ("a", "A"), ("1\n2", "1")]
    checked = judge0.gateway.judge(oj_job(ECHO, pairs))["testcases"]
    assert [case["verdict"] for case in checked] == 4 * ["AC"] + 8 * ["WA"]
    told = [judge0.run(ECHO, stdin=output, expected_output=answer)["status_id"] for output, answer in pairs]
    assert told == 4 * [3] + 8 * [4]


def test_bytes_pass_untouched_but_need_base64_unless_they_are_utf8(judge0):
    raw = b"\xef\xbb\xbf\xff\0\r\n" + 100 * b"x"
    given = {"source": b64(ECHO).rstrip("="), "stdin": base64.encodebytes(raw).decode()}
    told = judge0.run(**given, query="base64_encoded=true&fields=*")
    part_of(told, stdout=b64(raw), stdin=b64(raw), source_code=b64(ECHO))
    remedy = " cannot be converted to UTF-8, use base64_encoded=true query parameter"
    one = "some attributes for this submission" + remedy
    assert judge0("GET", f"/submissions/{told['token']}", status=400) == {"error": one}
    assert judge0("GET", f"/submissions/batch?tokens={told['token']}", status=400) == {
        "error": "some attributes for one or more submissions" + remedy}
    waited = judge0.run("import os\nos.write(1, b'\\xff')")
    assert judge0.status_id(waited.pop("token")) == 3 and waited == {"error": one}
    failed = judge0.run(b64("exit(2)"), stdin=None, query="base64_encoded=true")
    assert failed["message"] == b64("Exited with error status 2")


def test_forms_are_read_and_json_whatever_it_is_called(judge0):
    def stdout_of(body, content_type="application/x-www-form-urlencoded"):
        return judge0("POST", "/submissions/?wait=true", body, 201, Content_Type=content_type)["stdout"]
    assert stdout_of(urlencode(submission(ECHO, stdin="é &=+%")).encode()) == "é &=+%"
    assert stdout_of(b'language_id=71&source_code=print("a b")') == "a b\n"
    assert stdout_of(submission()) == stdout_of(submission(), "text/plain") == "3\n"
    for body, content_type, word in [(b"source_code=1%2", "application/x-www-form-urlencoded", "%25"),
                                     (b"--x", "multipart/form-data", "multipart"), (b"{", None, "JSON")]:
        assert word in judge0("POST", "/submissions", body, 400, Content_Type=content_type)["error"]


def test_arguments_are_split_as_by_a_shell_that_expands_nothing(judge0):
    line = r"""a 'b  c' "it's" '' d\ e "f\"\n" 'g\'h é $HOME; `id` /etc/* ~ (#)"""
    words = ["a", "b  c", "it's", "", "d e", 'f"\\n', "g\\h", "é", "HOME", "id", "/etc/*", "~", "(#)"]
    told = judge0.run("import sys\nprint(sys.argv[1:])", command_line_arguments=line)
    part_of(told, stdout=f"{words}\n", command_line_arguments=line)


def test_a_compiler_gets_the_options_and_only_the_sources_that_they_name(judge0):
    files = zip_of({"./lib/included.cpp": "int included() { return N; }", "main.cpp": "not the source",
                    "named.cpp": "int named() { return 5; }", "data.txt": "6"})
    source = """#include <stdio.h>
        #include "lib/included.cpp"
        int named();
        int main() {
          int unused;
          printf("%d", included()), fflush(stdout), fprintf(stderr, "%d", named());
          putchar(fgetc(fopen("data.txt", "r")));
        }"""
    told = judge0.run(source, CPP, additional_files=files, compiler_options="-DN=4 -Wall named.cpp",
                      redirect_stderr_to_stdout=True)
    part_of(told, status_id=3, stdout="456", stderr=None, additional_files=files)
    assert "unused" in told["compile_output"]
    refused = judge0.run("a=b", CPP)
    part_of(refused, status_id=6, time=None, memory=None, exit_code=None, stdout=None, message=None)
    assert "error" in refused["compile_output"] and refused["finished_at"]


def test_a_sanitizer_can_be_asked_for(judge0):
    told = judge0.run("int main() { int* one = new int; delete one; return *one; }", CPP,
                      compiler_options="-O0 -fsanitize=address")
    assert told["status_id"] == 11 and "heap-use-after-free" in told["stderr"], told


def test_a_script_imports_and_writes_its_files(judge0):
    files = zip_of({"words.py": "WORD = 'zip'", "script.py": "not the source", "out/": "", "log": "a"})
    source = "import words\nopen('out/new', 'w')\nopen('log', 'a').write(words.WORD)\nprint(*open('log'))"
    assert judge0.run(source, additional_files=files)["stdout"] == "azip\n"
    assert judge0.run(additional_files=zip_of({}))["stdout"] == "3\n"


def test_a_zip_that_leaves_its_folder_or_its_bounds_is_refused(judge0):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    for files, word in [({"../up": ""}, "relative"), ({"/tmp/x": ""}, "relative"),
                        ({"../up/": ""}, "relative"),
                        ({link: "data"}, "link"), ({"big": bytes(10240 * 1024 + 1)}, "10240 KB"),
                        ({str(number): bytes(10 << 20) for number in range(7)}, "64 MiB"),
                        ({f"{number}/": "" for number in range(2001)}, "2000")]:
        assert word in judge0.faults(additional_files=zip_of(files))["additional_files"][0]
    assert "not a zip" in judge0.faults(additional_files=b64("text"))["additional_files"][0]


def test_every_fault_is_named_at_once(judge0):
    assert judge0.faults(
        " \n", stdin=[], cpu_time_limit=61, wall_time_limit=0.5, memory_limit="much", number_of_runs=0,
        max_processes_and_or_threads=121, enable_network="true", redirect_stderr_to_stdout="perhaps",
        compiler_options="-O2", command_line_arguments=513 * "é", additional_files="!") == {
        "source_code": ["can't be blank"],
        "stdin": ["is not a string"],
        "cpu_time_limit": ["must be less than or equal to 60.0"],
        "wall_time_limit": ["must be greater than or equal to 1"],
        "memory_limit": ["is not a number"],
        "number_of_runs": ["must be greater than 0"],
        "max_processes_and_or_threads": ["must be less than or equal to 120"],
        "enable_network": ["enabling network is not allowed"],
        "redirect_stderr_to_stdout": ["must be true or false"],
        "compiler_options": ["setting compiler options is only allowed for compiled languages"],
        "command_line_arguments": ["is too long (maximum is 512 characters)"],
        "additional_files": ["is not valid base64"]}
    assert judge0.faults(language=None) == {"language_id": ["can't be blank"]}
    assert judge0.faults(language=10) == {"language_id": ["language with id 10 doesn't exist"]}
    assert judge0.faults(language=89) == {"source_code": ["must be blank"],
                                          "additional_files": ["can't be blank"]}
    for name, value, word in [("command_line_arguments", "'open", "quote"),
                              ("command_line_arguments", 101 * "a ", "100 words"),
                              ("callback_url", "http://127.0.0.1:1/", "--allow-callback"),
                              ("callback_url", "file:///x", "http or https")]:
        assert word in judge0.faults(**{name: value})[name][0]
    told = judge0.run(cpu_time_limit=0, compiler_options="", callback_url="",
                      command_line_arguments=512 * "é")
    part_of(told, status_id=3, cpu_time_limit="60.0")


def test_a_batch_keeps_its_order_and_its_faults_apart(judge0):
    def post(items, status):
        return judge0("POST", "/submissions/batch", {"submissions": items}, status)
    first, refused, last = post([submission(), submission(""), submission(stdin="3 4")], 201)
    assert refused == {"source_code": ["can't be blank"]} and post([submission("")], 422) == [refused]
    tokens = [judge0.result(each["token"])["token"] for each in (last, first)]
    told = judge0("GET", "/submissions/batch?fields=stdout", tokens=",nothing,".join(tokens))
    assert told == {"submissions": [{"stdout": "7\n"}, None, {"stdout": "3\n"}]}
    too_many = {"error": "number of submissions in a batch should be less than or equal to 20"}
    assert post(21 * [submission()], 400) == too_many
    assert judge0("GET", "/submissions/batch?tokens=" + 21 * "a,", status=400) == too_many
    assert post([], 400) == post("text", 400) == judge0("GET", "/submissions/batch", status=400)
    assert judge0("GET", "/submissions/a?fields=time,b,c", status=400) == {"error": "invalid fields: [b, c]"}


def test_a_crowd_of_waiting_callers_all_get_their_result(judge0):
    with crowd(judge0.gateway, 200) as callers:
        replies = ask_all(callers, "POST", "/submissions/?wait=true", submission(expected_output="3"))
    assert {(status, told["status"]["description"]) for status, told in replies} == {(201, "Accepted")}
    assert len({told["token"] for _, told in replies}) == 200


def test_the_server_describes_itself(judge0):
    languages = judge0("GET", "/languages")
    assert {52, 54, 71, 105} <= {each["id"] for each in languages}
    assert [each["name"] for each in languages] == sorted(each["name"] for each in languages)
    assert judge0("GET", "/languages/all") == [{**each, "is_archived": False} for each in languages]
    part_of(judge0("GET", "/languages/71"), source_file="script.py", compile_cmd=None)
    assert "-std=gnu++17" in judge0("GET", "/extra/languages/2")["compile_cmd"]
    assert judge0("GET", "/extra/languages/71", status=404) == {"status": 404, "error": "Not Found"}
    config = judge0("GET", "/config_info")
    assert len(config) == 39 and type(config["cpu_time_limit"]) is float
    part_of(config, max_cpu_time_limit=60, max_file_size=2048, enable_submission_delete=False)
    assert judge0("GET", "/statuses")[10] == {"id": 11, "description": "Runtime Error (NZEC)"}
    assert judge0("GET", "/workers") == [{"queue": "1.13.1", "size": 0, "available": 2, "idle": 2,
                                          "working": 0, "paused": 0, "failed": 0}]
    assert set(judge0("GET", "/system_info")) == {"Architecture", "CPU(s)", "Model name", "Mem", "Swap"}
    assert judge0.gateway.request("GET", "/extra/version").text == "1.13.1-extra"
    assert "/metrics" in judge0("GET", "/statistics", status=404)["error"]
    for method, path in ("GET", "/submissions"), ("DELETE", "/submissions/a"), ("POST", "/authorize"):
        assert judge0(method, path, status=403, X_Auth_User="") is None
