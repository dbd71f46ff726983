"""Each bad request gets an error that names its cause; the daemon lives on and no attempt is lost."""

import json
import random
import socket

import pytest

from harness import SUM_PYTHON, Daemon, Refused

MIB = 1 << 20
ATTEMPT = {"problem_id": "sum", "code": SUM_PYTHON, "lang": "python3"}
CALLER = {"run_id": "run", "model_name": "model", "mode": "iterative", "token": ""}
REQUEST = {"version": 1, "op": "submit_code", "caller": CALLER, "arguments": ATTEMPT}
COUNT_INPUT = "import sys; print(len(sys.stdin.buffer.read()))"


@pytest.fixture(scope="module")
def shared_judge():
    with Daemon() as daemon:
        daemon.bank.add("sum")
        yield daemon.start()


@pytest.fixture
def judge(shared_judge):
    yield shared_judge
    assert shared_judge.socket_client().submits_remaining("sum") == 3


@pytest.fixture(params=["mcp", "socket"])
def client(request, judge):
    return judge.client() if request.param == "mcp" else judge.socket_client()


def error_for(client):
    with pytest.raises(Refused) as caught:
        client.result()
    assert len(str(caught.value).encode()) < 10 * 1024
    return caught.value


BAD_CALLS = {
    "long source": ("submit_code", {**ATTEMPT, "code": "#" * (MIB + 1)}, "1 MiB"),
    "long source in bytes": ("run_test", {**ATTEMPT, "code": "#" + "汉" * (MIB // 3 + 1)}, "1 MiB"),
    "unknown problem": ("submit_code", {**ATTEMPT, "problem_id": "absent"}, "absent"),
    "path as a problem": ("get_problem", {"problem_id": "../data/sum"}, "list_problems"),
    "null byte in a problem": ("get_problem", {"problem_id": "sum\0x"}, "list_problems"),
    "endless problem": ("get_problem", {"problem_id": "\x01" * 100_000}, "problem"),
    "unknown language": ("submit_code", {**ATTEMPT, "lang": "cobol"}, "cpp.*python3"),
    "endless language": ("run_test", {**ATTEMPT, "lang": "x" * 100_000}, "lang"),
    "own options": ("submit_code", {**ATTEMPT, "compiler_options": "-O3"}, "compiler_options"),
    "own language id": ("run_test", {**ATTEMPT, "language_id": 54}, "language_id"),
    "endless argument name": ("submit_code", {**ATTEMPT, "x" * 100_000: 1}, "argument"),
    "no code": ("submit_code", {"problem_id": "sum", "lang": "python3"}, "code"),
    "code of another type": ("submit_code", {**ATTEMPT, "code": ["print(1)"]}, "code"),
    "sample zero": ("run_test", {**ATTEMPT, "sample_no": 0}, "sample"),
    "sample past the last": ("run_test", {**ATTEMPT, "sample_no": 2}, "sample"),
    "sample that wraps to one": ("run_test", {**ATTEMPT, "sample_no": 2 ** 32 + 1}, "sample"),
    "fractional sample": ("run_test", {**ATTEMPT, "sample_no": 1.5}, "sample_no"),
    "sample and stdin": ("run_test", {**ATTEMPT, "sample_no": 1, "stdin": "1 2"}, "stdin"),
    "negative offset": ("list_problems", {"offset": -1}, "offset"),
    "unknown submission": ("get_result", {"submission_id": "' OR 1=1 --"}, "submission"),
}


@pytest.mark.parametrize("name", BAD_CALLS)
def test_bad_arguments(client, name):
    tool, arguments, cause = BAD_CALLS[name]
    with pytest.raises(Refused, match=cause) as caught:
        client.call(tool, **arguments)
    assert len(str(caught.value).encode()) < 10 * 1024
    assert client.submits_remaining("sum") == 3


def test_a_source_of_exactly_the_limit_is_judged(client):
    code = (SUM_PYTHON + "#").ljust(MIB, "\x01")  # each of these takes six bytes as JSON
    assert client.run_test("sum", code)["verdict"] == "AC"


def test_stdin_may_reach_its_limit_but_not_pass_it(judge):
    client = judge.client()
    assert client.run_test("sum", COUNT_INPUT, stdin="x" * 16 * MIB)["stdout"] == f"{16 * MIB}\n"
    assert "16 MiB" in client.refusal("run_test", **ATTEMPT, stdin="x" * (16 * MIB + 1))
    assert judge.log()[-1].items() >= {"tool": "run_test", "refused": True}.items()


def test_an_attachment_is_standard_input_as_bytes(judge):
    reply = judge.socket_client().run_test("sum", COUNT_INPUT, stdin_attached=True, attachment=b"\xff\0\xfe")
    assert reply["stdout"] == "3\n"


@pytest.mark.parametrize("line", [
    pytest.param(b'{"jsonrpc":', id="cut short"),
    pytest.param(b"\xff\xfe", id="not UTF-8"),
    pytest.param(b"[" * 200_000 + b"]" * 200_000, id="deep"),
    pytest.param(None, id="oversized"),
])
def test_bad_mcp_messages(judge, line):
    client = judge.client()
    client.send_bytes((line or b'"' + b"x" * 128 * MIB + b'"') + b"\n")
    assert client.response()["error"]["code"] in (-32700, -32600)
    assert client.submits_remaining("sum") == 3


BAD_BODIES = {
    "empty": (b"", "JSON"),
    "cut short": (b'{"version": 1, "op"', "JSON"),
    "not UTF-8": (b'{"version": 1, "op": "\xff"}', "JSON|UTF-8"),
    "no object": (b"[1]", "keys with values"),
    "deep": (b'{"a":' + b"[" * 500_000 + b"]" * 500_000 + b"}", "nest|deep|level"),
    "too many values": (b'{"a":[' + b"0," * 200_000 + b"0]}", "values"),
    "another version": ({**REQUEST, "version": 2}, "version"),
    "unknown op": ({**REQUEST, "op": "read_answers"}, "read_answers"),
    "op of another type": ({**REQUEST, "op": 7}, "op"),
    "arguments of another type": ({**REQUEST, "arguments": [1]}, "keys with values"),
    "no caller": ({**REQUEST, "caller": None}, "RUN_ID"),
    "unknown mode": ({**REQUEST, "caller": {**CALLER, "mode": "unlimited"}}, "one-shot"),
}


@pytest.mark.parametrize("name", BAD_BODIES)
def test_bad_socket_bodies(judge, name):
    body, cause = BAD_BODIES[name]
    client = judge.socket_client()
    client.send_frame(body)
    with pytest.raises(Refused, match=cause) as caught:
        client.result()
    assert caught.value.code in ("bad_request", "too_large")


@pytest.mark.parametrize("run_id", ["../up", "a/b", "a\\b", "a\0b", "", pytest.param("x" * 300, id="long")])
def test_a_run_id_must_make_a_file_name(judge, run_id):
    client = judge.socket_client(run_id=run_id)
    client.begin("submit_code", **ATTEMPT)
    assert error_for(client).code == "bad_request"
    assert {path.name for path in judge.state.rglob("*.jsonl")} <= {"run.jsonl"}


@pytest.mark.parametrize("sizes", [(8 * MIB + 1, 0), (2, 256 * MIB + 1), (2 ** 32 - 1, 2 ** 32 - 1)])
def test_an_oversized_frame_is_refused_from_its_header(judge, sizes):
    client = judge.socket_client()
    client.send_header(*sizes)
    assert error_for(client).code == "too_large"
    assert client.receive() is None


def test_stalled_and_vanishing_clients_hold_nobody_up(judge):
    for _ in range(20):
        judge.socket_client().send_header(1000)
    vanishing = judge.socket_client()
    vanishing.send_header(1000)
    vanishing.connection.shutdown(socket.SHUT_RDWR)
    assert judge.socket_client().run_test("sum", SUM_PYTHON)["verdict"] == "AC"


def test_fields_of_random_types_never_cause_an_internal_error(judge):
    odd = [None, True, -1, 2 ** 64, 1e308, "", "\0", "x" * 5000, [], [[]], {}, {"a": None}]
    valid = {"list_problems": {"offset": 0}, "get_problem": {"problem_id": "sum"}, "get_statistics": {},
             "init_problem": {"problem_id": "sum", "target_dir": "sum"}, "hello": {},
             "get_result": {"submission_id": "x"}, "refused": {"tool": "init_problem", "message": "no"},
             "init_done": {"problem_id": "sum", "directory": "/sum", "other_files": []},
             "run_test": {**ATTEMPT, "sample_no": 7, "stdin_attached": False}}
    chance = random.Random(1)
    for _ in range(300):
        op = chance.choice(sorted(valid))
        request = {"version": 1, "op": op, "caller": dict(CALLER), "arguments": dict(valid[op])}
        part = chance.choice([request, request["caller"], request["arguments"] or request])
        part[chance.choice(sorted(part))] = chance.choice(odd)
        client = judge.socket_client()
        client.send_frame(request)
        try:
            client.result()
        except Refused as refusal:
            assert refusal.code != "internal", f"{refusal}: {json.dumps(request)[:300]}"
        client.discard()
