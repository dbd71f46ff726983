"""The Python package against a scripted gateway: retries, connections and batches."""

import asyncio
import itertools
import multiprocessing
import pickle
import random
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import TIMEOUT, wait_until
from http_mock import make_certificate
from python_client import (HANG_UP, STREAM, ScriptedGateway, accepted, chunk, error, fenced, healthy, judged,
                           whole)

TESTS = [("1", "1")]


@pytest.fixture(params=["blocking", "async"])
def judge_many(request):
    """Gives the source that each result bears."""
    def call(client, sources):
        jobs = [judged.Job(source, TESTS) for source in sources]
        blocks = request.param == "blocking"
        results = client.judge_many(jobs) if blocks else asyncio.run(client.judge_many_async(jobs))
        return [result.compile_output for result in results]
    return call


def source_judged_by(client, source):
    return client.judge(source, TESTS).compile_output


def names(count):
    return [f"p{number}" for number in range(count)]


SETBACKS = {
    "full queue": whole(503, error(503)),
    "rate limit": whole(429, error(429)),
    "a proxy's page": whole(502, b"<html>Bad gateway</html>"),
    "an error after the 200": [STREAM, chunk(b" "), chunk(error(503)), chunk(b"")],
    "no reply": [HANG_UP],
    "cut in a chunk": [STREAM, chunk(b" "), b"40\r\n{", HANG_UP],
    "cut before its length": [b"HTTP/1.1 200 OK\r\nContent-Length: 90\r\n\r\n{}", HANG_UP],
    "only spaces": [STREAM, chunk(b"  "), chunk(b"")],
    "not HTTP": [b"SSH-2.0\r\n"],
    "not a result": whole(200, b'{"index": 0}\n'),
    "the machine's verdict": [STREAM, chunk(accepted({"source": ""}, index=0, verdict="IE")), chunk(b"")],
}


@pytest.mark.parametrize("setback", SETBACKS)
@pytest.mark.parametrize("sources", [["a"], ["a", "b"]], ids=["one", "batch"])
def test_a_setback_is_tried_again_and_is_never_a_reward(judge_many, setback, sources):
    with ScriptedGateway(SETBACKS[setback], SETBACKS[setback]) as gateway:
        with pytest.raises(judged.Unavailable, match=gateway.url):
            judged.Reward(client=gateway.client(patience=0)).scores(
                [fenced(source) for source in sources], [{"inputs": ["1"], "outputs": ["1"]}] * len(sources))
        assert judge_many(gateway.client(), sources) == sources
        assert len(gateway.received) == 3


@pytest.mark.parametrize("status, answer", [
    *((status, whole(status, error(status, "the cause"))) for status in (400, 401, 404, 413, 422)),
    (422, [STREAM, chunk(b" "), chunk(error(422, "the cause")), chunk(b"")])])
def test_a_refusal_is_not_tried_again(judge_many, status, answer):
    with ScriptedGateway(answer) as gateway, pytest.raises(judged.Refused, match="the cause") as raised:
        judge_many(gateway.client(), ["a"])
    assert len(gateway.received) == 1
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (copy.status, str(copy)) == (status, str(raised.value))


def test_patience_ends_with_the_cause_and_pauses_grow(judge_many):
    state = random.getstate()
    with ScriptedGateway(*[whole(503, error(503, "no daemon"))] * 50) as gateway:
        with pytest.raises(judged.Unavailable, match="no daemon") as raised:
            judge_many(gateway.client(patience=0.3), ["a"])
        assert 2 <= len(gateway.received) <= 6
    assert not isinstance(raised.value, OSError)
    assert random.getstate() == state


def test_retry_after_is_obeyed(monkeypatch):
    pauses = []
    with ScriptedGateway(whole(429, error(429), "Retry-After: 7\r\n")) as gateway:
        monkeypatch.setattr(time, "sleep", pauses.append)
        assert source_judged_by(gateway.client(), "a") == "a"
    assert len(pauses) == 1 and 7 <= pauses[0] < 8


def test_a_silent_connection_is_given_up(judge_many):
    with ScriptedGateway([STREAM]) as gateway, pytest.raises(judged.Unavailable, match="silent"):
        judge_many(gateway.client(patience=0, silence=0.1), ["a"])


def test_a_batch_resumes_only_what_is_missing(judge_many):
    def cut(request):
        jobs = request.json["jobs"]
        return [STREAM, chunk(accepted(jobs[3], index=3)), chunk(error(503, index=0)),
                chunk(accepted(jobs[1], index=1)), chunk(b'{"index": 2, "verd'), HANG_UP]

    def one_fails(request):
        results = [accepted(request.json["jobs"][at], index=at) for at in (2, 2, 0)]
        return [STREAM, *map(chunk, [error(503, index=1), *results, {"done": True}, b""])]

    with ScriptedGateway(cut, one_fails) as gateway:
        assert judge_many(gateway.client(), "abcde") == list("abcde")
        assert gateway.sources() == [list("abcde"), list("ace"), ["c"]]


def test_each_result_renews_the_patience():
    def one_then_cut(request):
        time.sleep(0.06)
        return [STREAM, chunk(accepted(request.json["jobs"][0], index=0)), HANG_UP]

    with ScriptedGateway(*[one_then_cut] * 3) as gateway:
        results = gateway.client(patience=0.05).judge_many(judged.Job(s, TESTS) for s in "abcd")
    assert [result.compile_output for result in results] == list("abcd")


@pytest.mark.parametrize("answer", [whole(400, error(400, "jobs[1].language is wrong")),
                                    [STREAM, chunk(error(422, index=1))]])
def test_a_refused_job_is_named_by_the_callers_position(judge_many, answer):
    with ScriptedGateway(answer) as gateway, pytest.raises(judged.Refused, match=r"jobs\[3\]"):
        judge_many(gateway.client(), ["", "a", "", "b"])


def test_a_reply_may_come_in_any_pieces(judge_many):
    def bytewise(request):
        for byte in b"HTTP/1.1 100 Continue\r\n\r\n" + b"".join(healthy(request)):
            yield bytes([byte])

    def until_the_close(request):
        return [b"HTTP/1.0 200 OK\r\n\r\n", whole(200, accepted(request.json))[0].split(b"\r\n")[-1], HANG_UP]

    with ScriptedGateway(bytewise, until_the_close) as gateway:
        client = gateway.client(patience=0)
        assert judge_many(client, ["é\u2028", "b"]) == ["é\u2028", "b"]
        assert judge_many(client, ["c"]) == ["c"]


def test_large_batches_are_split_by_count_values_and_bytes():
    def sizes(jobs):
        with ScriptedGateway() as gateway:
            results = gateway.client().judge_many(jobs)
        assert [result.compile_output for result in results] == [job.source for job in jobs]
        return [request.body.count(b'"source"') for request in gateway.received]

    assert sizes([judged.Job(name, TESTS) for name in names(2100)]) == [1000, 1000, 100]
    assert sizes([judged.Job(name, TESTS * 11_000) for name in names(3)]) == [2, 1]
    assert sizes([judged.Job(name, [("1" * (22 << 20), "1")]) for name in names(3)]) == [2, 1]


def test_jobs_are_read_only_as_needed():
    numbers = itertools.count()
    with ScriptedGateway() as gateway:
        results = gateway.client().judge_each(judged.Job(f"p{n}", TESTS) for n in numbers)
        for index, result in itertools.islice(results, 1500):
            assert result.compile_output == f"p{index}"
        results.close()
    assert next(numbers) <= 2001


def test_one_connection_serves_successive_loops_threads_and_copies():
    with ScriptedGateway() as gateway, ThreadPoolExecutor(1) as thread:
        client = gateway.client(patience=0)
        for source in "ab":
            assert asyncio.run(client.judge_async(source, TESTS)).compile_output == source
            assert len(client.judge_many([judged.Job(source, TESTS)] * 2)) == 2
            assert thread.submit(source_judged_by, client, source).result() == source
            assert source_judged_by(pickle.loads(pickle.dumps(client)), source) == source

        async def blocking_inside_a_loop():
            return source_judged_by(client, "c")
        assert asyncio.run(blocking_inside_a_loop()) == "c"
        assert len(gateway.connections) == 1

        gateway.connections[0].shutdown(socket.SHUT_RDWR)
        assert source_judged_by(client, "d") == "d"


def test_threads_get_their_own_results():
    with ScriptedGateway() as gateway, ThreadPoolExecutor(16) as threads:
        client = gateway.client(patience=0)
        assert list(threads.map(source_judged_by, [client] * 400, names(400))) == names(400)
        assert len(gateway.connections) <= 16


def test_forks_leave_the_parents_connection_alone():
    with ScriptedGateway() as gateway:
        client = gateway.client(patience=0)
        assert source_judged_by(client, "before") == "before"
        with multiprocessing.get_context("fork").Pool(3) as pool:
            assert pool.starmap(source_judged_by, [(client, name) for name in names(90)], 1) == names(90)
        count = len(gateway.connections)
        assert source_judged_by(client, "after") == "after"
        assert len(gateway.connections) == count > 1


def test_async_calls_wait_together_on_a_bounded_number_of_connections():
    together = threading.Barrier(256)

    def when_all_have_come(request):
        together.wait(TIMEOUT)
        return healthy(request)

    async def gather(client):
        return await asyncio.gather(*(client.judge_async(name, TESTS) for name in names(600)))

    with ScriptedGateway(*[when_all_have_come] * 256) as gateway:
        results = asyncio.run(gather(gateway.client(patience=0)))
        assert [result.compile_output for result in results] == names(600)
        assert len(gateway.connections) == 256
        for connection in gateway.connections:
            connection.shutdown(socket.SHUT_RDWR)
        assert source_judged_by(gateway.client(patience=0), "a") == "a"


def test_leaving_a_call_drops_its_connection_even_if_a_fork_holds_it():
    async def cancel(client, gateway):
        call = asyncio.create_task(client.judge_async("a", TESTS))
        await asyncio.to_thread(gateway.wait_for, "/v1/run")
        call.cancel()
        await asyncio.wait([call])

    first_only = [STREAM, chunk(accepted({"source": "a"}, index=0))]
    with ScriptedGateway([STREAM], first_only) as gateway:
        client = gateway.client()
        asyncio.run(cancel(client, gateway))
        wait_until(lambda: gateway.connections[0].fileno() < 0, "the first connection to end")

        results = client.judge_each(judged.Job(source, TESTS) for source in "ab")
        assert next(results)[0] == 0
        with multiprocessing.get_context("fork").Pool(1):
            results.close()
            wait_until(lambda: gateway.connections[1].fileno() < 0, "the second connection to end")


@pytest.mark.parametrize("credentials, given, variable, sent", [
    ("", None, "", None), ("", None, "env\n", "Bearer env"), ("x:a%2Fb@", None, "env", "Bearer a/b"),
    ("alone@", None, "", "Bearer alone"), ("x:url@", "given", "env", "Bearer given")])
def test_tokens_and_a_path_prefix(monkeypatch, credentials, given, variable, sent):
    with ScriptedGateway(whole(401, error(401))) as gateway:
        url = gateway.url.replace("//", f"//{credentials}") + "/judge/"
        monkeypatch.setenv("JUDGED_URL", url)
        monkeypatch.setenv("JUDGED_TOKEN", variable)
        with pytest.raises(judged.Refused, match="JUDGED_TOKEN") as raised:
            (judged.Client(token=given) if given else judged).judge("a", TESTS)
    [request] = gateway.received
    assert (request.path, request.headers["Authorization"]) == ("/judge/v1/run", sent)
    assert "@" not in f"{raised.value} {judged.Client(url, '@')}"


@pytest.mark.parametrize("scheme, token", [("", None), ("ftp://", None), ("http://", "a\r\nB: c")])
def test_bad_settings_are_refused_before_any_call(scheme, token):
    with ScriptedGateway() as gateway, pytest.raises(ValueError, match="must be"):
        judged.Client(gateway.url.replace("http://", scheme), token).judge("a", TESTS)


def test_https_checks_the_certificate_and_keeps_its_connection(judge_many, tmp_path):
    certificate = make_certificate(tmp_path)
    with ScriptedGateway(certificate=certificate) as gateway:
        with pytest.raises(judged.Refused, match="not trusted"):
            judge_many(gateway.client(), ["a"])
        client = gateway.client(ca_file=str(certificate[0]), patience=0)
        for sources in (["a"], ["b" * 3_000_000, "c"]):
            assert judge_many(client, sources) == sources
        assert len(gateway.connections) == 1
