"""A full queue, a daemon that goes away or a caller that leaves never makes a program look wrong."""

import base64
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gateway import Gateway
from harness import PYTHON_ONLY, TIMEOUT, wait_until

SUBMISSION = {"dataset": "", "id": 1, "completion": "", "config": {
    "language": "python", "provided_data": {"test": [{"input": {"stdin": ""}, "output": {"stdout": ""}}]}}}


def call_of(code):
    return {"language": "python", "code": code, "run_timeout": 200}


def calls_of(code):
    """One for each route that waits."""
    job = {"language": "python", "source": code}
    return {"/run_code": call_of(code), "/submit": SUBMISSION, "/v1/run": job, "/v1/batch": {"jobs": [job]},
            "/api/v2/execute": {"language": "python", "files": [{"content": code}]}}


def begin(gateway, path, body, token=None):
    connection = gateway.connect()
    connection.request("POST", path, json.dumps(body), {"X-Auth-Token": token} if token else {})
    return connection


def await_calls(gateway, count):
    def queued():
        metrics = gateway.metrics()
        return metrics["botzone_queue_depth"] + metrics["botzone_active_jobs"]
    wait_until(lambda: queued() == count, f"{count} calls to be queued")


@pytest.fixture
def gateway(daemon):
    with Gateway(daemon) as fresh:
        yield fresh


def test_a_full_queue_is_told_with_the_status_that_each_client_retries(daemon, gateway, gate):
    daemon.start(gate.python_only)
    waiting = begin(gateway.start("--max-queue", "1"), "/run_code", call_of(gate.wait + "print(1)"))
    response = waiting.getresponse()
    assert (response.status, response.read(1)) == (200, b" ")
    statuses = {path: gateway.request("POST", path, body).status for path, body in calls_of("").items()}
    assert statuses == {"/run_code": 504, "/submit": 504, "/api/v2/execute": 503, "/v1/run": 503,
                        "/v1/batch": 503}
    gate.open()
    assert json.load(response)["run_result"]["stdout"] == "1\n"
    # A batch that is larger than the queue goes through it bit by bit.
    lines = gateway.request("POST", "/v1/batch", {"jobs": [calls_of("")["/v1/run"]] * 5}).text
    assert lines.count('"verdict":"OK"') == 2 * 5


def test_a_batch_streams_and_the_programs_of_callers_that_left_are_killed(daemon, gateway, gate):
    daemon.start(gate.python_only)
    jobs = [{"language": "python", "source": source, "timeLimitMs": 200_000} for source in (gate.wait, "")]
    tested = {**jobs[0], "tests": [{"input": "", "expectedOutput": ""}]}
    batch = begin(gateway.start(), "/v1/batch", {"jobs": jobs})
    response = batch.getresponse()
    assert json.loads(next(line for line in response if line.strip()))["index"] == 1
    others = [begin(gateway, "/v1/run", tested)]
    await_calls(gateway, 2)
    others += [begin(gateway, "/run_code", call_of(gate.wait)) for _ in range(70)]
    await_calls(gateway, 72)
    for leaving in response, batch, *others:
        leaving.close()
    assert gateway.request("POST", "/run_code", call_of("")).json["status"] == "Success"
    await_calls(gateway, 0)


def test_calls_outlast_a_restart_of_the_daemon_and_a_stop_of_the_gateway(daemon, gateway, gate):
    daemon.start(gate.python_only)
    gate.add_tickets("a")
    waiting = begin(gateway.start(), "/run_code", call_of(gate.sign_in + gate.wait + "print(1)"))
    wait_until(gate.is_out_of_tickets, "the program to start")
    daemon.kill()
    later = begin(gateway, "/run_code", call_of(gate.wait + "print(1)"))
    jobs = [{"language": "python", "source": gate.wait, "timeLimitMs": 200_000}] * 300
    batch = begin(gateway, "/v1/batch", {"jobs": jobs})
    await_calls(gateway, 2 + 256)
    daemon.start(gate.python_only)
    gateway.process.terminate()
    wait_until(lambda: "drains" in gateway.stderr, "the gateway to drain")
    assert gateway.request("POST", "/run_code", call_of("")).status == 504
    gate.open()
    assert [json.load(each.getresponse())["run_result"]["stdout"] for each in (waiting, later)] == ["1\n"] * 2
    assert batch.getresponse().read().count(b'"exitCode":0') == 300
    assert gateway.process.wait(TIMEOUT) == 0
    gateway.process = None


def test_a_long_outage_is_reported_in_each_apis_own_way(daemon, gateway):
    def replies(server):
        calls = calls_of("")
        with ThreadPoolExecutor(len(calls)) as callers:
            return dict(zip(calls,
                            callers.map(lambda path: server.request("POST", path, calls[path]), calls)))

    with Gateway(daemon) as hasty:
        hasty.start("--outage-seconds", "0", "--state", daemon.root / "hasty")
        assert hasty.request("POST", "/run_code", call_of("")).status == 504
        daemon.start(PYTHON_ONLY)
        for each in hasty, gateway.start("--outage-seconds", "2"):
            assert each.request("POST", "/run_code", call_of("")).json["status"] == "Success"
        daemon.kill()
        late, prompt = replies(gateway), replies(hasty)
    assert {reply.status for reply in late.values()} == {200} and late["/api/v2/execute"].json is None
    assert {path: reply.status for path, reply in prompt.items()} == {
        "/run_code": 200, "/submit": 500, "/api/v2/execute": 500, "/v1/run": 503, "/v1/batch": 200}
    for told in late, prompt:
        assert told["/run_code"].json["status"] == "SandboxError" and list(told["/submit"].json) == ["detail"]
        assert told["/v1/run"].json["statusCode"] == 503 and '"statusCode":503' in told["/v1/batch"].text


def test_large_calls_wait_for_room_instead_of_being_refused(daemon, gateway, gate):
    daemon.start(gate.python_only)
    body = json.dumps(call_of(gate.wait)).encode() + b" " * (105 << 20)
    with ThreadPoolExecutor(5) as callers:
        replies = callers.map(lambda _: gateway.request("POST", "/run_code", body), [gateway.start()] * 5)
        await_calls(gateway, 4)
        gate.open()
        assert [reply.json.get("status") for reply in replies] == ["Success"] * 5


def test_tokens_come_in_three_ways_and_take_turns(daemon, gateway, gate):
    daemon.start(gate.python_only, workers=1)
    (daemon.root / "tokens").write_text("flood-0123456789abc\nother-0123456789abc\n")
    gateway.start("--token-file", daemon.root / "tokens")
    for token, status in ("other-0123456789abc", 200), ("wrong", 401):
        basic = "Basic " + base64.b64encode(f"x:{token}".encode()).decode()
        for headers in ({"Authorization": f"Bearer {token}"}, {"X-Auth-Token": token},
                        {"Authorization": basic}):
            assert gateway.request("POST", "/run_code", call_of(""), headers).status == status
    gateway.headers = {"X-Auth-Token": "other-0123456789abc"}
    stamp = call_of(gate.wait + "print(time.time())")
    flood = [begin(gateway, "/run_code", stamp, "flood-0123456789abc") for _ in range(100)]
    await_calls(gateway, 100)
    other = begin(gateway, "/run_code", stamp, "other-0123456789abc")
    await_calls(gateway, 101)
    time.sleep(0.1)
    gate.open()
    its_time, *times = (float(json.load(each.getresponse())["run_result"]["stdout"]) for each in (other,
                                                                                                  *flood))
    assert sum(each < its_time for each in times) < 20


@pytest.mark.parametrize("setting, cause", [("run_timeout=1", "sandboxfusion.run_timeout"),
                                            ("piston.run_timeout", "positive"),
                                            ("piston.run_timeout=0", "positive")])
def test_a_bad_default_is_refused(gateway, setting, cause):
    assert cause in gateway.failed_start("--default", setting)
