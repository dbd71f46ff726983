"""A user who skips judge-mcp cannot take the queue, the disk or the connections from the others."""

import os
import resource

import pytest

from harness import PYTHON_ONLY, SUM_PYTHON, Refused, wait_until
from test_admin import GROUPS, USERS, code_of_refusal, connect_as

CONFIG = {**GROUPS, **PYTHON_ONLY}


def test_invented_runs_fill_only_half_of_the_queue(daemon, gate):
    daemon.start({**GROUPS, **gate.config, "judge": {"max_queue": 4, "batch_timeout_seconds": 0.01}},
                 workers=1)
    held = dict(problem_id="sum", code=gate.wait + SUM_PYTHON, lang="python3")
    for run_id in "ab":
        assert connect_as(daemon, USERS, run_id=run_id).call("submit_code", **held)["pending"]
    assert code_of_refusal(connect_as(daemon, USERS, run_id="c"), "submit_code", **held) == "busy"
    assert daemon.socket_client().call("submit_code", **held)["pending"]


def test_only_a_service_may_attach_a_jobs_worth_of_bytes(daemon):
    client = connect_as(daemon.start(CONFIG), USERS)
    client.send_header(2, (16 << 20) + 1)
    assert client.receive()["error"]["code"] == "too_large"


def test_what_a_user_can_store_is_bounded(daemon):
    daemon.start({**CONFIG, "constraints": {"max_stored_mb_per_day": 1}})
    client = connect_as(daemon, USERS)
    with pytest.raises(Refused, match="max_stored_mb_per_day"):
        for number in range(1000):
            client.caller["run_id"] = f"run-{number}"
            client.call("refused", tool="\0" * 999, message="\0" * 999, problem_id="\0" * 999)
    logs = list((daemon.state / "runs").iterdir())
    assert code_of_refusal(client, "submit_code", code="#" * 9999) == "quota"
    assert sorted(logs) == sorted((daemon.state / "runs").iterdir())
    assert sum(os.stat(log).st_blocks * 512 for log in logs) <= 1 << 20
    assert daemon.socket_client().submit("sum", SUM_PYTHON)["final_status"] == "AC"


def test_a_run_with_a_token_has_a_log_that_no_other_client_can_write(daemon):
    admin = daemon.start(CONFIG).socket_client()
    admin.call("run_create", runs=[{"run_id": "run", "model_name": "model", "mode": "iterative"}])
    assert code_of_refusal(connect_as(daemon, USERS), "refused", tool="run_test", message="x") == "forbidden"
    assert daemon.log() == []


def test_a_users_connections_are_counted(daemon):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    daemon.start(CONFIG)
    held = [connect_as(daemon, USERS) for _ in range(1024)]
    assert connect_as(daemon, USERS).receive()["error"]["code"] == "busy"
    assert daemon.socket_client().call("hello") and held[0].call("hello")


def test_frames_that_never_end_are_counted(daemon):
    daemon.start(CONFIG)
    for _ in range(32):
        connect_as(daemon, USERS).send_header(1, 16 << 20)

    def is_refused():
        client = connect_as(daemon, USERS)
        client.begin("hello")
        return client.receive().get("error", {}).get("code") == "busy"

    wait_until(is_refused, "the user's allowance to be spent")
    assert daemon.socket_client().call("hello")
