"""A deleted file, a disk that is nearly full and a limit on storage show wherever an operator looks."""

import shutil

import pytest

from gateway import Gateway, oj_job
from harness import PYTHON_ONLY, SUM_PYTHON, wait_until
from test_full_disk import SmallDisk
from test_gateway import conforming
from test_gateway_matches import match, program

LEDGER = "ledger.sqlite3"


def messages(findings):
    return {each["name"]: each["message"] for each in findings if each.get("level") != "ok"}


def assert_alert(daemon, ctl, name, words, doctor_status=0):
    wait_until(lambda: f"{name}: " in daemon.stderr and words in daemon.stderr, "the log, unasked")
    assert words in messages(ctl.json("status")["alerts"])[name] and words in ctl.text("status")
    assert words in messages(ctl.json("doctor", status=doctor_status)["checks"])[name]


def replace(path):
    shutil.copy(path, f"{path}.new")
    shutil.move(f"{path}.new", path)


@pytest.mark.parametrize("mishap, words", [
    (lambda state: (state / LEDGER).unlink(), "has been deleted"),
    (lambda state: (state / f"{LEDGER}-wal").unlink(), "has been deleted"),
    (lambda state: [file.unlink() for file in list(state.glob(f"{LEDGER}*"))], "has been deleted"),
    (lambda state: replace(state / LEDGER), "has been replaced")], ids=["file", "wal", "all", "replaced"])
def test_a_lost_ledger_shows_and_is_rescued(daemon, ctl, mishap, words):
    client = daemon.start(PYTHON_ONLY).client()
    first = client.submit("sum", "print(3)")
    assert "ledger" not in messages(ctl.json("status")["alerts"])
    mishap(daemon.state)
    assert "No attempt" in client.refusal("submit_code", problem_id="sum", code=SUM_PYTHON, lang="python3")
    assert_alert(daemon, ctl, "ledger", words, doctor_status=1)
    daemon.stop()

    rescued, = daemon.state.glob(f"{LEDGER}.rescued-*")
    assert rescued.stat().st_mode & 0o007 == 0
    alone = ctl.json("doctor", "--bank", daemon.bank.folder, "--state", daemon.state)
    assert rescued.name in messages(alone["checks"])["rescued ledger"]
    for stale in "wal", "shm":
        (daemon.state / f"{LEDGER}-{stale}").unlink(missing_ok=True)
    rescued.rename(daemon.state / LEDGER)
    daemon.start(PYTHON_ONLY)
    assert client.call("get_result", submission_id=first["submission_id"])["score"] == 25
    assert client.submit("sum", SUM_PYTHON)["submit_count"] == 2


def test_a_deleted_state_folder_shows_and_its_ledger_is_rescued(daemon, ctl):
    daemon.start(PYTHON_ONLY).client().submit("sum", SUM_PYTHON)
    daemon.state.rename(daemon.root / "gone")
    shutil.rmtree(daemon.root / "gone")
    assert_alert(daemon, ctl, "ledger", "has been deleted", doctor_status=1)
    assert "has been deleted" in messages(ctl.json("doctor", status=1)["checks"])["state"]
    assert list(daemon.state.glob(f"{LEDGER}.rescued-*"))


def test_a_ledger_that_went_while_the_daemon_was_down_is_missed(daemon, ctl):
    daemon.start(PYTHON_ONLY).client().submit("sum", SUM_PYTHON)
    assert "is missing" not in daemon.stderr
    daemon.stop()
    (daemon.state / LEDGER).unlink()
    assert "is missing" in ctl.text("doctor", "--bank", daemon.bank.folder, "--state", daemon.state)
    assert f"{LEDGER} is missing" in daemon.start(PYTHON_ONLY).stderr


def test_a_deleted_socket_shows(daemon, ctl):
    connected = daemon.start(PYTHON_ONLY).socket_client()
    daemon.socket.unlink()
    words = f"{daemon.socket} has been deleted"
    assert words in ctl.error("status")[1]
    (daemon.root / "link").symlink_to(".")
    assert "has been deleted" in ctl.error("status", "--socket", "link/judged.sock")[1]
    assert words in messages(ctl.json("doctor", status=1)["checks"])["socket"]
    assert words in messages(connected.call("status")["alerts"])["socket"] and words in daemon.stderr
    daemon.socket.write_text("another's")
    daemon.stop()
    assert daemon.socket.exists() and "is running" not in ctl.error("status")[1]


@pytest.mark.parametrize("folder, name", [("", "disk"), ("runs", "log disk")])
def test_a_disk_that_is_nearly_full_shows_until_there_is_room(daemon, ctl, folder, name):
    with SmallDisk(daemon.state / folder, megabytes=270) as disk:
        daemon.start(PYTHON_ONLY)
        assert name not in messages(ctl.json("status")["alerts"])
        disk.take(megabytes=20)
        assert_alert(daemon, ctl, name, "nearly full")
        assert daemon.client().submit("sum", SUM_PYTHON)["score"] == 100
        disk.free()
        wait_until(lambda: f"{name}: all is well again" in daemon.stderr, "the log")
        assert name not in messages(ctl.json("status")["alerts"])


def test_stored_sources_have_a_total_limit(daemon, ctl):
    def submit(run_id):
        return daemon.socket_client(run_id=run_id).submit("sum", (SUM_PYTHON + "#").ljust(900_000, "x"))

    daemon.start(PYTHON_ONLY)
    earlier = [submit(run_id)["submission_id"] for run_id in "abc"]
    daemon.stop()
    client = daemon.start({**PYTHON_ONLY, "constraints": {"max_stored_sources_mb": 2}}).client()
    attempt = {"problem_id": "sum", "lang": "python3"}
    assert "max_stored_sources_mb" in client.refusal("submit_code", code="1", **attempt)
    assert client.submits_remaining("sum") == 3
    assert_alert(daemon, ctl, "stored sources", "2 of 2 MB")
    assert [ctl.json("show", each)["score"] for each in earlier] == [100] * 3
    daemon.stop()
    daemon.start({**PYTHON_ONLY, "constraints": {"max_stored_sources_mb": 4}})
    assert submit("d")["score"] == 100 and ctl.json("status")["stored_source_bytes"] == 3_600_000
    assert "max_stored_sources_mb" in client.refusal("submit_code", code="#" * 900_000, **attempt)


@pytest.fixture
def gateway(daemon):
    with Gateway(daemon) as fresh:
        yield fresh


def assert_gateway_alert(gateway, ctl, name, words):
    wait_until(lambda: f"{name}: " in gateway.stderr and words in gateway.stderr, "the log, unasked")
    told = conforming(ctl.json("status", "--gateway", gateway.url), "Cluster")
    assert words in messages(told["alerts"])[name]
    assert words in ctl.text("status", "--gateway", gateway.url)
    health = gateway.request("GET", "/health").json["components"]
    assert health["disk" if name == "disk" else "queue"]["status"] == "error"


def test_a_deleted_job_store_shows_and_is_rescued(daemon, gateway, ctl, tmp_path):
    waiting = gateway.start("--state", tmp_path).submit(oj_job())
    for file in list(tmp_path.glob("jobs.sqlite*")):
        file.unlink()
    assert gateway.post(oj_job()).status == 503
    assert_gateway_alert(gateway, ctl, "store", "has been deleted")
    daemon.start(PYTHON_ONLY)
    result = gateway.result(waiting)
    gateway.stop()
    rescued, = tmp_path.glob("jobs.sqlite.rescued-*")
    rescued.rename(tmp_path / "jobs.sqlite")
    assert gateway.start("--state", tmp_path).status(waiting)["result"] == result


def test_the_gateways_disk_shows(daemon, gateway, ctl):
    with SmallDisk(daemon.root / "jobs"):
        (daemon.root / "jobs").chmod(0o700)
        assert_gateway_alert(gateway.start("--state", daemon.root / "jobs"), ctl, "disk", "nearly full")


def test_stored_jobs_have_a_total_limit(daemon, gateway, ctl):
    def job(size):
        return oj_job(tests=[("1 2\n" + "x" * size, "3\n")])

    gateway.start("--max-stored-mb", "4")
    assert gateway.post(job(3_000_000)).status == 413
    waiting = [gateway.submit(job(1_000_000)) for _ in range(2)]
    refused = gateway.post(job(1_000_000))
    assert refused.status == 503 and "--max-stored-mb" in refused.json["message"]
    assert_gateway_alert(gateway, ctl, "stored jobs", "--max-stored-mb")
    daemon.start(PYTHON_ONLY)
    assert [gateway.result(each)["verdict"] for each in waiting] == ["AC", "AC"]
    assert gateway.judge(job(1_000_000))["verdict"] == "AC"


def test_globaldata_counts_against_the_limit(daemon, gateway):
    daemon.start(PYTHON_ONLY)
    gateway.start("--max-stored-mb", "2")
    for bot_id in "abc":
        gateway.judge(match(program("print(1); print(); print('x' * 800_000)", botId=bot_id)))
    assert gateway.post(oj_job()).status == 503
