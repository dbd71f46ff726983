"""Judge0's submissions in the queue, on one machine and in a cluster."""

import contextlib
import http.client
import json
import socket

import pytest

from cluster import CLAIM_SECONDS, KEYS, Redis
from gate import Gate
from gateway import Gateway, oj_job
from harness import SUM_PYTHON, TIMEOUT, Daemon, wait_until
from http_mock import MockServer
from judge0_caller import CPP, Judge0, b64, submission, without_packages

ADMIN = {"X_Auth_User": "steward"}


@pytest.fixture(scope="module")
def gated():
    with Gate() as gate, Daemon() as daemon:
        daemon.bank.add("sum")
        daemon.gate = gate
        (daemon.root / "users").write_text("steward\n")
        yield daemon.start(without_packages(gate.python_only))


@pytest.fixture
def gate(gated):
    gated.gate.open()
    gated.gate.close()
    yield gated.gate
    gated.gate.open()


@pytest.fixture(params=["sqlite", "redis"])
def start(request, gated, tmp_path):
    """Starts a gateway with one worker. All that a test starts have the same store."""
    with contextlib.ExitStack() as stack:
        def start_one(*flags, daemon=gated, **env):
            gateway = stack.enter_context(Gateway(daemon))
            return Judge0(gateway.start(*store, "--state", tmp_path, "--jobs", "1", "--judge0-user-file",
                                        gated.root / "users", *flags, **env))
        start_one.redis = stack.enter_context(Redis()) if request.param == "redis" else None
        store = [] if request.param == "sqlite" else [
            "--redis", start_one.redis.url, "--drain-seconds", "0", "--claim-seconds", str(CLAIM_SECONDS)]
        yield start_one


def occupy(judge0, gate):
    token = judge0.submit(gate.wait + SUM_PYTHON)
    wait_until(lambda: judge0.status_id(token) == 2, "the submission to start")
    return token


def listed(judge0, query=""):
    page = judge0("GET", "/submissions?fields=token&" + query, **ADMIN)
    return [each["token"] for each in page["submissions"]], page["meta"]


def reply_on(connection):
    with connection, http.client.HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read()


def test_submissions_are_listed_newest_first_and_deleted_once_finished(start, gate):
    judge0 = start("--judge0-delete")
    job_id = judge0.gateway.submit(oj_job())
    tokens = [occupy(judge0, gate), judge0.submit(), judge0.submit(stdin="5 6")]
    waiting = judge0("GET", f"/submissions/{tokens[2]}?fields=stdin,stdout,status,finished_at")
    assert waiting == {"stdin": "5 6", "stdout": None, "finished_at": None,
                       "status": {"id": 1, "description": "In Queue"}}
    meta = {"current_page": 1, "next_page": 2, "prev_page": None, "total_pages": 2, "total_count": 3}
    assert listed(judge0, "per_page=2") == (tokens[:0:-1], meta)
    assert listed(judge0, "per_page=2&page=2") == (
        tokens[:1], {**meta, "current_page": 2, "next_page": None, "prev_page": 1})
    for query, error in ("page=0", "invalid page: 0"), ("per_page=-1", "invalid per_page: -1"):
        assert judge0("GET", "/submissions?" + query, status=400, **ADMIN) == {"error": error}
    for token, status in zip(tokens, ("2 (Processing)", "1 (In Queue)")):
        assert judge0("DELETE", f"/submissions/{token}", status=400, **ADMIN) == {
            "error": "submission cannot be deleted because its status is " + status}
    gate.open()
    judge0.result(tokens[2])
    assert judge0("DELETE", f"/submissions/{tokens[1]}", status=403, X_Auth_User="other") is None
    assert judge0("DELETE", f"/submissions/{tokens[1]}?fields=stdout", **ADMIN) == {"stdout": b64("3\n")}
    assert listed(judge0)[0] == [tokens[2], tokens[0]]
    for path in tokens[1], job_id:
        assert judge0("GET", f"/submissions/{path}", status=404) == {"status": 404, "error": "Not Found"}
    for name in tokens[0], "judge0/" + tokens[0], "judge0%2F" + tokens[0]:
        assert judge0.gateway.request("GET", f"/v1/judge/{name}/status").status == 404


def test_a_full_queue_refuses_a_whole_batch_and_a_caller_who_left_makes_room(start, gate):
    judge0 = start("--max-queue", "2", "--keep-results", "2")
    occupy(judge0, gate)
    full = {"error": "queue is full"}
    assert judge0("POST", "/submissions/batch", {"submissions": 2 * [submission()]}, 503) == full
    with judge0.begin_waiting():
        wait_until(lambda: len(listed(judge0)[0]) == 2, "the call to be queued")
        assert judge0("POST", "/submissions?wait=true", submission(), 503) == full
    wait_until(lambda: len(listed(judge0)[0]) == 1, "its submission to be dropped")
    gate.open()
    tokens = [judge0.run()["token"] for _ in range(4)]
    kept, meta = listed(judge0)
    assert kept == tokens[::-1][:meta["total_count"]] and 2 <= len(kept) <= 3
    assert judge0("DELETE", f"/submissions/{kept[0]}", status=400, **ADMIN) == {"error": "delete not allowed"}


@pytest.mark.parametrize("start", ["sqlite"], indirect=True)
def test_a_running_program_is_stopped_when_its_caller_leaves(start, gate):
    judge0 = start()
    gate.add_tickets("a")
    with judge0.begin_waiting(gate.sign_in + gate.wait):
        wait_until(gate.is_out_of_tickets, "the program to start")
    assert judge0.run()["stdout"] == "3\n"
    assert judge0.result(listed(judge0)[0][1])["message"] == "Its caller hung up."


@pytest.mark.parametrize("start", ["sqlite"], indirect=True)
def test_a_gateway_that_is_told_to_stop_first_answers_those_who_wait(start, gate):
    judge0 = start()
    occupy(judge0, gate)
    caller = judge0.begin_waiting()
    wait_until(lambda: len(listed(judge0)[0]) == 2, "the call to be queued")
    judge0.gateway.process.terminate()
    wait_until(lambda: "drains" in judge0.gateway.stderr, "the gateway to drain")
    assert judge0("POST", "/submissions?wait=true", submission(), 503) == {"error": "the server is stopping"}
    gate.open()
    assert json.loads(reply_on(caller)[1])["stdout"] == "3\n"
    assert judge0.gateway.process.wait(TIMEOUT) == 0


def test_a_callback_is_put_without_the_token_until_it_is_taken(start, gate):
    answers = iter([503, 200])
    with MockServer(lambda _: (next(answers), "")) as backend:
        judge0 = start("--allow-callback", "127.0.0.1", BOTZONE_CALLBACK_TOKEN="secret")
        occupy(judge0, gate)
        with judge0.begin_waiting(callback_url=backend.url + "/done"):
            wait_until(lambda: len(listed(judge0)[0]) == 2, "the call to be queued")
        gate.open()
        backend.wait_for("/done")
        if start.redis:
            # A node of version 0.1.0 takes what these two hold.
            assert start.redis("ZCARD", KEYS + "callbacks") == start.redis("XLEN", KEYS + "queue:oj") == 0
        first, second = backend.wait_for("/done", 2)
    stored = judge0("GET", f"/submissions/{first.json['token']}?base64_encoded=true")
    assert first.json == second.json == stored
    assert (first.method, first.json["stdout"], first.headers["Authorization"]) == ("PUT", b64("3\n"), None)


@pytest.mark.parametrize("start", ["sqlite"], indirect=True)
def test_runs_are_repeated_until_one_is_not_accepted(start, gate):
    judge0 = start()
    for tickets, status_id, left in ("aaaz", 3, "z"), ("abyz", 4, "yz"):
        gate.add_tickets(tickets)
        told = judge0.run(gate.take_ticket + "print(ticket)", expected_output="a", number_of_runs=3)
        assert (told["status_id"], gate.take_unused_tickets()) == (status_id, left)


@pytest.mark.parametrize("start", ["sqlite"], indirect=True)
def test_submissions_outlast_their_gateway(start, gate):
    judge0 = start()
    tokens = [judge0.run()["token"], occupy(judge0, gate), judge0.submit()]
    judge0.gateway.kill()
    gate.open()
    judge0 = start()
    assert [judge0.result(token)["stdout"] for token in tokens] == 3 * ["3\n"]


@pytest.mark.parametrize("start", ["sqlite"], indirect=True)
def test_a_failure_of_the_machine_is_tried_again_or_is_an_internal_error(start, gate, daemon):
    judge0 = start(daemon=daemon.start(without_packages(gate.config)))
    gate.add_tickets("a")
    caller = judge0.begin_waiting(gate.sign_in + gate.wait + SUM_PYTHON)
    wait_until(gate.is_out_of_tickets, "the program to start")
    stranded = judge0.submit("int main() {}", CPP)
    daemon.kill()
    gate.open()
    daemon.start(without_packages(gate.python_only))
    assert json.loads(reply_on(caller)[1])["status"]["description"] == "Accepted"
    told = judge0.result(stranded)
    assert (told["status_id"], told["time"]) == (13, None) and "is not on" in told["message"]


@pytest.mark.parametrize("start", ["redis"], indirect=True)
def test_a_waiting_caller_is_kept_alive_and_hears_from_another_node(start, gate):
    near = start()
    occupy(near, gate)
    caller = near.begin_waiting()
    assert caller.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 201"
    start()
    status, body = reply_on(caller)
    assert body.startswith(b" ") and (status, json.loads(body)["stdout"]) == (201, "3\n")
    assert "cmdstat_rpush:calls=2," in start.redis("INFO", "commandstats")


@pytest.mark.parametrize("start", ["sqlite"], indirect=True)
def test_a_stranger_gets_no_body(start, tmp_path):
    (tmp_path / "tokens").write_text("caller\n")
    judge0 = start("--token-file", tmp_path / "tokens")
    assert judge0("POST", "/submissions", submission(), 401, **ADMIN) is None
    assert judge0("POST", "/authenticate", X_Auth_Token="caller") is None
    assert judge0("POST", "/authorize", status=403, X_Auth_Token="caller", X_Auth_User="caller") is None
    assert judge0("POST", "/extra/authorize?X-Auth-Token=caller&X-Auth-User=steward") is None
