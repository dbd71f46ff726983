"""`judgectl serve`: one command for the daemon and the gateway."""

import json
import os
import signal
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

import host
from gateway import oj_job
from harness import BIN, CGROUP_V2, SUM_PYTHON, Bank, wait_until
from serving import GATEWAY_ID, OWN_SCOPE, Serving, as_user, copy_programs


@pytest.fixture
def serving():
    with Serving() as fresh:
        yield fresh


def in_inner_cgroup(scope_flags=(), parent=()):
    """A wrapper for cgroup v2. Its command is alone in a child of a new scope, without its `parent`."""
    prepare = ('cd /sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup); mkdir inner outer; '
               'echo 0 >outer/cgroup.procs; echo +memory +pids >cgroup.subtree_control; exec "$@"')
    return [*OWN_SCOPE, *scope_flags, "sh", "-ec", prepare, "-", *parent,
            "sh", "-ec", 'echo 0 >inner/cgroup.procs; cd /; exec "$@"', "-"]


def assert_is_powerless(pid, uid):
    status = host.status_of(pid)
    assert set(status["Uid"].split()) == {str(uid)} and status["NoNewPrivs"] == "1"
    assert [int(status[kind], 16) for kind in ("CapPrm", "CapEff", "CapInh", "CapAmb")] == [0] * 4


def assert_nothing_is_left(serving, traces):
    assert not traces.live_processes() and not traces.leftover_cgroups()
    assert not list(serving.temporary.iterdir())


def test_it_needs_no_flag_and_a_second_one_serves_beside_it(serving):
    with Serving() as other:
        serving.launch()
        other.launch(*other.quick()[2:], TMPDIR=str(serving.temporary))
        for each in (serving, other):
            assert each.await_announcement().address[0] == "127.0.0.1" and each.answers()
        assert all(serving.told[key] != other.told[key] for key in ("url", "token", "socket"))
        other.use_token(serving.told["token"])
        assert other.run_code().status == 401
    assert serving.answers() and "at the isolation level full" in serving.output

    assert_is_powerless(serving.pid_of("judge-gateway"), GATEWAY_ID)
    for pid in host.descendants(serving.process.pid):
        if host.status_of(pid).get("Name") in ("judged", "judge-gateway"):
            assert serving.told["token"] not in Path(f"/proc/{pid}/cmdline").read_text()
    wait_until(lambda: os.readlink(f"/proc/{serving.process.pid}/fd/1") == os.devnull, "the output to end")
    script = f'eval "$0"; {BIN}/judgectl status --json'
    assert json.loads(subprocess.check_output(["sh", "-c", script, serving.output]))["problems"] == 0

    traces = serving.traces()
    serving.signal_group(signal.SIGINT)
    assert serving.exit_status() == 0
    assert_nothing_is_left(serving, traces)


def test_options_reach_their_programs_and_the_state_is_kept(serving):
    bank = Bank(serving.root / "bank")
    bank.add("sum")
    tokens, key, certificate = (serving.root / name for name in ("tokens", "key", "certificate"))
    tokens.write_text("# two callers\nfirst\nsecond\n")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test", "-addext",
                    "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate], check=True)
    for secret in (tokens, key):
        secret.chmod(0o600)
    serving.start(*serving.quick(), "--json", "--workers", "3", "--bank", bank.folder, "--token-file", tokens,
                  "--state", serving.root / "state", "--", "--max-run-seconds", "7",
                  f"--tls-key={key}", "--tls-cert", certificate)
    assert serving.told["workers"] == 3 and serving.told["token"] is None
    assert serving.told["url"].startswith("https://")
    serving.trusted_certificate = certificate
    serving.use_token("second")
    too_long = {"language": "python", "source": "", "timeLimitMs": 8000}
    assert "7000" in serving.request("POST", "/v1/run", too_long).text
    (serving.root / "sum.py").write_text(SUM_PYTHON)
    subprocess.run([BIN / "judgectl", "--socket", serving.told["socket"], "judge", "sum", "sum.py"],
                   cwd=serving.root, check=True)
    job = serving.request("POST", "/v1/judge", oj_job()).json["jobId"]
    serving.stop()

    # Without the group the gateway stays root, and gets the jobs back that its own user had.
    serving.start(*serving.quick(socket={}), "--state", serving.root / "state", JUDGED_TOKEN="third")
    assert "third" not in serving.output and "socket.service_group" in serving.stderr
    assert_is_powerless(serving.pid_of("judge-gateway"), 0)
    assert b"third" not in Path(f"/proc/{serving.pid_of('judged')}/environ").read_bytes()
    serving.trusted_certificate = None
    serving.use_token("third")
    path = f"/v1/judge/{job}/status"
    result = wait_until(lambda: serving.request("GET", path).json.get("result"), "the job")
    assert result["verdict"] == "AC"


def test_it_keeps_the_paths_that_a_config_names_and_no_child_outlives_it(serving):
    Bank(serving.root / "bank").add("sum")
    # A daemon that changes its user would lose a PR_SET_PDEATHSIG.
    serving.start("--json", *serving.quick(user="nobody", paths={"bank": "bank", "state": "ledger"},
                                           socket={"path": "own.sock", "service_group": "daemon"}))
    assert serving.told["socket"] == str(serving.root / "own.sock") and serving.answers()
    assert (serving.root / "ledger/ledger.sqlite3").exists() and "1 working problems" in serving.stderr
    traces = serving.traces()
    serving.kill()
    wait_until(lambda: not traces.live_processes() and not traces.leftover_cgroups(), "the children to end")

    assert list(serving.temporary.iterdir())
    serving.failed_start("--listen", "nowhere")
    assert not list(serving.temporary.iterdir())


def test_as_pid_1_it_answers_the_calls_that_it_has_before_it_stops():
    unshare = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
    with Serving(wrapper=in_inner_cgroup(parent=unshare) if CGROUP_V2 else unshare) as serving:
        serving.start(*serving.quick())
        assert host.status_of(serving.pid_of("judgectl"))["NSpid"].split()[-1] == "1"
        traces = serving.traces()
        with ThreadPoolExecutor() as caller:
            reply = caller.submit(serving.run_code, "import time\ntime.sleep(0.7)\nprint('late')")
            status = [BIN / "judgectl", "--socket", serving.told["socket"], "status", "--json"]
            wait_until(lambda: reply.done() or json.loads(subprocess.check_output(status))["busy_workers"],
                       "the call to run")
            os.kill(serving.pid_of("judgectl"), signal.SIGTERM)
            assert reply.result().json["run_result"]["stdout"] == "late\n"
        assert serving.exit_status() == 0
        assert_nothing_is_left(serving, traces)


@pytest.mark.parametrize("name, number, said", [
    ("judged", signal.SIGKILL, "judged was ended by SIGKILL"),
    ("judge-gateway", signal.SIGTERM, "judge-gateway exited with status 0")])
def test_it_fails_when_a_child_ends(serving, name, number, said):
    traces = serving.start(*serving.quick()).traces()
    os.kill(serving.pid_of(name), number)
    assert serving.exit_status() == 2 and said in serving.stderr
    assert_nothing_is_left(serving, traces)


def test_a_signal_during_the_start_is_no_failure(serving):
    serving.launch("--listen", "127.0.0.1:0")
    wait_until(lambda: serving.pid_of("judged"), "the daemon")
    serving.process.terminate()
    assert serving.exit_status() == 0 and not list(serving.temporary.iterdir())


def test_a_failed_start_shows_the_childs_own_message(serving):
    said = serving.failed_start(*serving.quick(locale="fr"))
    assert "zh or en" in said and "judged did not start" in said
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = serving.failed_start(*serving.quick()[2:], "--listen", str(taken.getsockname()[1]))
    assert "Address already in use" in said and "judge-gateway did not start" in said
    assert not list(serving.temporary.iterdir())


def test_it_does_not_take_another_daemon_for_its_own(serving):
    with socket.create_server(str(serving.root / "taken.sock"), family=socket.AF_UNIX):
        said = serving.failed_start(*serving.quick(), "--socket", serving.root / "taken.sock")
    assert "another judged already listens" in said and "judge-gateway" not in said


@pytest.mark.parametrize("words, token, said", [
    ("--token secret", "", "not expected"),
    ("", "two words", "JUDGED_TOKEN must be one word"),
    ("--token-file /dev/null", "", "/dev/null must hold a token"),
    ("--listen none", "", "not an address"),
    ("--config /dev/null", "", "regular file"),
    ("-- --listen=0", "", "serve's own option"),
    ("-- --noj-queue", "", "cannot be passed on"),
    ("-- --llm-key-file /absent", "", "/absent")])
def test_bad_arguments_start_nothing(serving, words, token, said):
    serving.env["JUDGED_TOKEN"] = token
    error = serving.failed_start(*words.split())
    assert said in error and len(error.splitlines()) == 1


def test_a_daemons_state_folder_is_not_passed_over(serving):
    (serving.root / "ledger.sqlite3").touch()
    assert "paths.state" in serving.failed_start("--state", serving.root)


@contextmanager
def beneath_a_quota(percent):
    """Gives a wrapper, whose command's cgroup has a parent with that quota."""
    if CGROUP_V2:
        yield in_inner_cgroup(["-p", f"CPUQuota={percent}%"])
        return
    [own] = [path for path in host.cgroups(os.getpid()) if (path / "cpu.cfs_quota_us").exists()]
    outer = own / f"e2e-{os.getpid()}"
    (outer / "inner").mkdir(parents=True)
    try:
        (outer / "cpu.cfs_quota_us").write_text(str(percent * 1000))
        yield ["sh", "-c", 'echo $$ >"$0"; exec "$@"', outer / "inner/cgroup.procs"]
    finally:
        (outer / "inner").rmdir()
        outer.rmdir()


@pytest.mark.parametrize("flags, level", [([], "user"), (["--isolation", "landlock"], "landlock")])
def test_it_serves_for_a_uid_without_an_account_on_the_one_core_that_it_has(flags, level):
    wrapper = ["taskset", "-c", str(max(os.sched_getaffinity(0))), *as_user(12345)]
    with tempfile.TemporaryDirectory(prefix="e2e-") as folder:
        with Serving(copy_programs(Path(folder)), wrapper) as serving:
            # As a batch job's may be, it is too long for a socket.
            serving.env["TMPDIR"] += "/." * 50
            serving.start("--json", *serving.quick(socket={}), *flags)
            assert (serving.told["isolation"], serving.told["workers"]) == (level, 1) and serving.answers()
            assert_is_powerless(serving.pid_of("judge-gateway"), 12345)
        assert not Path(serving.told["socket"]).parent.exists()


def test_the_workers_follow_an_ancestors_quota():
    with beneath_a_quota(190) as wrapper, Serving(wrapper=wrapper) as serving:
        assert serving.start("--json", *serving.quick()).told["workers"] == 1 and serving.answers()
