"""Long requests hold up no judging, and large listings take little of the daemon's memory."""

import os
import signal

import pytest

import host
from harness import PYTHON_ONLY, SUM_PYTHON, Refused, wait_until
from large_stores import add_problems, add_submissions


def test_judging_goes_on_while_a_reset_copies_the_log(daemon):
    client = daemon.start(PYTHON_ONLY).socket_client()
    client.submit("sum", SUM_PYTHON)
    # The reset stands still at this pipe, which it takes for its new log.
    draft = daemon.state / "runs" / "run.jsonl.part"
    os.mkfifo(draft)
    admin = daemon.socket_client()
    admin.begin("run_reset", run_id="run", problem_id="sum")
    wait_until(lambda: list(draft.parent.glob("archive/*.part")), "the reset to begin")
    try:
        assert client.submit("sum", SUM_PYTHON + "#")["submit_count"] == 2
        assert daemon.socket_client(run_id="other").submit("sum", SUM_PYTHON)["score"] == 100
    finally:
        draft.read_bytes()
    with pytest.raises(Refused, match="sync"):
        admin.result()
    assert len(daemon.logged_results()) == 2 and client.submits_remaining("sum") == 1


def test_judging_goes_on_while_many_reloads_wait_for_the_bank(daemon):
    client = daemon.start(PYTHON_ONLY).socket_client()
    index, pipe = daemon.bank.problems_file, daemon.root / "pipe"
    os.mkfifo(pipe)
    index.unlink()
    index.symlink_to(pipe)
    admins = [daemon.socket_client() for _ in range(8)]
    for admin in admins:
        admin.begin("reload")
    with open(pipe, "w") as unfinished:
        index.unlink()
        daemon.bank.save()
        daemon.process.send_signal(signal.SIGHUP)
        assert client.submit("sum", SUM_PYTHON)["score"] == 100
        unfinished.write(index.read_text())
    assert [admin.result()["problems"] for admin in admins] == [1] * 8


def test_a_long_listing_comes_whole_or_in_pages(daemon, ctl):
    daemon.start(PYTHON_ONLY).stop()
    add_submissions(daemon, "long", 11_000, problems=1000, source_bytes=1)
    add_submissions(daemon, "short", 3, problems=2, source_bytes=1)
    admin = daemon.start(PYTHON_ONLY).socket_client()
    assert admin.call("status")["stored_source_bytes"] == 11_003
    before = host.forget_peak(daemon.process.pid)
    whole = admin.call("submissions")
    assert (host.peak_kb(daemon.process.pid) - before) * 1024 < 7 * admin.body_size
    assert [(row["run_id"], row["problem_id"]) for row in whole["submissions"]] == [
        *(("long", f"p{n % 1000}") for n in range(11_000)), *(("short", f"p{n % 2}") for n in range(3))]
    assert ctl.json("submissions") == whole
    first = admin.call("submissions", after=0, status="AC")
    assert first["submissions"] == whole["submissions"][9:5000:10] and "next" in first

    def count(**filters):
        return len(admin.call("submissions", **filters)["submissions"])
    assert [count(run="sh*"), count(problem="p1"), count(run="long", problem="p99?")] == [3, 12, 110]
    assert admin.call("run_reset", run_id="long", problem_id="p1")["archived_submissions"] == 11
    assert [count(problem="p1"), count(problem="p1", archived=True)] == [1, 12]
    assert admin.call("run_reset", run_id="long")["archived_submissions"] == 10_989
    assert [run["submissions"] for run in admin.call("run_list")["runs"]] == [0, 3]


def test_a_problem_that_is_loaded_again_is_the_one_that_was_checked(daemon):
    add_problems(daemon.bank, 5000, tests=20)
    client = daemon.start(PYTHON_ONLY).socket_client()
    assert client.call("list_problems", offset=5001)["total"] == 5002
    # All of them share this folder, and those that were checked first are no longer loaded.
    tests = daemon.bank.data_dir / "model"
    (tests / "t21.in").write_text("1 1\n")
    (tests / "t21.ans").write_text("wrong\n")
    reply = client.submit("p0", SUM_PYTHON)
    assert (reply["final_status"], len(reply["points"])) == ("AC", 20)
    (tests / "t20.in").unlink()
    for _ in range(2):
        assert "broken" in client.refusal("get_problem", problem_id="p1")
    assert daemon.stderr.count("problem p1 is broken") == 1
    status = client.call("status")
    assert (status["problems"], status["broken_problems"]) == (5001, 1)
    assert client.call("list_problems", offset=5001)["total"] == 5001
    assert client.call("list_problems")["problems"][0]["problem_id"] == "p0"
    (tests / "t20.in").write_text("1 2\n")
    broken = client.call("status")["broken_problems"]
    client.call("get_problem", problem_id="p1")
    assert client.call("status")["broken_problems"] == broken - 1
