"""At each parser, bad input gets a short error and costs at most about twice its size."""

import contextlib
import gzip
import json
import subprocess
import sys

import pytest

import host
from benchmark_sets import humaneval, jsonl
from cluster import KEYS, Cluster, Redis
from evaluators import ECHO, judge_job, notes_in
from gateway import Gateway, HttpProgram, oj_job
from harness import BASE_ENV, BIN, PYTHON_ONLY, SANITIZED, SUM_PYTHON, TIMEOUT, Refused, wait_until
from packages import zipped
from test_function_calls import CHANNEL
from test_gateway_matches import match, program, webhook
from test_matches import CLASSIC_JUDGER, NEO_JUDGER, STEADY, play, player

pytestmark = pytest.mark.heavy

LARGE, FRAME = 24_000_000, 8_000_000
# Each is a start, what is repeated, and an end.
SHAPES = {
    "blanks": (b"", b"\t", b"x"),
    "blanks after a value": (b"{}", b"\r", b"x"),
    "open string": (b'{"a":"', b"x", b""),
    "escapes": (b'{"a":"', b"\\n", b'\\q"}'),
    "not UTF-8": (b'{"a":"', "名".encode(), b'\xff"}'),
    "long key": (b'{"', b"k", b'"}'),
    "long number": (b'{"a":', b"9", b"}"),
    "many values": (b'{"a":[', b"{},", b"x]}"),
    "many keys": (b"{", b'"k":0,', b"x}"),
    "deep": (b"", b"[", b""),
}
each_shape = pytest.mark.parametrize("shape", SHAPES)


def malformed(shape, size):
    start, unit, end = SHAPES[shape]
    return start + unit * (size // len(unit)) + end


def check_cost(kb, size):
    assert SANITIZED or kb * 1024 < 2.2 * size + 4_000_000, f"{kb * 1024 / size:.1f} times its size"


@contextlib.contextmanager
def costing_little(process, size):
    before = host.forget_peak(process.pid)
    yield
    check_cost(host.peak_kb(process.pid) - before, size)


def with_large_text(request):
    """The request as JSON, with a long text in place of each `LARGE`."""
    return json.dumps(request).replace("LARGE", "x" * LARGE).encode()


@pytest.fixture
def judge(daemon):
    """A daemon of its own, as one that has freed memory would use that again unseen."""
    return daemon.start(PYTHON_ONLY, workers=1)


@pytest.fixture
def gateway(running):
    with Gateway(running) as fresh:
        yield fresh.start()


@each_shape
@pytest.mark.parametrize("chunked", [False, True])
def test_the_gateway(gateway, shape, chunked):
    body = malformed(shape, LARGE)
    with costing_little(gateway.process, LARGE), contextlib.closing(gateway.connect()) as connection:
        connection.request("POST", "/v1/judge", [body] if chunked else body)
        reply = connection.getresponse()
        message = json.load(reply)["message"]
    assert reply.status == 400 and "line 1, column" in message and len(message) < 300


@pytest.mark.parametrize("field, job", [
    ("type", oj_job(type="LARGE")), ("source", oj_job("LARGE")), ("input", oj_job(tests=[("LARGE", "")])),
    ("finish", oj_job(callback={"finish": "LARGE"})), ("externalUrl", match(webhook("LARGE"))),
    ("initdata", match(program("pass"), initdata=["LARGE"])),
    ("botId", match(program("pass", botId="LARGE")))])
def test_an_oversized_field_at_the_gateway(gateway, field, job):
    with costing_little(gateway.process, LARGE):
        reply = gateway.post(with_large_text(job))
    assert reply.status == 400 and field in reply.json["message"] and len(reply.text) < 1000


@each_shape
def test_mcp_over_stdio(running, shape):
    client = running.client()
    with costing_little(client.process, LARGE):
        client.send_bytes(malformed(shape, LARGE) + b"\n")
        error = client.response()["error"]
    assert error["code"] == -32700 and "line 1, column" in error["message"] and len(error["message"]) < 300
    assert client.submits_remaining("sum") == 3


@each_shape
def test_mcp_over_http(running, shape):
    with HttpProgram([BIN / "judge-mcp", "--http", "127.0.0.1:0"], running.client_env()) as server:
        with costing_little(server.start().process, LARGE):
            reply = server.request("POST", "/mcp", malformed(shape, LARGE))
    assert reply.json["error"]["code"] == -32700 and len(reply.text) < 400


def tool_call(name, **arguments):
    return {"method": "tools/call", "params": {"name": name, "arguments": arguments}}


@pytest.mark.parametrize("fields", [
    {"method": "LARGE"}, {"method": "ping", "id": "LARGE"}, {"method": "ping", "id": ["LARGE"]},
    {"method": "ping", "params": {"_meta": {"io.modelcontextprotocol/protocolVersion": "LARGE",
                                            "io.modelcontextprotocol/clientCapabilities": {}}}},
    tool_call("LARGE"), tool_call("get_problem", problem_id="LARGE"), tool_call("get_problem", LARGE=1),
    tool_call("submit_code", code="LARGE"), tool_call("init_problem", target_dir=["LARGE"])])
def test_an_oversized_field_in_mcp(running, fields):
    client = running.client()
    with costing_little(client.process, LARGE):
        client.send_bytes(with_large_text({"jsonrpc": "2.0", "id": 1, **fields}) + b"\n")
        reply = client.response()
    assert ("error" in reply or reply["result"]["isError"]) and len(json.dumps(reply)) < 1000


@each_shape
def test_the_socket(judge, shape):
    client = judge.socket_client()
    with costing_little(judge.process, FRAME), pytest.raises(Refused, match="line 1, column") as caught:
        client.send_frame(malformed(shape, FRAME))
        client.result()
    assert caught.value.code == "bad_request" and len(str(caught.value)) < 300
    assert client.submits_remaining("sum") == 3


@pytest.mark.parametrize("op, arguments", [
    ("LARGE", {}), ("get_problem", {"problem_id": ["LARGE"]}), ("list_problems", {"offset": "LARGE"})])
def test_an_oversized_field_at_the_socket(judge, op, arguments):
    client = judge.socket_client()
    body = json.dumps({"version": 1, "op": op, "caller": client.caller, "arguments": arguments})
    with costing_little(judge.process, FRAME), pytest.raises(Refused) as caught:
        client.send_frame(body.replace("LARGE", "x" * FRAME).encode())
        client.result()
    assert len(str(caught.value)) < 400


def printing(shape, size):
    start, unit, end = SHAPES[shape]
    # A protocol may skip the blanks before an answer.
    start = start or b"[" * (unit != b"[")
    return f"import sys\nsys.stdout.buffer.write({start} + {unit} * {size // len(unit)} + {end} + b'\\n')\n"


@each_shape
@pytest.mark.parametrize("protocol", ["neo", "classic"])
@pytest.mark.parametrize("who", ["judger", "bot"])
def test_a_players_answer(judge, shape, protocol, who):
    judger = NEO_JUDGER if protocol == "neo" else CLASSIC_JUDGER
    play(judge, judger, STEADY, STEADY, protocol=protocol)
    programs = [printing(shape, FRAME), STEADY] if who == "judger" else [judger, printing(shape, FRAME)]
    with costing_little(judge.process, FRAME):
        finish = play(judge, *programs, STEADY, protocol=protocol)
    if who == "judger":
        assert finish["verdict"] == "SE" and "no command" in finish["reason"]
    elif protocol == "neo":
        assert finish["forfeitedBot"] == "0"
    else:
        assert finish["log"][0]["botResponses"]["0"]["verdict"] == "NJ"


def test_a_simple_answer_of_many_words(judge):
    play(judge, CLASSIC_JUDGER, STEADY, STEADY, protocol="classic")
    with costing_little(judge.process, FRAME):
        finish = play(judge, CLASSIC_JUDGER, player(f"print('1 ' * {FRAME // 2})", simple_io=True), STEADY,
                      protocol="classic")
    assert finish["log"][0]["botResponses"]["0"]["verdict"] == "OLE"


def many_keys(count):
    """Python for an object that has nothing but unknown keys."""
    return f"""b'{{' + b''.join(b'"%d":0,' % n for n in range({count})) + b'"last":0}}\\n'"""


def test_a_solutions_frame_of_many_keys(judge):
    client = judge.socket_client()
    solution = f"{CHANNEL}{ECHO}def babble():\n say({many_keys(95_000)})\n"
    assert notes_in(judge_job(client, "note(attempt('echo', 1))", solution)) == [1]
    with costing_little(judge.process, 1_000_000):
        assert len(notes_in(judge_job(client, "note(attempt('babble'))", solution))) == 1


def test_an_evaluators_result_of_many_keys(judge):
    client = judge.socket_client()
    judge_job(client, "print('x' * 10**6)")
    evaluator = f"print('---RESULT---', flush=True); sys.stdout.buffer.write({many_keys(700_000)})"
    with costing_little(judge.process, FRAME):
        assert "no result" in str(judge_job(client, evaluator))


@each_shape
def test_an_evaluators_result(judge, shape):
    client = judge.socket_client()
    judge_job(client, "print('x' * 10**6)")
    with costing_little(judge.process, 2 * FRAME):
        reply = judge_job(client, "print('---RESULT---', flush=True)\n" + printing(shape, 2 * FRAME))
    assert reply["final_status"] == "IE" and "no result" in str(reply)


@each_shape
def test_a_task_in_redis(running, tmp_path, shape):
    with Redis("--appendonly", "no") as redis, (tmp_path / "log").open("w") as log:
        command = [BIN / "judge-gateway", "--socket", running.socket, "--state", tmp_path, "--noj-queue",
                   "--redis", redis.url]
        with subprocess.Popen(command, env=BASE_ENV, stderr=log) as worker:
            try:
                wait_until(lambda: "takes Neuro OJ's tasks" in (tmp_path / "log").read_text(), "the worker")
                with costing_little(worker, LARGE):
                    redis("LPUSH", "noj:judge:queue", malformed(shape, LARGE))
                    wait_until(lambda: redis("LLEN", "noj:judge:queue:dead"), "the task to be set aside")
            finally:
                worker.terminate()
    assert "line 1, column" in (tmp_path / "log").read_text()


def test_a_damaged_job_in_redis(daemon):
    with Redis("--appendonly", "no") as redis, Cluster(redis) as cluster:
        node = cluster.node(daemon=daemon)
        job_id = node.submit(oj_job())
        redis("HSET", f"{KEYS}job:{job_id}", "request", malformed("blanks", LARGE))
        with costing_little(node.process, LARGE):
            daemon.start(PYTHON_ONLY)
            result = node.result(job_id)
        assert result["verdict"] == "SE" and "line 1, column" in result["reason"]
        assert node.judge(oj_job())["verdict"] == "AC"


@pytest.mark.parametrize("shape", ["blanks", "open string", "many values"])
def test_a_line_of_a_log(judge, ctl, shape):
    client = judge.client()
    client.submit("sum", SUM_PYTHON)
    ctl.json("report")
    with (judge.state / "runs/run.jsonl").open("ab") as log:
        log.write(malformed(shape, 4_000_000) + b"\n")
    with costing_little(judge.process, 4_000_000):
        assert ctl.json("report")["totals"]["unreadable_lines"] == 1
        ctl.run("run", "reset", "run", "--problem", "sum")
    assert client.submits_remaining("sum") == 3


# A child of the tests' own process would start with that one's peak.
MEASURE = """import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=sys.stderr).returncode
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def refusal_of(judge, folder, name, *words, size=LARGE):
    """What a program says as it fails. It must need little more than it does for its --help."""
    def run(*arguments):
        done = subprocess.run([sys.executable, "-c", MEASURE, BIN / name, *arguments], cwd=folder, text=True,
                              env=judge.client_env(), capture_output=True, errors="replace", timeout=TIMEOUT)
        return *map(int, done.stdout.split()), done.stderr
    status, peak, said = run(*words)
    check_cost(peak - run("--help")[1], size)
    assert status > 0 and len(said) < 4000
    return said


@each_shape
@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_a_file_of_samples(running, tmp_path, shape, pack):
    (tmp_path / "problems").write_text(jsonl([humaneval()]))
    (tmp_path / "samples").write_bytes(pack(malformed(shape, LARGE)))
    assert "samples, line" in refusal_of(running, tmp_path, "judgectl", "eval", "problems", "samples")


@pytest.mark.parametrize("start, unit", [(b"", b"a\n"), (b"0" * 64 + b"  ", b"a/")], ids=["lines", "path"])
def test_a_manifest(running, tmp_path, start, unit):
    (tmp_path / "bank.zip").write_bytes(zipped({"MANIFEST.sha256": start + unit * (LARGE // 2)}))
    assert "Pack the bank again" in refusal_of(running, tmp_path, "judgectl", "unpack", "bank.zip", "out")


@each_shape
def test_a_banks_index(daemon, tmp_path, shape):
    daemon.bank.problems_file.write_bytes(malformed(shape, LARGE))
    assert "problems.json" in refusal_of(daemon, tmp_path, "judged", *daemon.flags(PYTHON_ONLY))


@pytest.mark.parametrize("shape, size, words", [
    ("many values", FRAME, "1 MiB"), ("many values", 1_000_000, "line 1"), ("deep", 1_000_000, "keys with")])
def test_a_config(daemon, tmp_path, shape, size, words):
    text = malformed(shape, size).replace(b'{"a":', b"a: ").removesuffix(b"]}")
    (tmp_path / "judged.yaml").write_bytes(text)
    assert words in refusal_of(daemon, tmp_path, "judged", "--config", "judged.yaml", size=size)
