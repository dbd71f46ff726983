"""judge-gateway under crowds and floods, and its lasting connections to the daemon."""

import contextlib
import json
import socket
import sqlite3

import pytest

import host
from cluster import KEYS, Cluster, Redis
from crowd import ask_all, crowd, most_connections
from gateway import Gateway, oj_job
from harness import PYTHON_ONLY, TIMEOUT, wait_until


@pytest.fixture
def gateway(daemon):
    with Gateway(daemon) as fresh:
        yield fresh


def threads(gateway):
    return int(host.status_of(gateway.process.pid)["Threads"])


def test_idle_connections_are_held_without_threads(gateway):
    assert most_connections() > 10_000, "raise the hard limit on open files"
    before = threads(gateway.start())
    with crowd(gateway, 10_000) as idle:
        assert gateway.post(oj_job()).status == 202
        assert threads(gateway) < before + 5
        assert {status for status, _ in ask_all(idle, "GET", "/v1/judge/none/status")} == {404}


def test_callers_that_post_at_once_are_all_stored(gateway):
    with crowd(gateway.start(), 3000) as callers:
        replies = ask_all(callers, "POST", "/v1/judge", oj_job())
    assert {status for status, _ in replies} == {202}
    assert len({reply["jobId"] for _, reply in replies}) == 3000
    gateway.kill()
    assert gateway.start().metrics()["botzone_queue_depth"] == 3000


def test_a_full_server_drops_those_that_stall(gateway):
    gateway.command[:0] = "prlimit", "--nofile=200"
    with crowd(gateway.start(), 300) as stalled:
        assert gateway.post(oj_job()).status == 202
        assert stalled[0].recv(1) == b""


def test_a_caller_waits_while_the_store_is_locked_and_others_are_served(daemon, gateway):
    first = gateway.start("--state", daemon.root / "jobs").submit(oj_job())
    with contextlib.closing(sqlite3.connect(daemon.root / "jobs" / "jobs.sqlite")) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        waiting = gateway.connect()
        waiting.request("POST", "/v1/judge", b'{"type": "botzone", "game": {"judger": {"language": "python", '
                        b'"source": "pass", "limit": {"time": 1, "memory": 16}}}}')
        for _ in range(20):
            assert gateway.status(first)["state"] == "waiting"
        with pytest.raises(BlockingIOError), waiting.sock.dup() as peek:
            peek.setblocking(False)
            peek.recv(1, socket.MSG_PEEK)
    assert waiting.getresponse().status == 202
    waiting.close()


def test_all_who_ask_share_one_question_to_a_daemon_that_hangs(daemon, gateway):
    daemon.start(PYTHON_ONLY)
    gateway.start().judge(oj_job())  # its workers are idle now, and ask nothing
    daemon.stop()
    with contextlib.ExitStack() as stack:
        hung = stack.enter_context(socket.socket(socket.AF_UNIX))
        hung.bind(str(daemon.socket))
        hung.listen(100)
        hung.settimeout(TIMEOUT)
        callers = [stack.enter_context(contextlib.closing(gateway.connect())) for _ in range(40)]
        for caller, path in zip(callers, ["/metrics", "/v1/cluster"] + ["/health"] * 38):
            caller.request("GET", path)
        with hung.accept()[0]:
            assert gateway.request("GET", "/openapi.json").status == 200
        replies = [caller.getresponse() for caller in callers]
        assert {reply.status for reply in replies} == {200}
        assert {json.load(reply)["status"] for reply in replies[2:]} == {"degraded"}
        hung.setblocking(False)
        with pytest.raises(BlockingIOError):
            for _ in range(3):  # a straggler may have begun another
                hung.accept()[0].close()


@pytest.mark.parametrize("shared", [False, True], ids=["alone", "cluster"])
def test_tokens_take_turns(daemon, gateway, shared):
    (daemon.root / "tokens").write_text("flood\nguest\n")
    with contextlib.ExitStack() as stack:
        redis = ["--redis", stack.enter_context(Redis()).url] if shared else []
        gateway.start("--token-file", daemon.root / "tokens", "--jobs", "1", *redis)
        sent = {gateway.submit(oj_job(), {"Authorization": f"Bearer {token}"}): f"{token} {number}"
                for token, count in (("flood", 8), ("guest", 2)) for number in range(count)}
        gateway.headers = {"Authorization": "Bearer guest"}
        daemon.start(PYTHON_ONLY)
        assert {gateway.result(job_id)["verdict"] for job_id in sent} == {"AC"}
        order = [sent[job_id] for job_id in sorted(sent, key=lambda each: gateway.status(each)["finishedOn"])]
        gateway.stop()
    assert [set(order[:2]), set(order[2:4])] == [{"flood 0", "guest 0"}, {"flood 1", "guest 1"}]
    assert order[4:] == [f"flood {number}" for number in range(2, 8)]


def test_a_job_without_a_turn_from_an_older_node_keeps_its_place(daemon):
    with Redis() as redis, Cluster(redis) as cluster:
        node = cluster.node("--jobs", "1", daemon=daemon)
        ids = [node.submit(oj_job()) for _ in range(3)]
        assert redis("ZREM", KEYS + "turns:oj", ids[1]) == 1
        daemon.start(PYTHON_ONLY)
        wait_until(lambda: redis("LRANGE", KEYS + "finished", 0, -1) == ids, "the jobs to end in order")
        assert redis("ZCARD", KEYS + "turns:oj") == redis("XLEN", KEYS + "queue:oj") == 0


def test_a_restart_of_an_idle_daemon_counts_against_no_job(daemon, gateway):
    daemon.start(PYTHON_ONLY)
    gateway.start("--jobs", "1", "--state", daemon.root / "jobs").judge(oj_job())
    daemon.stop()
    daemon.start(PYTHON_ONLY)
    assert gateway.judge(oj_job())["verdict"] == "AC"
    gateway.stop()
    with contextlib.closing(sqlite3.connect(daemon.root / "jobs" / "jobs.sqlite")) as store:
        assert store.execute("SELECT interruptions FROM jobs").fetchall() == [(0,), (0,)]
