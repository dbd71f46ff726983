"""A full disk refuses new work, and loses none that was acknowledged."""

import pytest

from harness import PYTHON_ONLY, SUM_PYTHON, SUM_TESTS, Refused, wait_until
from small_disk import PAGE, SmallDisk


@pytest.fixture
def disk(daemon):
    """Holds the whole state."""
    with SmallDisk(daemon.state) as small:
        yield small


def submit(client, code):
    return client.call("submit_code", problem_id="sum", code=code, lang="python3")


def test_a_submission_is_refused_and_costs_nothing(daemon, disk, ctl):
    client = daemon.start(PYTHON_ONLY).client()
    first = client.submit("sum", "print(3)")
    disk.fill()
    message = client.refusal("submit_code", problem_id="sum", code=SUM_PYTHON, lang="python3")
    assert "no attempt was used" in message and "full disk" in message
    assert client.submits_remaining("sum") == 2
    assert client.call("get_result", submission_id=first["submission_id"])["score"] == 25
    assert "full" in ctl.error("rejudge", "--all")[1]
    assert "full" in ctl.error("run", "create", "--model", "a")[1]
    assert "0 MB free" in ctl.text("doctor")
    disk.free()
    second = client.submit("sum", SUM_PYTHON)
    assert (second["score"], second["submit_count"]) == (100, 2)
    assert daemon.logged_results() == [(first["submission_id"], "WA"), (second["submission_id"], "AC")]


@pytest.mark.parametrize("ending", [None, "kill", "stop"])
def test_a_verdict_waits_for_space(daemon, disk, gate, ctl, ending):
    config = {**gate.python_only, "judge": {"batch_timeout_seconds": 0.01}}
    client = daemon.start(config).client()
    reply = submit(client, gate.wait + SUM_PYTHON)
    disk.fill()
    gate.open()
    wait_until(lambda: "verdicts wait to be stored" in daemon.stderr, "the ledger to fail")
    if ending:
        getattr(daemon, ending)()
        disk.fill()
        daemon.start(config)
    assert client.call("get_result", submission_id=reply["submission_id"])["pending"]
    disk.free()
    assert wait_until(daemon.logged_results, "the result's line") == [(reply["submission_id"], "AC")]
    reply = client.settle(reply)
    assert (reply["score"], reply["submit_count"], reply["submits_remaining"]) == (100, 1, 2)
    assert len(ctl.json("show", reply["submission_id"])["history"]) == 1


@pytest.mark.parametrize("crashes", [False, True])
def test_a_result_waits_for_a_full_log_folder(daemon, ctl, crashes):
    with SmallDisk(daemon.state / "runs") as disk:
        client = daemon.start(PYTHON_ONLY).client()
        client.call("list_problems")
        log = daemon.state / "runs" / "run.jsonl"
        # Leaves room in the log's last page for only the start of a line.
        log.write_bytes(log.read_bytes().rstrip().ljust(PAGE - 20) + b"\n")
        disk.fill()
        ids = [client.submit("sum", code)["submission_id"] for code in ("print(3)", SUM_PYTHON)]
        assert daemon.logged_results() == []
        assert "full" in ctl.error("run", "reset", "run")[1] and client.submits_remaining("sum") == 1
        if crashes:
            daemon.kill()
            daemon.start(PYTHON_ONLY)
        disk.free()
        wait_until(lambda: len(daemon.logged_results()) >= 2, "the results' lines")
        assert daemon.logged_results() == list(zip(ids, ["WA", "AC"]))


def test_the_disk_may_fill_at_any_step_of_a_submission(daemon, disk):
    daemon.bank.add("sum", SUM_TESTS[:1])
    daemon.start({**PYTHON_ONLY, "judge": {"batch_timeout_seconds": 0.2}})
    accepted, refused = {}, []
    for pages in range(20):
        client = daemon.socket_client(run_id=f"room-{pages}")
        disk.fill(but_pages=pages)
        try:
            accepted[client] = submit(client, SUM_PYTHON)
        except Refused as refusal:
            assert refusal.code == "internal"
            refused.append(client)
        disk.free()
    assert accepted and refused
    for client in refused:
        assert client.submits_remaining("sum") == 3 and daemon.logged_results(client.caller["run_id"]) == []
    for client, reply in accepted.items():
        assert (client.settle(reply)["score"], client.submits_remaining("sum")) == (100, 2)
        logged = wait_until(lambda: daemon.logged_results(client.caller["run_id"]), "the result's line")
        assert logged == [(reply["submission_id"], "AC")]


def test_a_rejudge_that_cannot_be_stored_leaves_the_verdict(daemon, disk, gate, ctl):
    daemon.bank.add("sum", [("1 1\n", "3\n")])
    gate.open()
    reply = daemon.start(gate.python_only).client().submit("sum", gate.wait + SUM_PYTHON)
    gate.close()
    daemon.bank.add("sum", SUM_TESTS[:1])
    admin = daemon.socket_client()
    admin.begin("rejudge", stale=True)
    assert "progress" in admin.receive()
    disk.fill()
    gate.open()
    failure, = admin.result()["failed"]
    assert failure["submission_id"] == reply["submission_id"] and "full" in failure["message"]
    assert ctl.json("show", reply["submission_id"])["score"] == 0 and daemon.log(tool="rejudge") == []
    disk.free()
    assert len(ctl.json("rejudge", "--stale")["changed"]) == 1
