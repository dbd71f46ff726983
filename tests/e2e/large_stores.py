"""Fills a stopped daemon's logs, ledger and bank directly, which is far quicker than judging."""

import json
import os
import sqlite3
from contextlib import closing
from datetime import timedelta

from run_logs import START


def write_log(daemon, run, lines, problems):
    """Each problem in turn gets an init_problem, two run_test calls and a submission."""
    shared = {"args_digest": "lang=cpp code_md5=0cc175b9c0f1b6a831c399e269772661 code_bytes=812",
              "elapsed_seconds": 0.412, "format": 1, "mode": "iterative", "model_name": "model",
              "problem_id": "p%(problem)d", "run_id": run, "ts": "%(time)sZ", "verdict": None, "score": None,
              "submit_count": None, "test_summary": None}
    result = {"verdict": "WA", "first_error_type": "WA", "score": 75, "total_score": 100, "lang": "cpp",
              "submit_count": 1, "test_summary": {"AC": 3, "WA": 1}, "machine_failure": False,
              "submission_id": "%(number)032x", "problem_hash": "f" * 64, "pending": False,
              "runtime_version": "g++ (Debian 12.2.0-14) 12.2.0"}
    calls = [{"tool": "init_problem"}, *[{"tool": "run_test", "verdict": "AC", "sample_no": 1}] * 2,
             {"tool": "submit_code", **result}]
    visit = "".join(json.dumps({**shared, **call}, separators=",:") + "\n" for call in calls)
    (daemon.state / "runs").mkdir(parents=True, exist_ok=True)
    with open(daemon.state / "runs" / f"{run}.jsonl", "w") as log:
        for number in range(lines // len(calls)):
            time = (START + timedelta(seconds=number)).isoformat(timespec="milliseconds")[:-6]
            log.write(visit % {"problem": number % problems, "number": number, "time": time})


def add_submissions(daemon, run, count, problems, source_bytes=1000):
    """Judged ones. The daemon must have started before, and so made its ledger."""
    with closing(sqlite3.connect(daemon.state / "ledger.sqlite3")) as ledger, ledger:
        ledger.execute("INSERT INTO runs (run_id, model_name, mode, created_at) "
                       "VALUES (?, 'model', 'iterative', 0)", [run])
        ledger.execute("""
            WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT :count)
            INSERT INTO submissions (id, run_id, problem_id, lang, md5, number, submitted_at, state, source)
            SELECT lower(hex(randomblob(16))), :run, 'p' || (n % :problems), 'python3', n, n / :problems + 1,
                   n, 'judged', zeroblob(:bytes) FROM numbers""",
                       {"run": run, "count": count, "problems": problems, "bytes": source_bytes})
        ledger.execute("""
            INSERT INTO verdicts (submission_id, judged_at, final_status, score, total_score, machine_failure,
                                  runtime_version, problem_hash, compile_output, extras, points)
            SELECT id, 0, iif(key % 10, 'WA', 'AC'), 0, 100, 0, '', '', '', '', '' FROM submissions
            WHERE run_id = ?""", [run])


def add_problems(bank, count, tests):
    """p0, p1 and so on, whose files are links to those of one problem."""
    bank.add("model", [("1 2\n", "3\n")] * tests, file_prefix="t", test_point_count=None)
    for number in range(count):
        name = f"p{number}"
        bank.problems[name] = bank.problems["model"]
        os.symlink("model", bank.data_dir / name)
        for suffix in (".md", ".zip"):
            os.symlink("model" + suffix, bank.statement_dir / (name + suffix))
    bank.save()
