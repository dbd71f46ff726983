"""What a release has stored opens whole. See released/README.md."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gateway import Gateway
from harness import SUM_PYTHON, Daemon
from http_mock import MockServer
from judgectl import Judgectl
from released_state import CONFIG, ask_about_state, toolchain_versions, unpack, wait_for_unfinished_work


@pytest.fixture(scope="module", params=["5590514"])
def release(request):
    return Path(__file__).parent / "released" / request.param


@pytest.fixture(scope="module")
def answers(release):
    return json.loads((release / "answers.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def daemon(release):
    with Daemon() as upgraded:
        unpack(release, upgraded)
        upgraded.start(CONFIG)
        wait_for_unfinished_work(Judgectl(upgraded.root, upgraded.socket))
        yield upgraded


def without_new_keys(today, released):
    """A reply may gain keys, and a report as text may gain tables."""
    if isinstance(today, str) and str(released).startswith("[1] "):
        titles = {table.split("\n")[0] for table in released.split("\n\n")}
        return "\n\n".join(table for table in today.split("\n\n") if table.split("\n")[0] in titles)
    if isinstance(today, dict) and isinstance(released, dict):
        return {key: without_new_keys(today[key], released[key]) for key in today if key in released}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(without_new_keys, today, released))
    return today


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_listings_verdicts_reports_and_attempts_are_the_same(daemon, ctl, answers):
    released = answers["state"]
    verdicts = {each["final_status"] for each in released["submissions"]}
    assert verdicts == {"AC", "WA", "PE", "TLE", "MLE", "OLE", "RE", "CE", "IE"}
    today = ask_about_state(daemon, ctl, answers["token"])
    for subject in released:
        assert without_new_keys(today[subject], released[subject]) == released[subject], subject
    stranger = daemon.socket_client(run_id="kept-main", model_name="alpha")
    assert "needs its token" in stranger.refusal("list_problems")
    once = daemon.socket_client(run_id="kept-once", model_name="beta", mode="one-shot")
    assert "No submissions remain" in once.refusal("submit_code", problem_id="sum", code="1", lang="python3")


def test_unfinished_work_is_finished_once(daemon):
    for run in ("owed", "pending", "rejudged"):
        assert [verdict for _, verdict in daemon.logged_results(run)] == ["AC"], run
    assert [line["verdict"] for line in daemon.log("rejudged", "rejudge")] == ["AC"]


def test_no_verdict_is_stale_unless_its_compiler_has_changed(ctl, answers):
    versions = toolchain_versions()
    changed = [lang for lang in versions if versions[lang] != answers["toolchains"][lang]]
    stale = [each for each in ctl.json("submissions", "--run", "kept-*")["submissions"]
             if each["lang"] in changed and not each["machine_failure"]]
    assert ctl.json("rejudge", "--run", "kept-*", "--stale", "--dry-run")["rejudged"] == len(stale)


def test_a_new_verdict_has_the_stored_problem_hash(daemon, answers):
    """Unlike --stale, this also holds beside another compiler."""
    stored = {shown["problem_id"]: shown["history"][-1]["problem_hash"]
              for shown, _ in answers["state"]["shown"]
              if shown["lang"] == "python3" and not shown["machine_failure"]}
    client = daemon.socket_client(run_id="today")
    for problem_id in stored:
        client.submit(problem_id, SUM_PYTHON)
    assert {line["problem_id"]: line["problem_hash"] for line in daemon.log("today", "submit_code")
            if line["verdict"]} == stored


def test_a_packed_bank_unpacks_to_the_same_files(daemon, ctl):
    ctl.run("unpack", "bank.zip", "--bank", "unpacked")
    unpacked = files_in(daemon.root / "unpacked")
    unpacked.pop(Path("MANIFEST.sha256"), None)
    assert unpacked == files_in(daemon.bank.folder)


def test_an_evaluation_is_judged_again_and_its_old_results_are_kept(daemon, ctl, answers):
    before = (daemon.root / "eval/results.jsonl").read_bytes()
    command = "eval", "eval/tasks.jsonl", "eval/samples.jsonl", "--k", "1,2", "--out", "eval/results.jsonl"
    today = ctl.json(*command)
    assert "judged again" in today["warnings"].pop(0)
    assert without_new_keys(today, answers["eval"]) == answers["eval"]
    assert (daemon.root / "eval/results.jsonl.old").read_bytes() == before
    assert ctl.json(*command)["resumed"] == 3
    assert ctl.json("compare", "eval/results.jsonl", "eval/results.jsonl.old")["differing"] == []


def move_to_today(store, old_site, new_site):
    """The callbacks' port is another each time, and globaldata lasts only a week."""
    with closing(sqlite3.connect(store)) as database, database:
        sites = old_site, new_site
        database.execute("UPDATE jobs SET finish_url = replace(finish_url, ?, ?)", sites)
        database.execute("UPDATE bodies SET body = CAST(replace(body, ?, ?) AS BLOB)", sites)
        database.execute("UPDATE globaldata SET written_at = strftime('%s') * 1000000")


def test_a_gateway_keeps_its_results_jobs_callbacks_and_globaldata(daemon, answers):
    jobs = answers["jobs"]
    with MockServer() as site, Gateway(daemon) as gateway:
        move_to_today(daemon.root / "gateway" / "jobs.sqlite", jobs["site"], site.url)
        gateway.start("--state", daemon.root / "gateway", "--allow-callback", "127.0.0.1")
        for job_id, status in jobs["finished"].items():
            assert without_new_keys(gateway.status(job_id), status) == status
        [owed] = site.wait_for("/owed")
        assert owed.json == jobs["finished"][jobs["owed"]]["result"]
        assert owed.headers["X-Request-ID"] == "first"
        [waited] = site.wait_for("/waiting")
        assert waited.json == gateway.result(jobs["waiting"]) and waited.json["verdict"] == "AC"
        # The bot counts its turns, and had two in the finished match.
        assert gateway.result(jobs["waiting match"])["scores"] == {"0": 4, "1": 1}
