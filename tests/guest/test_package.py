"""The .deb and its units, as an administrator and a model use them. The last test removes the package."""

import http.client
import json
import os
import pwd
import select
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from cluster import KEYS, Redis
from gateway import oj_job
from harness import REPO, SKIP_HEAVY, SLOWDOWN, SUM_CPP, SUM_PYTHON, SYSTEM_PATH, TIMEOUT
from harness import Bank, McpClient, wait_until

BANK = Path("/var/lib/judged/bank")
CONFIG = Path("/etc/judged/judged.yaml")
ONE_TEST = [("1 2\n", "3\n")]


def run(*command, status=0):
    done = subprocess.run(command, env={"PATH": f"{SYSTEM_PATH}:/usr/sbin:/sbin"}, cwd="/",
                          stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=TIMEOUT)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr * bool(status)


def as_user(name):
    return ["setpriv", "--reuid", name, "--regid", name, "--init-groups"]


def judgectl(*words):
    return json.loads(run("judgectl", *words, "--json"))


def unit(*names):
    shown = run("systemctl", "show", "judged", "-p", ",".join(names))
    return dict(line.split("=", 1) for line in shown.splitlines())


def client_of(user, run_id):
    program, *arguments = as_user(user)
    env = {"PATH": SYSTEM_PATH, "AGENT_WORKSPACE": f"/home/{user}", "MODEL_NAME": run_id, "RUN_ID": run_id}
    return McpClient(env, [*arguments, "judge-mcp"], program=program)


def write_old_folder(folder):
    """The bundled problems' limits are too tight for an emulated machine, so the tests bring their own."""
    bank = Bank(folder)
    bank.add("sum", ONE_TEST, memory_limit_kb=65536)
    bank.add("mistaken", [*ONE_TEST, ("2 2\n", "5\n")])
    (folder / "config.json").write_text(json.dumps({"judge0": {"compile_cpu_seconds": 10 * SLOWDOWN}}))
    (folder / "runs").mkdir()
    line = {"ts": "2025-01-01T00:00:00Z", "run_id": "earlier", "model_name": "earlier", "mode": "iterative",
            "tool": "submit_code", "problem_id": "sum", "verdict": "AC", "score": 100, "submit_count": 1}
    (folder / "runs/earlier.jsonl").write_text(json.dumps(line) + "\n")


def install_with_more_time():
    """The package starts the daemon, whose self-test has limits that are meant for a real machine."""
    run("dpkg", "--unpack", REPO / "judged.deb")
    with CONFIG.with_suffix(".yaml.dpkg-new").open("a") as config:
        config.write(f"judge:\n  compile_cpu_seconds: {int(10 * SLOWDOWN)}\n")
    drop_in = Path("/run/systemd/system/judged.service.d/slow.conf")
    drop_in.parent.mkdir()
    drop_in.write_text(f"[Service]\nTimeoutStartSec={int(TIMEOUT)}\n")
    run("dpkg", "--configure", "judged")


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    install_with_more_time()
    assert unit("ActiveState") == {"ActiveState": "active"}, run("journalctl", "-u", "judged")
    assert judgectl("status")["problems"] > 0
    run("useradd", "--create-home", "--shell", "/usr/sbin/nologin", "--groups", "judged-users", "model")
    old = tmp_path_factory.mktemp("judge0-mcp")
    write_old_folder(old)
    assert "The service is running" in run("judged-migrate", old)


@pytest.fixture
def model(service, request):
    """An ordinary user's client, in a run that is named after the test."""
    client = client_of("model", request.node.name)
    yield client
    client.discard()
    print(run("journalctl", "-u", "judged", "-n", "30"))  # pytest shows it when the test failed


def test_an_ordinary_user_submits_but_cannot_read_the_tests(model):
    assert Path(model.call("init_problem", problem_id="sum")["statement_file"]).owner() == "model"
    assert model.submit("sum", SUM_CPP, "cpp")["final_status"] == "AC"
    for secret in BANK / "data/sum/sum1.ans", Path("/var/lib/judged/state/ledger.sqlite3"):
        assert secret.exists() and "denied" in run(*as_user("model"), "cat", secret, status=1)
    assert "forbidden" in run(*as_user("model"), "judgectl", "submissions", "--json", status=2)

    status = Path(f"/proc/{unit('MainPID')['MainPID']}/status").read_text()
    assert f"Uid:\t{pwd.getpwnam('judged').pw_uid}\t" in status and "CapPrm:\t0000000000000000" in status
    checks = judgectl("doctor")["checks"]
    warned = [check["name"] for check in checks if check["level"] != "ok"]
    assert warned == ["run tokens", "processes"], checks


@pytest.fixture(scope="module")
def python_alone(service):
    """From here on. Under emulation, every start and every `doctor` would spend half a minute on C++."""
    with CONFIG.open("a") as config:
        config.write("languages:\n  cpp:\n    enabled: false\n")
    run("systemctl", "restart", "judged")


def view_of(user):
    [check] = [check for check in judgectl("doctor")["checks"]
               if check["name"] == "processes" and check["message"].startswith(user + " ")]
    return check


# Each succeeds for a user who can watch the judge, or can start a program that does.
WATCHING = {
    "command lines": "grep -qa 'judged[.]yaml' /proc/[0-9]*/cmdline",
    "the host's counters": "cat /proc/meminfo",
    "a cgroup's counters": "cat /sys/fs/cgroup/system.slice/judged.service/memory.current",
    "the system bus": "systemctl status judged",
    "setuid programs": "sudo -n true",
}


def test_a_confined_user_cannot_watch_the_judge(service):
    run("useradd", "watcher")
    Path("/etc/sudoers.d/watcher").write_text("watcher ALL=(ALL) NOPASSWD: /usr/bin/true\n")
    script = "".join(f"if {command} &>/dev/null; then echo {shlex.quote(name)}; fi\n"
                     for name, command in WATCHING.items())
    assert run(*as_user("watcher"), "bash", "-c", script).splitlines() == list(WATCHING)
    assert run("judged-confine", "watcher", "bash", "-c", script) == ""


def test_a_confined_command_gets_its_words_and_gives_its_status(service):
    words = ["$HOME", "${USER}", "$$", "%u", "a  b", ";", "", "-x", "\\n"]
    assert run("judged-confine", "model", "printf", "%s\n", *words).splitlines() == words
    assert run("judged-confine", "model", "sh", "-c", "pwd; exit 7", status=7) == "/home/model\n"
    for user, cause in ("root", "ordinary user"), ("absent", "no user"):
        assert cause in run("judged-confine", user, "true", status=2)


def test_a_confined_shell_has_a_terminal(service):
    terminal, device = os.openpty()
    shown = bytearray()

    def shows(text):
        while select.select([terminal], [], [], 0)[0]:
            shown.extend(os.read(terminal, 4096))
        return text in shown
    with subprocess.Popen(["judged-confine", "model"], stdin=device, stdout=device, stderr=device) as shell:
        try:
            # What is typed before the prompt can be lost, as the terminal changes its mode.
            wait_until(lambda: shows(b"$ "), "the prompt")
            os.write(terminal, b"test -t 0 && ! test -e /proc/1; echo $USER-confined-$?; exit\n")
            wait_until(lambda: shows(b"model-confined-"), "the shell's answer")
            assert shell.wait(TIMEOUT) == 0 and shows(b"model-confined-0")
        finally:
            shell.kill()


def test_a_confined_client_submits_and_doctor_knows_the_difference(python_alone):
    assert "judged-confine model" in view_of("model")["fix"]
    settings = ["AGENT_WORKSPACE=/home/model", "MODEL_NAME=confined", "RUN_ID=confined"]
    confined = McpClient({"PATH": SYSTEM_PATH}, ["model", "env", *settings, "judge-mcp"],
                         program="judged-confine")
    assert confined.submit("sum", SUM_PYTHON)["final_status"] == "AC"
    assert view_of("model")["level"] == "ok"

    free = client_of("model", "free")
    assert f"process {free.process.pid} can see other users' processes" in view_of("model")["message"]
    free.discard()

    run("usermod", "--shell", "/bin/bash", "model")
    run(*shlex.split(view_of("model")["fix"]))
    assert pwd.getpwnam("model").pw_shell == "/usr/sbin/nologin"
    assert confined.close() == 0


def test_the_units_restrictions_cost_the_daemon_nothing(service):
    """What the daemon can do without, it only warns of."""
    journal = run("journalctl", "-u", "judged")
    assert "listens on" in journal and "warning:" not in journal and "error:" not in journal, journal


def test_only_the_two_groups_may_connect(service):
    run("useradd", "--groups", "judged-admins", "examiner")
    assert "workers" in run(*as_user("examiner"), "judgectl", "status", "--json")
    assert "denied" in run(*as_user("daemon"), "judgectl", "status", status=2).lower()


def test_a_memory_kill_does_not_stop_the_unit(model):
    before = unit("ActiveState", "MainPID")
    assert model.submit("sum", "hog = b'x' * (200 << 20)\n")["final_status"] == "MLE"
    events = Path("/sys/fs/cgroup/system.slice/judged.service/memory.events").read_text()
    assert "oom_kill 0" not in events
    assert model.submit("sum", SUM_PYTHON)["final_status"] == "AC"
    assert unit("ActiveState", "MainPID") == before


def test_reload_reads_the_bank_again(model):
    before = unit("MainPID")
    problems = json.loads((BANK / "problems.json").read_text())
    problems["sum"]["name"] = "Renamed"
    (BANK / "problems.json").write_text(json.dumps(problems))
    run("systemctl", "reload", "judged")
    wait_until(lambda: model.call("get_problem", problem_id="sum")["name"] == "Renamed", "the new name")
    assert unit("MainPID") == before


def test_root_fixes_an_answer_and_the_report_changes(model, request):
    def scores():
        summary = judgectl("report", "--problem", "mistaken")["summary"]
        return {row["model"]: row["mean_score"] for row in summary}

    submission = model.submit("mistaken", SUM_PYTHON)
    assert submission["final_status"] == "WA" and scores()[request.node.name] == 50
    (BANK / "data/mistaken/mistaken2.ans").write_text("4\n")
    [change] = judgectl("rejudge", "--stale", "--problem", "mistaken")["changed"]
    assert (change["submission_id"], change["after"]["final_status"]) == (submission["submission_id"], "AC")
    assert scores()[request.node.name] == 100


def test_the_migrated_log_counts(service):
    [row] = judgectl("report", "--run", "earlier")["summary"]
    assert (row["model"], row["ac_rate"]) == ("earlier", 1)


def test_it_feeds_the_watchdog(service):
    started = unit("ActiveEnterTimestampMonotonic", "MainPID")
    later = int(started["ActiveEnterTimestampMonotonic"]) + 10 ** 6
    wait_until(lambda: int(*unit("WatchdogTimestampMonotonic").values()) > later, "a ping")
    assert unit("ActiveEnterTimestampMonotonic", "MainPID") == started


def test_it_returns_after_kill_9_and_a_client_starts_it_after_a_stop(model):
    model.submit("sum", SUM_PYTHON)
    os.kill(int(unit("MainPID")["MainPID"]), signal.SIGKILL)
    wait_until(lambda: unit("NRestarts", "ActiveState") == {"NRestarts": "1", "ActiveState": "active"},
               "systemd to restart it")
    run("systemctl", "stop", "judged.service")
    assert unit("ActiveState", "Result") == {"ActiveState": "inactive", "Result": "success"}
    assert model.submits_remaining("sum") == 2


def test_the_watchdog_replaces_a_daemon_that_hangs(model):
    hung = unit("MainPID")["MainPID"]
    os.kill(int(hung), signal.SIGSTOP)
    wait_until(lambda: unit("MainPID")["MainPID"] not in (hung, "0"), "systemd to restart it")
    assert "Watchdog timeout" in run("journalctl", "-u", "judged")
    assert model.submit("sum", SUM_PYTHON)["final_status"] == "AC"


def judge_through(gateway_unit):
    """Starts the unit, and returns a job's id and verdict."""
    def call(path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", 3001, timeout=TIMEOUT)
        connection.request("POST" if body else "GET", path, body, {"Authorization": "Bearer t"})
        return json.load(connection.getresponse())

    Path("/etc/judged/gateway-tokens").write_text("t\n")
    run("systemctl", "start", gateway_unit)
    wait_until(lambda: "listens on" in run("journalctl", "-u", gateway_unit), "the gateway to listen")
    job_id = call("/v1/judge", json.dumps(oj_job()))["jobId"]
    return job_id, wait_until(lambda: call(f"/v1/judge/{job_id}/status").get("result"), "a result")["verdict"]


def test_the_gateways_unit_judges_for_a_caller_with_a_token(service):
    assert judge_through("judge-gateway")[1] == "AC"


def test_a_nodes_unit_takes_the_gateways_place_and_uses_redis(service):
    with Redis(password="secret") as redis:
        Path("/etc/judged/redis-password").write_text("secret\n")
        Path("/etc/judged/node.env").write_text(f"REDIS_URL={redis.url}\n")
        job_id, verdict = judge_through("judge-node")
        assert (verdict, redis("HGET", f"{KEYS}job:{job_id}", "state")) == ("AC", "completed")
        assert run("systemctl", "is-active", "judge-gateway", status=3) == "inactive\n"
        run("systemctl", "stop", "judge-node")
    assert run("systemctl", "is-active", "judge-node", status=3) == "inactive\n"


@pytest.mark.skipif(SKIP_HEAVY, reason="it is too heavy for a slowed machine")
def test_a_user_runs_a_daemon_of_their_own_as_a_unit(service):
    run("useradd", "--create-home", "student")
    uid, home = pwd.getpwnam("student").pw_uid, Path("/home/student")
    student = [*as_user("student"), "env", f"HOME={home}", f"XDG_RUNTIME_DIR=/run/user/{uid}"]
    Bank(home / ".local/share/judged/bank").add("sum", ONE_TEST)
    (home / "slow.yaml").write_text("languages: {cpp: {enabled: false}}\n")
    drop_in = home / ".config/systemd/user/judged.service.d/slow.conf"
    drop_in.parent.mkdir(parents=True)
    drop_in.write_text(f"[Service]\nTimeoutStartSec={int(TIMEOUT)}\n"
                       "ExecStart=\nExecStart=/usr/bin/judged --config %h/slow.yaml\n")
    (home / "sum.py").write_text(SUM_PYTHON)
    run("chown", "-R", "student:", home)

    run("systemctl", "start", f"user@{uid}")
    run(*student, "systemctl", "--user", "enable", "--now", "judged")
    status = json.loads(run(*student, "judgectl", "status", "--json"))
    assert (status["isolation"], status["uses_cgroups"]) == ("user", True)
    result = json.loads(run(*student, "judgectl", "judge", "sum", home / "sum.py", "--json"))
    assert result["final_status"] == "AC"
    run(*student, "systemctl", "--user", "disable", "--now", "judged")


def test_an_upgrade_keeps_the_config_and_a_purge_keeps_the_results(service):
    config, before = CONFIG.read_text(), unit("MainPID")
    # To dpkg, install_with_more_time() made the first package's config another than this one's.
    run("dpkg", "--force-confold", "--install", REPO / "judged.deb")
    assert CONFIG.read_text() == config and unit("MainPID") != before
    assert judgectl("status")["problems"] == 2

    run("dpkg", "--purge", "judged")
    assert unit("ActiveState", "LoadState") == {"ActiveState": "inactive", "LoadState": "not-found"}
    assert not CONFIG.exists() and not list(Path("/etc/systemd/system").rglob("judged*"))
    assert Path("/var/lib/judged/state/runs/earlier.jsonl").exists()
