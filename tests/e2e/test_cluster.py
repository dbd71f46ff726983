"""Gateways that share a queue in Redis."""

import json
import signal
import threading
import time

import pytest

from benchmark_sets import (ADD_BODY, ADD_METHOD, ADD_PROGRAM, apps, codeforces, evalplus, humaneval, jsonl,
                            livecodebench)
from cluster import CLAIM_SECONDS, KEYS, Cluster, DocumentedRedis, Link, Redis
from gateway import Gateway, oj_job
from harness import PYTHON_ONLY, SUM_PYTHON, TIMEOUT, Daemon, wait_until
from http_mock import MockServer
from judgectl import Judgectl
from test_gateway import conforming
from test_gateway_matches import COUNTER, match, program, webhook


@pytest.fixture(scope="module")
def shared():
    """A daemon for the nodes of tests that do not care whose it is."""
    with Cluster(None) as owner:
        yield owner.daemon(workers=2)


@pytest.fixture
def redis():
    with Redis() as fresh:
        yield fresh


@pytest.fixture
def cluster(redis):
    with Cluster(redis) as fresh:
        yield fresh


@pytest.fixture
def slow_bot():
    """A webhook bot whose matches last until its `go` is set."""
    go = threading.Event()
    with MockServer(lambda _: go.wait(TIMEOUT) and (200, '{"response": "7"}')) as server:
        server.go, server.job = go, match(webhook(server.url + "/turn"))
        yield server
        go.set()


def kill_mid_job(redis, node):
    def frozen_with_a_job():
        node.process.send_signal(signal.SIGSTOP)
        if redis("XPENDING", KEYS + "queue:oj", "nodes", "-", "+", 1, node.name):
            return True
        node.process.send_signal(signal.SIGCONT)
    wait_until(frozen_with_a_job, "the node to hold a job")
    node.kill()


@pytest.mark.heavy
def test_a_thousand_jobs_end_once_through_a_death_a_restart_and_a_cut(cluster, redis):
    sources = {"AC": SUM_PYTHON, "WA": "print(-1)", "RE": "raise SystemExit(3)"}
    verdicts = {}
    with MockServer() as backend, Link(redis) as link:
        nodes = [cluster.node("--jobs", "2", url=url) for url in (redis.url, redis.url, link.url)]
        steady, doomed, remote = nodes

        def send(count, through):
            for number in range(len(verdicts), len(verdicts) + count):
                verdict = list(sources)[number % 3]
                job = oj_job(sources[verdict], [(f"{number} 1\n", f"{number + 1}\n")],
                             callback={"finish": backend.url + "/done"})
                verdicts[through[number // 3 % len(through)].submit(job)] = verdict

        def send_slow_jobs():
            for _ in range(6):
                job = oj_job("import time; time.sleep(0.2)\n" + SUM_PYTHON,
                             callback={"finish": backend.url + "/done"})
                verdicts[steady.submit(job)] = "AC"

        send(294, nodes)
        send_slow_jobs()
        kill_mid_job(redis, doomed)
        send(294, [steady, remote])
        send_slow_jobs()
        redis.kill()
        assert steady.post(oj_job()).status == steady.request("GET", "/v1/judge/any/status").status == 503
        redis.start()
        send(194, [steady, remote])
        send_slow_jobs()
        wait_until(lambda: redis("XPENDING", KEYS + "queue:oj", "nodes", "-", "+", 1, remote.name), "a job")
        link.up.clear()
        send(200, [steady])
        wait_until(lambda: redis("XLEN", KEYS + "queue:oj") == 0, "the one node left to end every job")
        link.up.set()
        wait_until(lambda: redis("LLEN", KEYS + "finished") >= 1000, "every callback")

        assert len(verdicts) == 1000 and "is claimed from a silent node" in steady.stderr
        results = {job_id: remote.result(job_id) for job_id in verdicts}
        assert {job_id: result["verdict"] for job_id, result in results.items()} == verdicts
        remote.stop()
        assert {call.json["jobId"] for call in backend.received} == set(verdicts)
        assert all(call.json == results[call.json["jobId"]] for call in backend.received)
        assert sorted(redis("LRANGE", KEYS + "finished", 0, -1)) == sorted(verdicts)
        assert redis("HGET", KEYS + "totals", "queued_bytes") == "0"


def test_a_slow_job_stays_with_its_node_even_through_an_outage(cluster, redis, shared, slow_bot):
    first = cluster.node("--matches", "1", daemon=shared)
    job_id = first.submit(slow_bot.job)
    slow_bot.wait_for("/turn")
    assert first.status(first.submit(slow_bot.job))["state"] == "waiting"  # it has no free worker
    second = cluster.node(daemon=shared)
    slow_bot.wait_for("/turn", 2)
    time.sleep(1.3 * CLAIM_SECONDS)
    redis.kill()
    time.sleep(1.1 * CLAIM_SECONDS)
    redis.start()
    time.sleep(CLAIM_SECONDS)
    assert redis.holder(job_id) == first.name and len(slow_bot.received) == 2
    slow_bot.go.set()
    assert second.result(job_id)["scores"]["0"] == 7


def test_a_node_that_was_cut_off_cannot_change_the_result(cluster, redis, shared, slow_bot):
    with Link(redis) as link:
        remote = cluster.node(daemon=shared, url=link.url)
        job_id = remote.submit(slow_bot.job)
        slow_bot.wait_for("/turn")
        link.up.clear()
        slow_bot.answer = lambda _: (200, '{"response": "8"}')
        other = cluster.node(daemon=shared)
        assert other.result(job_id)["scores"]["0"] == 8
        slow_bot.go.set()
        link.up.set()
        wait_until(lambda: "has ended elsewhere" in remote.stderr, "its late result")
        assert remote.result(job_id)["scores"]["0"] == 8
        remote.stop()


def test_a_job_that_keeps_killing_nodes_is_set_aside(cluster, slow_bot):
    daemon = cluster.daemon()
    node = cluster.node(daemon=daemon, claim_seconds=1)
    job_id = node.submit(slow_bot.job)
    for deaths in range(1, 6):
        slow_bot.wait_for("/turn", deaths)
        node.kill()
        daemon.kill()
        node = cluster.node(daemon=daemon.start(PYTHON_ONLY), claim_seconds=1)
    assert node.result(job_id)["verdict"] == "SE" and node.status(job_id)["state"] == "failed"
    assert len(slow_bot.received) == 5 and node.judge(oj_job())["verdict"] == "AC"


def test_jobs_that_were_there_when_daemons_died_are_tried_apart(cluster, slow_bot):
    daemon = cluster.daemon()
    node = cluster.node(daemon=daemon, claim_seconds=1)
    job_ids = [node.submit(slow_bot.job) for _ in range(2)]
    for deaths in 1, 2:
        slow_bot.wait_for("/turn", 2 * deaths)
        daemon.kill()
        daemon.start(PYTHON_ONLY)
    slow_bot.wait_for("/turn", 5)
    time.sleep(1)
    assert sorted(node.status(job_id)["state"] for job_id in job_ids) == ["active", "waiting"]
    slow_bot.go.set()
    assert all(node.result(job_id).get("verdict") != "SE" for job_id in job_ids)


def test_sigterm_drains_and_a_second_one_gives_jobs_back(cluster, redis, shared, slow_bot):
    hasty = cluster.node(daemon=shared, claim_seconds=600)
    job_id = hasty.submit(slow_bot.job)
    slow_bot.wait_for("/turn")
    hasty.process.terminate()
    wait_until(lambda: "drains" in hasty.stderr, "the drain")
    hasty.stop()
    patient = cluster.node(daemon=shared)
    slow_bot.wait_for("/turn", 2)
    patient.process.terminate()
    wait_until(lambda: [node["state"] for node in patient.request("GET", "/v1/cluster").json["nodes"]]
               == ["draining"], "the drain")
    slow_bot.go.set()
    assert patient.process.wait(TIMEOUT) == 0
    assert redis("HMGET", f"{KEYS}job:{job_id}", "state", "interruptions") == ["completed", "0"]
    assert redis("ZCARD", KEYS + "nodes") == 0


def test_globaldata_and_owed_callbacks_pass_to_another_node(cluster, shared):
    with MockServer(lambda _: (503, "")) as backend:
        first = cluster.node(daemon=shared)
        job_id = first.submit(match(program(COUNTER), callback={"finish": backend.url + "/done"}))
        backend.wait_for("/done")
        first.kill()
        backend.answer = lambda _: (200, "")
        second = cluster.node(daemon=shared)
        assert second.judge(match(program(COUNTER)))["scores"]["0"] == 4
        wait_until(lambda: second.metrics()["botzone_callbacks_owed"] == 0, "the callback")
        assert [call.json["jobId"] for call in backend.received[-2:]] == [job_id, job_id]


def test_results_are_trimmed_and_an_emptied_or_full_redis_recovers(cluster, redis, shared):
    node = cluster.node("--keep-results", "2", "--max-queue", "1", daemon=shared)
    ids = [node.judge(oj_job())["jobId"] for _ in range(4)]
    assert sorted(redis("KEYS", KEYS + "job:*")) == sorted(f"{KEYS}job:{job_id}" for job_id in ids[2:])
    redis("FLUSHALL")
    redis("SCRIPT", "FLUSH")
    job_id = node.submit(oj_job("import time; time.sleep(1)\n" + SUM_PYTHON))
    assert "full" in node.post(oj_job()).json["message"]
    wait_until(lambda: node.status(job_id)["state"] != "waiting", "the job to start")
    redis("CONFIG", "SET", "maxmemory", 1)
    assert node.result(job_id)["verdict"] == "AC" and node.post(oj_job()).status == 503


def test_tls_and_a_user_with_only_the_documented_rights(shared, tmp_path):
    (tmp_path / "password").write_bytes(b"\xef\xbb\xbfs3cr/et\r\n")
    password = "--redis-password-file", tmp_path / "password"
    with DocumentedRedis("s3cr/et") as redis, Cluster(redis) as cluster:
        node = cluster.node(*password, daemon=shared, url=redis.url + "/3",
                            SSL_CERT_FILE=str(redis.certificate))
        assert node.judge(oj_job(tests=[("1 2\n" + "x" * 3_000_000, "3\n")]))["verdict"] == "AC"
        assert len(node.stderr.splitlines()) == 1, "the documented config draws no warning"
        assert "not trusted" in node.failed_start("--redis", redis.url, *password)
        node.env["SSL_CERT_FILE"] = str(redis.certificate)
        assert "NOAUTH" in node.failed_start("--redis", redis.url.replace("judge@", ""))
        for user in "", "default", "judge":
            said = node.failed_start("--redis", redis.url.replace("judge@", f"{user}:guess%21@"))
            assert "WRONGPASS" in said and "guess" not in said


def documented_node(cluster, daemon):
    return cluster.node(daemon=daemon, url=cluster.redis.url.replace("@", ":secret@"),
                        SSL_CERT_FILE=str(cluster.redis.certificate))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_the_documented_redis_keeps_everything_through_a_restart(daemon, ending):
    with DocumentedRedis("secret") as redis, Cluster(redis) as cluster:
        node = documented_node(cluster, daemon.start(PYTHON_ONLY))
        finished = node.judge(match(program(COUNTER)))
        daemon.stop()
        waiting = [node.submit(oj_job()) for _ in range(3)]
        redis.process.send_signal(ending)
        redis.process.wait(TIMEOUT)
        redis.start()
        assert node.status(finished["jobId"]).get("result") == finished
        daemon.start(PYTHON_ONLY)
        assert [node.result(job_id)["verdict"] for job_id in waiting] == ["AC"] * 3
        assert node.judge(match(program(COUNTER)))["scores"]["0"] == 4


@pytest.mark.parametrize("without, warning", [(" ~* +@all", "may lose accepted jobs"),
                                              (" +acl|dryrun", "cannot check")])
def test_rights_with_which_redis_may_lose_jobs_are_warned_of(shared, without, warning):
    with DocumentedRedis("secret", without) as redis, Cluster(redis) as cluster:
        said = documented_node(cluster, shared).stderr
    assert warning in said and "`user` lines" in said


@pytest.mark.parametrize("policy", ["volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl"])
def test_eviction_of_globaldata_is_warned_of(cluster, redis, shared, policy):
    redis("CONFIG", "SET", "maxmemory", "1gb", "maxmemory-policy", policy)
    said = cluster.node(daemon=shared).stderr
    assert policy in said and "noeviction" in said


def test_a_redis_that_is_nearly_full_shows(cluster, redis, shared, tmp_path):
    redis("CONFIG", "SET", "maxmemory", "64mb", "auto-aof-rewrite-percentage", 0)
    node = cluster.node(daemon=shared)
    assert node.request("GET", "/v1/cluster").json["alerts"] == []
    for number in range(58):
        redis("SETRANGE", f"ballast:{number}", (1 << 20) - 100, "x")
    wait_until(lambda: "Redis is nearly full" in node.stderr, "the log")
    assert "of 64 MB" in Judgectl(tmp_path, "/absent").text("status", "--gateway", node.url)
    assert node.request("GET", "/health").json["components"]["queue"]["status"] == "error"


def test_a_lost_queue_is_logged(cluster, redis, shared):
    node = cluster.node(daemon=shared)
    redis("FLUSHALL")
    assert node.judge(oj_job())["verdict"] == "AC" and "has lost the queue" in node.stderr


def test_an_unfit_redis_or_url_is_refused(redis):
    with Daemon() as daemon, Gateway(daemon) as node:
        assert "redis://" in node.failed_start("--redis", "127.0.0.1:1")
        assert "database" in node.failed_start("--redis", redis.url + "/jobs")
        redis("CONFIG", "SET", "maxmemory", "1gb", "maxmemory-policy", "allkeys-lru")
        assert "noeviction" in node.failed_start("--redis", redis.url)
        redis.kill()
        assert "cannot reach Redis" in node.failed_start("--redis", redis.url)


@pytest.mark.parametrize("task, samples", [
    (humaneval(), {"task_id": "HumanEval/0", "completion": [ADD_BODY, "    return 0\n", "    (\n"]}),
    (livecodebench("a", [("1\n2", "3")], [("2\n2", "4")], "add"),
     {"question_id": "a", "code_list": [ADD_METHOD, "class Solution: pass", ""]}),
    (evalplus(), {"task_id": 0, "completion": [ADD_BODY, "    return 3\n", "    return 0\n"]}),
    (codeforces("1/A", [("1 2", "")],
                generated_checker="import sys\nprint(int(open(sys.argv[3]).read()) // 3)"),
     {"id": "1/A", "code": [ADD_PROGRAM, "print(0)", "print('x')"]}),
    (apps(7, [("1 2\n", "3\n")]), {"problem_id": 7, "code": [ADD_PROGRAM, "print(0)", "1 / 0"]})])
def test_eval_through_a_gateway_gives_the_same_results(cluster, shared, tmp_path, task, samples):
    (tmp_path / "problems").write_text(jsonl([task]))
    (tmp_path / "samples").write_text(jsonl([samples]))
    command = "eval", "problems", "samples", "--timeout", "62", "--out"
    node = cluster.node(daemon=shared, claim_seconds=1)
    summary = Judgectl(tmp_path, "/absent").json(*command, "far", "--gateway", node.url)
    assert summary == Judgectl(tmp_path, shared.socket).json(*command, "near") and summary["passed"] == 1
    assert (tmp_path / "far").read_text() == (tmp_path / "near").read_text()


def test_status_shows_the_nodes_and_the_queue(cluster, shared, tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbf# ours\r\n\r\nsecret\r\n")
    node, dead = (cluster.node("--token-file", tmp_path / "token", daemon=shared) for _ in range(2))
    ctl = Judgectl(tmp_path, "/absent")
    assert ctl.error("status", "--gateway", node.url)[0] == "bad_token"
    command = "status", "--gateway", node.url, "--token-file", "token"

    def seen():
        nodes = conforming(ctl.json(*command), "Cluster")["nodes"]
        return {each["name"]: (each["state"], each["workers"]) for each in nodes}
    wait_until(lambda: seen() == {node.name: ("up", 2), dead.name: ("up", 2)}, "both nodes")
    dead.kill()
    wait_until(lambda: seen()[dead.name][0] == "lost", "the loss")
    text = ctl.text(*command)
    assert node.name in text and "0 waiting, 0 active" in text
    assert ctl.error("status", "--gateway", dead.url)[0] == "unreachable"
    with Gateway(shared) as alone:
        told = json.loads(ctl.text("status", "--gateway", alone.start().url, "--json"))
        assert [(each["name"], each["workers"]) for each in told["nodes"]] == [("local", 2)]
