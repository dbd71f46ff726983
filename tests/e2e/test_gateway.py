"""judge-gateway's `oj` jobs, routes and bad input, on one daemon."""

import json
import socket

import jsonschema
import pytest

from gateway import Gateway, oj_job
from harness import REPO, SUM_PYTHON, TIMEOUT, Daemon

OPENAPI = json.loads((REPO / "docs/openapi.json").read_text())
# Accepts any output that is at least the expected one.
CHECKER = """import sys
given, first, second = (open(name).read() for name in sys.argv[1:])
expected, actual = {order}
print("saw", actual.strip(), file=sys.stderr)
sys.exit({{"pe": 2, "broken": 3}}.get(actual.strip()) or int(int(actual) < int(expected)))
"""


def conforming(value, schema):
    jsonschema.Draft202012Validator({**OPENAPI, "$ref": f"#/components/schemas/{schema}"}).validate(value)
    return value


def verdicts(result):
    return [case["verdict"] for case in conforming(result, "OjResult")["testcases"]]


@pytest.fixture(scope="module")
def gateway():
    with Daemon() as daemon, Gateway(daemon) as fresh:
        daemon.bank.add("sum")
        daemon.start()
        yield fresh.start()


def test_a_cpp_job_is_judged_with_botzones_options(gateway):
    source = ('#include <cstdio>\nint main() {\n#ifdef ONLINE_JUDGE\n'
              'std::printf("%ld\\n", __cplusplus);\n#endif\n}')
    job = conforming(oj_job(source, [("", "201703")], language="cpp", unknown="ignored"), "OjJob")
    job["testcases"][0]["id"] = "../../名"
    job_id = conforming(gateway.post(job).json, "Accepted")["jobId"]
    [case] = gateway.result(job_id)["testcases"]
    assert (case["id"], case["verdict"], case["actualOutput"]) == ("../../名", "AC", "201703\n")
    assert case["memoryKb"] > 0
    status = conforming(gateway.status(job_id), "Status")
    assert (status["state"], status["type"], status["result"]["verdict"]) == ("completed", "oj", "AC")


def test_every_case_runs_and_the_first_failure_is_the_verdict(gateway):
    programs = ["print('a b  \\n')", "print('a  b')", "exit('boom')", "while 1: pass", "b'x' * 10**9"]
    job = oj_job("exec(input())", [(program, "a b\r\n") for program in programs])
    job["testcases"][3]["timeLimitMs"] = 200
    job["testcases"][4]["memoryLimitMb"] = 32
    result = gateway.judge(job)
    assert (result["verdict"], verdicts(result)) == ("WA", ["AC", "WA", "RE", "TLE", "MLE"])
    assert result["testcases"][2]["message"] == "boom\n"
    assert ["actualOutput" in case for case in result["testcases"]] == [True, True, False, False, False]


def test_a_long_output_is_judged_whole_and_marked_as_cut(gateway):
    tests = [(str(size), "x" * size) for size in (8000, 8001, 99999)]
    cases = gateway.judge(oj_job("print('x' * int(input()), end='')", tests))["testcases"]
    assert [(case["verdict"], len(case["actualOutput"]), case.get("actualOutputCut")) for case in cases] == [
        ("AC", 8000, None), ("AC", 8000, True), ("AC", 8000, True)]


@pytest.mark.parametrize("style, order", [(None, "first, second"), ("testlib", "second, first")])
def test_a_checker_decides(gateway, style, order):
    tests = [(output, "5") for output in ("6", "4", "pe", "broken")]
    result = gateway.judge(oj_job("print(input())", tests, judgeMode="checker", checkerLanguage="python",
                                  checkerSource=CHECKER.format(order=order), checkerStyle=style))
    assert verdicts(result) == ["AC", "WA", "PE", "SE"]
    assert result["testcases"][1]["message"] == "saw 4"


@pytest.mark.parametrize("fields, start, words", [
    ({"source": "def"}, "", "SyntaxError"),
    ({"language": "cobol"}, "The language", "python"),
    ({"judgeMode": "checker", "checkerLanguage": "cpp", "checkerSource": "oops"}, "checker: ", "oops"),
    ({"judgeMode": "checker", "checkerLanguage": "../x", "checkerSource": "x"}, "checker: ", "available")])
def test_compile_errors(gateway, fields, start, words):
    result = gateway.judge(oj_job(**fields))
    assert (result["verdict"], result["compile"]["verdict"], verdicts(result)) == ("CE", "CE", [])
    assert result["compile"]["message"].startswith(start) and words in result["compile"]["message"]


def test_the_largest_source_and_tests_are_taken(gateway):
    source = "print(len(input()))#".ljust(65536, "字")
    assert gateway.judge(oj_job(source, [("x" * (10 << 20), str(10 << 20))] * 2))["verdict"] == "AC"


CASE = {"id": 1, "input": "", "expectedOutput": ""}
BAD_BODIES = {
    "acceptable JSON": b'{"type": ', "JSON object": [], "deeper": b"[" * 10_000, "UTF-8": b'"\xff"',
    "type must": oj_job(type="x"), "source is missing": oj_job(None), "65536": oj_job("x" * 65537),
    "timeLimitMs": oj_job(timeLimitMs=30_001), "memoryLimitMb": oj_job(memoryLimitMb="256"),
    "1 to 1000": oj_job(tests=[("", "")] * 1001), "testcases must": oj_job(tests=[]),
    "testcases[1].id": oj_job(testcases=[CASE, CASE]), "testcases[0].input": oj_job(tests=[(1, "")]),
    "checkerLanguage": oj_job(judgeMode="checker"), "callback.finish is": oj_job(callback={}),
    "http or https": oj_job(callback={"finish": "file:///x"}), "game must": {"type": "botzone", "game": {}},
    "game.0.limit": {"type": "botzone", "game": {"0": {"language": "python", "source": SUM_PYTHON}}}}


@pytest.mark.parametrize("words", BAD_BODIES)
def test_a_bad_request_is_told_what_is_wrong(gateway, words):
    reply = gateway.post(BAD_BODIES[words], {"X-Request-ID": "r-1"})
    error = conforming(reply.json, "Error")
    assert (reply.status, error["error"], error["requestId"]) == (400, "BAD_REQUEST", "r-1")
    assert words in error["message"]


@pytest.mark.parametrize("host", ["127.0.0.1", "LocalHost", "a.localhost.", "[::1]", "[::ffff:127.0.0.1]",
                                  "127.1", "2130706433", "0x7f.0.0.1"])
def test_a_loopback_callback_is_refused(gateway, host):
    reply = gateway.post(oj_job(callback={"finish": f"http://{host}:{gateway.address[1]}/"}))
    assert reply.status == 400 and "--allow-callback" in reply.text


@pytest.mark.parametrize("method, path, headers, status", [
    ("GET", "/health/", {}, 404), ("GET", "//health", {}, 404), ("GET", "/v1/judge/", {}, 405),
    ("GET", "/x", {}, 404), ("GET", "/v1/judge/..%2f..%2fx/status", {}, 404), ("GET", "/v1/judge", {}, 405),
    ("POST", "/v1/judge", {"Origin": "http://page.test"}, 403),
    ("GET", "/metrics", {"Host": "page.test"}, 403), ("GET", "/health", {"X": "x" * 20_000}, 431),
    ("POST", "/v1/judge", {"Content-Length": str(1 << 40)}, 413),
    ("POST", "/v1/judge", {"Content-Length": "-1"}, 400)])
def test_other_errors(gateway, method, path, headers, status):
    reply = gateway.request(method, path, headers=headers)
    assert reply.status == conforming(reply.json, "Error")["statusCode"] == status


def test_a_connection_carries_chunks_a_continue_and_further_requests(gateway):
    connection = gateway.connect()
    body = b"\xef\xbb\xbf" + json.dumps(oj_job()).encode()
    for _ in range(2):
        connection.request("POST", "/v1/judge", iter([body[:9], body[9:]]), {"Expect": "100-continue"})
        response = connection.getresponse()
        assert not response.will_close and gateway.result(json.load(response)["jobId"])["verdict"] == "AC"
    connection.close()


def test_stalled_connections_give_way_to_callers(gateway):
    stalled = [socket.create_connection(gateway.address, TIMEOUT) for _ in range(1100)]
    for number, connection in enumerate(stalled[100:]):
        connection.send(b"POST /v1/judge HTTP/1.1\r\nContent-Length: 99\r\n" + b"\r\n{" * (number % 2))
    assert gateway.judge(oj_job())["verdict"] == "AC"
    for connection in stalled:
        connection.close()


def test_head_is_get_without_a_body(gateway):
    job_id = gateway.judge(oj_job())["jobId"]
    paths = [path.replace("{jobId}", job_id) for path, route in OPENAPI["paths"].items() if "get" in route]
    connection = gateway.connect()
    for path in [*paths, "/absent"]:
        connection.request("HEAD", path)
        head = connection.getresponse()
        assert head.status == (404 if path == "/absent" else 200) and head.read() == b""
        assert not head.will_close and int(head.headers["Content-Length"]) > 0
        connection.request("GET", path)  # a body after the head would be taken for this answer
        whole = connection.getresponse()
        assert (whole.status, whole.headers["Content-Type"]) == (head.status, head.headers["Content-Type"])
        assert whole.read()
    connection.close()
    assert gateway.request("HEAD", "/v1/judge").status == 405
    assert gateway.request("POST", "/health").headers["Allow"] == "GET, HEAD"


def test_health_metrics_and_description(gateway):
    assert conforming(gateway.request("GET", "/health").json, "Health")["status"] == "ok"
    assert gateway.request("GET", "/openapi.json").json == OPENAPI
    before = gateway.metrics()
    for _ in range(2):
        gateway.judge(oj_job("raise SystemExit('metrics')"))
    gateway.judge(oj_job("def"))  # by its end, the others have been counted
    gains = {name: value - before.get(name, 0) for name, value in gateway.metrics().items()}
    assert gains['botzone_judge_requests_total{type="oj",verdict="RE"}'] == 2
    assert gains['botzone_judge_duration_ms_count{type="oj"}'] >= 2
    assert (gains["botzone_compile_cache_hits_total"], gains["botzone_compile_cache_misses_total"]) == (1, 2)


@pytest.mark.parametrize("language", ["javascript", "typescript"])
def test_node_languages_serve_for_a_solution_and_a_checker(gateway, language):
    checker = 'console.log("seen " + process.argv.length); process.exit(2);'
    result = gateway.judge(oj_job("console.log(3);", language=language, judgeMode="checker",
                                  checkerLanguage=language, checkerSource=checker))
    if "is not available" in result["compile"].get("message", ""):
        pytest.skip(f"{language} is off on this machine")
    assert [(case["verdict"], case["actualOutput"]) for case in result["testcases"]] == [("PE", "3\n")]
