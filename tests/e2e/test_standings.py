"""Declared problems, and the figures that compare models."""

import pytest

from harness import PYTHON_ONLY, SUM_PYTHON
from judgectl import Judgectl
from run_logs import RunLog


def report_of(folder, *words):
    return Judgectl(folder, "no-daemon").json("report", "--runs", folder, *words)


def declaring(run, model, problems):
    return RunLog(run, model).call("declare", event="declare", problem_ids=list(problems))


def test_a_run_scores_the_same_beside_any_other(daemon, ctl):
    for problem in ("a1", "a2", "a3", "a4"):
        daemon.bank.add(problem)
    daemon.start(PYTHON_ONLY)
    [run] = ctl.json("run", "create", "--model", "m", "--problem", "a?")["runs"]
    client = daemon.client(RUN_ID=run["run_id"], RUN_TOKEN=run["token"], MODEL_NAME="m")
    client.submit("a1", SUM_PYTHON)
    [alone] = ctl.json("report")["summary"]
    assert alone.items() >= {"ac_rate": 0.25, "problems": 4, "untried": 3}.items()

    daemon.client().submit("sum", SUM_PYTHON)
    client.submit("sum", SUM_PYTHON)
    report = ctl.json("report")
    assert alone in report["summary"]
    assert [row["problem_id"] for row in report["undeclared_work"]] == ["sum"]

    ctl.run("run", "reset", run["run_id"])
    assert ctl.json("report", "--model", "m")["summary"][0]["untried"] == 4


def test_a_paired_interval_shows_a_lead_that_two_intervals_hide(tmp_path):
    problems = [f"p{number}" for number in range(40)]
    for model, solved in (("a", 26), ("b", 20)):
        log = declaring(model, model, problems)
        for number, problem in enumerate(problems):
            log.submit(problem, "AC" if number < solved else "WA")
        log.write(tmp_path)
    report = report_of(tmp_path)
    first, second = (row["ac_rate_ci95"] for row in report["summary"])
    [row] = report["comparisons"]
    assert first[0] < second[1] and row["beyond_noise"]
    # scipy.stats.ttest_rel(a, b).confidence_interval()
    assert row["difference_ci95"] == pytest.approx([0.03435, 0.26565], abs=1e-4)
    assert (row["difference"], row["wins"], row["losses"]) == (0.15, 6, 0)


def test_only_shared_problems_and_one_mode_are_compared(tmp_path):
    declaring("a", "a", "pqr").submit("p", "AC").submit("q", "AC").write(tmp_path)
    declaring("b", "b", "qrs").submit("q", "AC").submit("r", "AC").write(tmp_path)
    RunLog("c", "c", "chat").submit("q", "AC").write(tmp_path)
    [row] = report_of(tmp_path)["comparisons"]
    assert row.items() >= {"model_a": "b", "problems": 2, "difference": 0.5, "beyond_noise": False}.items()


def test_pass_at_k_and_the_score_after_each_attempt(tmp_path):
    declaring("1", "m", "pq").submit("p", "WA", 5).submit("p", "AC").write(tmp_path)
    declaring("2", "m", "pq").submit("p", "AC").submit("p", "WA", 2).write(tmp_path)
    declaring("3", "m", "pq").submit("q", "AC").write(tmp_path)
    [row] = report_of(tmp_path)["summary"]
    assert row["pass_at_k"] == pytest.approx({"1": 1 / 3, "2": 2 / 3, "3": 1}, abs=1e-4)
    assert [each["mean_score"] for each in row["after_attempts"]] == pytest.approx([250 / 6, 220 / 6], 1e-3)


def test_winning_every_problem_is_no_less_sure_than_tying_one(tmp_path):
    for model, verdicts in (("a", "AC AC AC AC AC"), ("b", "WA WA WA WA WA"), ("c", "AC WA WA WA WA")):
        log = RunLog(model, model)
        for problem, verdict in zip("pqrst", verdicts.split()):
            log.submit(problem, verdict)
        log.write(tmp_path)
    rows = {row["model_b"]: row for row in report_of(tmp_path)["comparisons"] if row["model_a"] == "a"}
    assert rows["b"]["difference_ci95"][0] > rows["c"]["difference_ci95"][0] > 0
    assert rows["c"]["score_difference_ci95"][1] == 100
