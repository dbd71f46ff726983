"""Who may do what, and how the daemon works with a service manager."""

import contextlib
import json
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

import host
from harness import BASE_ENV, NOBODY, PYTHON_ONLY, SUM_PYTHON, TIMEOUT, Refused, wait_until

ADMIN_REQUESTS = ["status", "reload", "doctor", "judge", "submissions", "show", "rejudge", "report",
                  "run_create", "run_list", "run_reset"]
USERS, SERVICES, ADMINS, OTHERS = 64001, 64002, 64003, 64004
GROUPS = {**PYTHON_ONLY, "socket": {"group": USERS, "service_group": SERVICES, "admin_group": ADMINS}}
TOKENS = {**PYTHON_ONLY, "constraints": {"require_run_token": True}}
SUBMISSION = {"problem_id": "sum", "code": SUM_PYTHON, "lang": "python3"}


def connect_as(daemon, gid, extra_groups=(), **caller):
    """A connection of nobody's: the kernel notes a peer's credentials when it connects."""
    own_gid, own_groups = os.getegid(), os.getgroups()
    try:
        os.setgroups(extra_groups)
        os.setegid(gid)
        os.seteuid(NOBODY)
        return daemon.socket_client(**caller)
    finally:
        os.seteuid(0)
        os.setegid(own_gid)
        os.setgroups(own_groups)


def code_of_refusal(client, op, **arguments):
    with pytest.raises(Refused) as caught:
        client.call(op, **arguments)
    return caught.value.code


def test_admin_requests_go_by_peer_credentials(daemon):
    daemon.start(GROUPS)
    for group in (USERS, SERVICES):
        client = connect_as(daemon, OTHERS, [group], uid=0, admin=True)
        assert {code_of_refusal(client, op) for op in ADMIN_REQUESTS} == {"forbidden"}
        assert client.submits_remaining("sum") == 3
    for admin in (connect_as(daemon, ADMINS), connect_as(daemon, OTHERS, [*range(100, 200), ADMINS])):
        assert admin.call("status")["problems"] == 1


def test_a_stranger_is_refused_even_if_the_socket_is_left_open(daemon):
    daemon.start(GROUPS)
    with pytest.raises(PermissionError):
        connect_as(daemon, OTHERS)
    daemon.socket.chmod(0o666)
    assert connect_as(daemon, OTHERS).receive()["error"]["code"] == "forbidden"


def test_a_misspelt_filter_does_not_widen_a_request(daemon):
    admin = daemon.start(PYTHON_ONLY).socket_client()
    admin.submit("sum", SUM_PYTHON)
    assert "problme" in admin.refusal("rejudge", all=True, problme="other")
    assert "problme" in admin.refusal("run_reset", run_id="run", problme="other")
    assert code_of_refusal(admin, "rejudge", ids=[]) == "bad_request"
    assert code_of_refusal(admin, "run_reset", run_id="../runs/run") == "not_found"
    assert [line["tool"] for line in daemon.log()] == ["submit_code"]


def create_run(ctl, run_id, mode="iterative"):
    """Returns what its client must say of itself."""
    run, = ctl.json("run", "create", "--model", "model", "--mode", mode, "--run-id", run_id)["runs"]
    return {"run_id": run_id, "mode": mode, "token": run["token"]}


def test_a_model_cannot_give_itself_more_attempts(daemon, ctl):
    daemon.start(TOKENS)
    mine, other = create_run(ctl, "mine", "one-shot"), create_run(ctl, "other")
    assert daemon.socket_client(**mine).submit("sum", "print(3)")["submits_remaining"] == 0
    before = ctl.json("report")["summary"]
    daemon.kill()
    daemon.start(TOKENS)
    for claim in ({"run_id": "fresh"}, {"run_id": "fresh", "token": ""}, {"mode": "iterative"},
                  {"model_name": "another"}, {**other, "token": mine["token"]}, {**other, "token": ""},
                  {**other, "token": other["token"][:-1]}):
        client = daemon.socket_client(**{**mine, **claim})
        for tool in ("submit_code", "run_test"):
            assert code_of_refusal(client, tool, **SUBMISSION) == "forbidden", claim
    assert code_of_refusal(daemon.socket_client(**mine), "submit_code", **SUBMISSION) == "quota"
    assert daemon.socket_client(**other).submits_remaining("sum") == 3
    assert [run["run_id"] for run in ctl.json("run", "list")["runs"]] == ["mine", "other"]
    assert ctl.json("report")["summary"] == before
    assert "RUN_TOKEN" in daemon.client(RUN_ID="other").refusal("submit_code", **SUBMISSION)


def test_with_tokens_a_run_sees_only_itself(daemon, ctl):
    daemon.start(TOKENS)
    mine, other = (daemon.socket_client(**create_run(ctl, run_id)) for run_id in ("mine", "other"))
    theirs = other.submit("sum", SUM_PYTHON)["submission_id"]
    mine.submit("sum", "print(3)")
    statistics = mine.call("get_statistics")
    assert statistics["totals"]["submissions"] == 1 and '"other"' not in json.dumps(statistics)
    assert code_of_refusal(mine, "get_result", submission_id=theirs) == "not_found"
    assert code_of_refusal(daemon.socket_client(run_id="other"), "get_statistics") == "forbidden"


def test_a_token_guards_its_run_when_none_is_required_and_is_never_stored(daemon, ctl):
    daemon.start(PYTHON_ONLY)
    run = create_run(ctl, "guarded")
    assert code_of_refusal(daemon.socket_client(run_id="guarded"), "submit_code", **SUBMISSION) == "forbidden"
    assert daemon.socket_client(**run).submit("sum", SUM_PYTHON)["submit_count"] == 1
    assert daemon.socket_client(run_id="free").submit("sum", SUM_PYTHON)["score"] == 100
    stored = b"".join(file.read_bytes() for file in daemon.state.rglob("*") if file.is_file())
    assert run["token"].encode() not in stored + (daemon.stderr + ctl.text("run", "list", "--json")).encode()


def test_runs_are_made_all_or_none(daemon):
    admin = daemon.start(PYTHON_ONLY).socket_client()
    runs = [{"model_name": "a", "mode": "iterative", "run_id": run_id} for run_id in ("new", "taken")]
    admin.call("run_create", runs=runs[1:])
    assert code_of_refusal(admin, "run_create", runs=runs) == "duplicate"
    assert [run["run_id"] for run in admin.call("run_list")["runs"]] == ["taken"]


def test_a_reset_clears_duplicates_and_counters_and_keeps_the_token(daemon, ctl):
    daemon.bank.add("other")
    daemon.start(TOKENS)
    client = daemon.client(RUN_TOKEN=create_run(ctl, "run")["token"])
    for problem_id in ("sum", "other"):
        client.call("init_problem", problem_id=problem_id)
        client.run_test(problem_id, SUM_PYTHON)
        last = client.submit(problem_id, SUM_PYTHON)["submission_id"]
    lines = daemon.log()
    archive = Path(ctl.json("run", "reset", "run", "--problem", "other")["archive_file"])
    assert (daemon.log(), list(map(json.loads, archive.read_text().splitlines()))) == (lines[:3], lines[3:])
    assert [row["problem_id"] for row in ctl.json("report")["final_results"]] == ["sum"]
    daemon.kill()
    daemon.start(TOKENS)
    assert "no submission" in client.refusal("get_result", submission_id=last)
    assert client.call("get_problem", problem_id="other")["init_state"] == "not_initialized"
    assert [client.run_test(each, SUM_PYTHON)["run_test_count"] for each in ("sum", "other")] == [2, 1]
    assert client.submit("other", SUM_PYTHON)["submit_count"] == 1
    assert "duplicate" in client.refusal("submit_code", **SUBMISSION)
    ctl.run("run", "reset", "run")
    assert ctl.json("report")["runs"] == [] and ctl.json("show", last)["source"] == SUM_PYTHON


def test_a_reset_does_not_hold_the_log_in_memory(daemon, ctl):
    # ASan would hold on to freed memory.
    no_quarantine = {"ASAN_OPTIONS": BASE_ENV.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"}
    daemon.start(PYTHON_ONLY, env=no_quarantine).client().call("init_problem", problem_id="sum")
    log = daemon.state / "runs" / "run.jsonl"
    moved = log.read_bytes()
    kept = (json.dumps({"problem_id": "other", "code": "x" * 4000}) + "\n").encode() * 10_000
    log.write_bytes(kept + moved)
    before = host.peak_kb(daemon.process.pid)
    archive = Path(ctl.json("run", "reset", "run", "--problem", "sum")["archive_file"])
    assert archive.read_bytes() == moved and log.read_bytes() == kept
    assert Path(ctl.json("run", "reset", "run")["archive_file"]).read_bytes() == kept
    assert (host.peak_kb(daemon.process.pid) - before) * 1024 < len(kept) / 4
    assert not log.exists() and not list(daemon.state.rglob("*.part"))


def test_a_reset_is_refused_while_a_submission_is_pending(daemon, gate, ctl):
    client = daemon.start({**gate.python_only, "judge": {"batch_timeout_seconds": 0.01}}).client()
    reply = client.call("submit_code", **{**SUBMISSION, "code": gate.wait})
    assert ctl.error("run", "reset", "run")[0] == "busy"
    gate.open()
    client.settle(reply)
    assert ctl.json("run", "reset", "run")["archived_submissions"] == 1


def warnings_of(ctl, name, *flags):
    checks = ctl.json("doctor", *flags)["checks"]
    return [check for check in checks if (check["name"], check["level"]) == (name, "warning")]


def nobody_can_read(file):
    reading = subprocess.run(["cat", file], user=NOBODY, group=NOBODY, extra_groups=[], capture_output=True)
    return reading.returncode == 0


def test_doctor_warns_while_a_socket_user_can_read_a_hidden_test(daemon, ctl):
    config = {**PYTHON_ONLY, "socket": {"group": "nogroup"}}
    daemon.start(config)
    answer = daemon.bank.data_dir / "sum" / "sum1.ans"
    warnings = warnings_of(ctl, "hidden tests")
    assert nobody_can_read(answer) and any("nobody" in each["message"] for each in warnings)
    assert str(answer) in warnings[0]["message"]
    assert warnings_of(ctl, "hidden tests", "--config", "config.json", *daemon.flags(config)[:4]) == warnings

    subprocess.run(warnings[0]["fix"], shell=True, check=True)
    assert not nobody_can_read(answer) and warnings_of(ctl, "hidden tests") == []
    assert daemon.client().submit("sum", SUM_PYTHON)["score"] == 100

    os.chown(daemon.bank.data_dir, 0, NOBODY)
    daemon.bank.data_dir.chmod(0o710)
    assert nobody_can_read(answer) and warnings_of(ctl, "hidden tests")


def test_doctor_warns_about_a_socket_user_who_sees_other_processes(daemon, ctl):
    client = daemon.start({**PYTHON_ONLY, "socket": {"group": "nogroup"}}).client(user=NOBODY)
    [warning] = [each for each in warnings_of(ctl, "processes") if each["message"].startswith("nobody ")]
    assert client.process.poll() is None and "can see other users' processes" in warning["message"]
    assert "judged-confine nobody" in warning["fix"]


def test_doctor_warns_about_a_service_that_can_read_a_hidden_test(daemon, ctl):
    daemon.start(GROUPS)
    os.chown(daemon.bank.data_dir, 0, SERVICES)
    daemon.bank.data_dir.chmod(0o750)
    warning, = warnings_of(ctl, "hidden tests")
    assert "socket.service_group" in warning["message"]


def test_doctor_warns_about_an_open_ledger_and_a_user_who_is_an_admin(daemon, ctl):
    daemon.start({**PYTHON_ONLY, "socket": {"group": "nogroup", "admin_group": "nogroup"}})
    assert "socket.admin_group" in warnings_of(ctl, "socket users")[0]["message"]
    assert warnings_of(ctl, "state") == []
    daemon.state.chmod(0o755)
    (daemon.state / "ledger.sqlite3").chmod(0o644)
    assert "other runs' code" in warnings_of(ctl, "state")[0]["message"]


def test_doctor_names_a_ledger_that_keeps_the_daemon_from_starting(daemon, ctl):
    daemon.start(PYTHON_ONLY).stop()
    file = daemon.state / "ledger.sqlite3"
    flags = ["--config", "config.json", *daemon.flags(PYTHON_ONLY)[:4]]
    assert ctl.json("doctor", *flags)["ok"]
    # SQLite's user_version
    newer = file.read_bytes()[:60] + (999).to_bytes(4, "big") + file.read_bytes()[64:]
    for content, said in ((newer, "schema version 999"), (b"no database\n" * 100, "not a database")):
        file.write_bytes(content)
        assert said in ctl.text("doctor", *flags, status=1) and file.read_bytes() == content


def test_sighup_reloads_the_bank_and_a_broken_one_changes_nothing(daemon):
    client = daemon.start(PYTHON_ONLY).client()
    daemon.bank.add("second")
    assert client.call("list_problems")["total"] == 1
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: client.call("list_problems")["total"] == 2, "the new problem")
    daemon.bank.problems_file.write_text("{")
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: "not reloaded" in daemon.stderr, "the complaint")
    assert client.submit("second", SUM_PYTHON)["score"] == 100


def test_sighup_during_the_start_does_not_end_the_daemon(daemon):
    daemon.launch(daemon.flags())
    wait_until((daemon.state / "ledger.sqlite3").exists, "the ledger")
    daemon.process.send_signal(signal.SIGHUP)
    assert daemon.wait_for_start_or_exit() is None


@contextlib.contextmanager
def bound_socket(path, kind):
    with socket.socket(socket.AF_UNIX, kind) as bound:
        bound.bind(str(path))
        yield bound


def test_a_service_manager_hears_ready_then_the_watchdog_then_stopping(daemon):
    with bound_socket(daemon.root / "notify", socket.SOCK_DGRAM) as manager:
        manager.settimeout(TIMEOUT)
        # Through `env`, since systemd-run would take these for its own.
        daemon.launch(daemon.flags(PYTHON_ONLY),
                      wrapper=["env", f"NOTIFY_SOCKET={manager.getsockname()}", "WATCHDOG_USEC=600000"])
        assert manager.recv(100) == b"READY=1"
        assert daemon.socket_client().call("hello")["protocol"] == 1
        assert [manager.recv(100) for _ in range(3)] == [b"WATCHDOG=1"] * 3
        daemon.process.terminate()
        assert set(iter(lambda: manager.recv(100), b"STOPPING=1")) <= {b"WATCHDOG=1"}
        assert daemon.process.wait(TIMEOUT) == 0
        daemon.kill()


def activate(daemon, listener, config):
    """Passes the socket as systemd does."""
    script = f'LISTEN_FDS=1 LISTEN_PID=$$ exec "$@" 3<&{listener.fileno()}'
    daemon.launch(daemon.flags(config), wrapper=["bash", "-c", script, "-"], pass_fds=[listener.fileno()])


def test_with_socket_activation_a_call_waits_for_the_daemon(daemon):
    with bound_socket(daemon.socket, socket.SOCK_STREAM) as listener:
        listener.listen()
        for count, ending in enumerate((daemon.kill, daemon.stop), 1):
            client = daemon.socket_client()
            client.begin("submit_code", **{**SUBMISSION, "code": f"{SUM_PYTHON}# {count}"})
            activate(daemon, listener, GROUPS)
            assert client.settle(client.result())["submit_count"] == count
            assert code_of_refusal(connect_as(daemon, USERS), "status") == "forbidden"
            ending()
        assert daemon.socket.is_socket()


def test_an_activated_socket_at_another_path_is_refused(daemon):
    with bound_socket(daemon.root / "other.sock", socket.SOCK_STREAM) as listener:
        listener.listen()
        activate(daemon, listener, PYTHON_ONLY)
        assert daemon.wait_for_start_or_exit() == 2 and "ListenStream" in daemon.stderr
