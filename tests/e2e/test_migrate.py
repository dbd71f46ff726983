"""judged-migrate, into a config of the test's own. The guest runs it against the real service."""

import json
import os
import stat
import subprocess
from pathlib import Path

import pytest

from harness import NOBODY, SUM_PYTHON, SYSTEM_PATH, TIMEOUT, Bank
from installed import installed_prefix
from judgectl import Judgectl

OLD_LINE = json.dumps({"ts": "2025-01-01T00:00:00", "run_id": "旧", "model_name": "old", "mode": "iterative",
                       "tool": "submit_code", "problem_id": "加法", "verdict": "AC", "score": 100}) + "\n"
CONFIG = """# The owner's note
user: nobody
locale: en
socket: {path: judged.sock}
paths: {bank: bank, state: state}
"""


@pytest.fixture(scope="module")
def program():
    with installed_prefix() as prefix:
        yield prefix / "bin" / "judged-migrate"


class Move:
    """An old folder that anyone may write to, and the daemon that it moves into."""

    def __init__(self, program, daemon):
        self.program, self.daemon = program, daemon
        self.config = daemon.root / "judged.yaml"
        self.config.write_text(CONFIG)
        self.old = daemon.root / "old judge"
        self.bank = Bank(self.old / "problems")
        self.bank.add("加法")
        self.log = self.old / "runs" / "旧.jsonl"
        self.log.parent.mkdir()
        self.log.write_text(OLD_LINE)
        for path in self.old.rglob("*"):
            path.chmod(0o777)

    def old_config(self, config):
        (self.old / "config").mkdir(exist_ok=True)
        (self.old / "config/config.json").write_text(json.dumps(config), "utf-8-sig")

    def run(self, *arguments, status=0):
        done = subprocess.run([self.program, self.old, "--into", self.config, *arguments], umask=0o077,
                              env={"PATH": SYSTEM_PATH}, capture_output=True, text=True, timeout=TIMEOUT)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stdout + done.stderr

    def snapshot(self):
        return {path: path.is_file() and path.read_bytes() for path in self.daemon.root.rglob("*")}

    def changes_nothing(self, *arguments, status=2):
        before = self.snapshot()
        output = self.run(*arguments, status=status)
        assert self.snapshot() == before
        return output

    def start(self):
        return self.daemon.start(flags=["--config", self.config])


@pytest.fixture
def move(program, daemon):
    return Move(program, daemon)


def test_the_bank_the_settings_and_the_logs_arrive(move, daemon):
    move.old_config({
        "_note": "a comment", "user": "root", "server": {"name": "老评测", "version": "1.10"},
        "judge0": {"base_url": "unused", "auth": {"token": "secret"}, "batch_timeout_seconds": 30},
        "paths": {"problems_file": "problems/problems.json", "data_dir": "D:\\judge\\problems\\data",
                  "statement_dir": "../problems/statement", "runs_dir": "/gone/judge/runs"},
        "constraints": {"max_submits": {"iterative": 5}, "file_io_pattern": r"\bfreopen\s*\("},
        "languages": {"cpp": {"language_id": 54, "mounts": ["/etc"]}, "ruby": {"display": "Ruby"}}})
    output = move.run()
    assert ("left out: user, judge0.base_url, judge0.auth.token, languages.cpp.language_id, "
            "languages.cpp.mounts, languages.ruby.display\n") in output
    assert "The owner's note" in move.config.read_text() and "secret" not in move.config.read_text()
    assert Path(f"{move.config}.old-1").read_text() == CONFIG
    assert (daemon.root / "bank.old-1/data/sum/sum1.in").exists()
    for path in daemon.bank.folder, *daemon.bank.folder.rglob("*"):
        found = path.stat()
        assert (found.st_uid, found.st_gid) == (0, NOBODY)
        assert stat.S_IMODE(found.st_mode) == (0o2750 if path.is_dir() else 0o640)

    client = move.start().client(RUN_ID="旧")
    assert "unknown" not in daemon.stderr
    assert client.handshake["serverInfo"].items() >= {"name": "老评测", "version": "1.10"}.items()
    assert client.call("init_problem", problem_id="加法")["statement_file"].endswith("题面.md")
    reply = client.submit("加法", SUM_PYTHON)
    assert (reply["final_status"], reply["submits_remaining"]) == ("AC", 4)
    assert [line["model_name"] for line in daemon.log("旧", "submit_code")] == ["old", "model"]
    assert "old" in {row["model"] for row in Judgectl(daemon.root, daemon.socket).json("report")["summary"]}


def test_a_dry_run_checks_the_bank(move):
    move.bank.add("torn")
    (move.bank.data_dir / "torn/torn2.ans").unlink()
    output = move.changes_nothing("--dry-run", status=1)
    assert "error: problem torn" in output and "1 of 2 problems work" in output


def test_again_takes_the_longer_log_and_refuses_a_different_one(move, daemon):
    copy = daemon.state / "runs" / move.log.name
    move.run()
    move.log.write_text(OLD_LINE * 2)
    move.run()
    move.log.write_text(OLD_LINE)
    assert "0 new logs" in move.run() and copy.read_text() == OLD_LINE * 2
    move.log.write_text("{}\n")
    assert "differs" in move.changes_nothing()


@pytest.mark.parametrize("make, cause", [
    (lambda path, secret: path.symlink_to(secret), "outside"),
    (lambda path, secret: path.symlink_to(secret.parent / "workspace"), "outside"),
    (lambda path, secret: path.symlink_to("."), "folder that holds it"),
    (lambda path, secret: os.mkfifo(path), "not a regular file"),
])
def test_it_reads_only_files_of_the_old_folder(move, make, cause):
    make(move.bank.statement_dir / "odd.md", move.config)
    assert cause in move.changes_nothing()


def test_a_part_elsewhere_must_be_named(move, daemon):
    elsewhere = move.bank.data_dir.rename(daemon.root / "tests")
    move.old_config({"paths": {"data_dir": str(elsewhere)}})
    assert "--data-dir" in move.changes_nothing()
    assert "1 of 1 problems work" in move.run("--data-dir", elsewhere)


def test_a_bad_setting_or_index_is_named(move):
    move.old_config({"judge0": {"max_workers": "many"}})
    assert "judge0.max_workers" in move.changes_nothing()
    move.old_config({})
    move.bank.problems_file.write_text("{")
    assert str(move.bank.problems_file) in move.changes_nothing().splitlines()[-1]


def test_it_does_not_swap_the_bank_under_a_running_daemon(move, daemon):
    client = move.start().client()
    assert "Stop it first" in move.run(status=2)
    assert move.config.read_text() == CONFIG and client.submit("sum", SUM_PYTHON)["final_status"] == "AC"
