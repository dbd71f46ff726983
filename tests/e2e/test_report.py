"""judgectl report as text, Markdown and CSV, from folders of logs."""

import csv
import json
import re

import pytest

from judgectl import Judgectl
from run_logs import RunLog, write_small_evaluation

SUMMARY = "[6] Summary by model and mode, with 95% confidence intervals"
RESULTS = "[7] Each run, by problem"
TIMES = "[8] Time from first init_problem to final submission"


@pytest.fixture
def ctl(tmp_path):
    return Judgectl(tmp_path, tmp_path / "no-daemon")


@pytest.fixture
def runs(tmp_path):
    (tmp_path / "runs").mkdir()
    return tmp_path / "runs"


def report(ctl, *words):
    return ctl.text("report", "--runs", "runs", *words)


# Each reader gives the rows of every table, without its column titles or its empty cells.
def read_text(ctl):
    blocks = (block.splitlines() for block in report(ctl).split("\n\n"))
    return {lines[0]: [re.split("  +", line.strip()) for line in lines[2:]] for lines in blocks}


def read_markdown(ctl):
    def cells(line):
        return [re.sub(r"\\(.)", r"\1", cell.strip()) for cell in line[1:-1].split(" |") if cell.strip()]

    blocks = (block.splitlines() for block in report(ctl, "--markdown").split("\n## ")[1:])
    return {lines[0]: [cells(line) for line in lines[4:]] for lines in blocks}


def csv_text(ctl):
    report(ctl, "--csv", "report.csv")
    return (ctl.cwd / "report.csv").read_bytes().decode()


def read_csv(ctl):
    blocks = (block.splitlines() for block in csv_text(ctl).removeprefix("\ufeff").split("\r\n\r\n"))
    tables = ([list(filter(None, row)) for row in csv.reader(lines, strict=True)] for lines in blocks)
    return {rows[0][0]: rows[2:] for rows in tables}


each_format = pytest.mark.parametrize("read", [read_text, read_markdown, read_csv])


@each_format
def test_the_eight_sections(ctl, runs, read):
    write_small_evaluation(runs)
    start = "2026-01-05T09:00:01Z"
    assert {title: [" ".join(row) for row in rows] for title, rows in read(ctl).items()} == {
        "[1] Submissions per problem": ["p1 3 3 1", "p2 4 2 2"],
        "[2] Final result per problem, by model and mode": [
            "p1 alpha agent 2 100.0% 100.00 100.00 AC ×2",
            "p1 beta chat 1 0.0% 50.00 100.00 WA",
            "p2 alpha agent 2 50.0% 80.00 100.00 AC, TLE"],
        "[3] final_status counts": ["AC 3 3", "WA 3 1", "TLE 1 1"],
        "[4] first_error_type counts": ["WA 3 1", "TLE 1 1"],
        "[5] run_test calls per problem": ["p1 0 0 0", "p2 2 2 1"],
        SUMMARY: ["alpha agent 2 2 2 75.0% 19.8% 97.3% 50.0% 90.00 0.00 100.00",
                  "beta chat 1 2 1 0.0% 0.0% 65.8% 0.0% 25.00 0.00 100.00"],
        "[7] Each run": [f"a1 alpha agent 2 100.0% 50.0% 100.00 3 1 {start} 2026-01-05T09:02:02Z",
                         f"a2 alpha agent 2 50.0% 50.0% 80.00 3 1 {start} 2026-01-05T09:02:02Z",
                         f"b1 beta chat 1 0.0% 0.0% 25.00 1 0 {start} 2026-01-05T09:00:08Z"],
        RESULTS: ["a1 p1 AC 100.00 1 0 first AC", "a1 p2 AC 100.00 2 1", "a2 p1 AC 100.00 1 0 first AC",
                  "a2 p2 TLE 60.00 2 1", "b1 p1 WA 50.00 1 0"],
        TIMES: ["a1 alpha agent p1 30.0 AC", "a1 alpha agent p2 90.0 AC", "a2 alpha agent p1 30.0 AC",
                "a2 alpha agent p2 90.0 TLE", "b1 beta chat p1 7.0 WA"],
        "Problems without a submission, over all runs": ["beta chat 1 0"],
        "pass@k over repeated runs": ["alpha agent 1 75.0%", "alpha agent 2 100.0%"],
        "Score after each attempt": ["alpha agent 1 50.0% 60.00", "alpha agent 2 75.0% 90.00"],
        "Compiler versions": ["cpp g++ 12.2.0 7"]}


@each_format
def test_an_empty_folder_has_every_section(ctl, runs, read):
    tables = read(ctl)
    assert [title[1] for title in tables] == list("123456778") and not any(tables.values())


@each_format
def test_a_judge0_mcp_log_with_missing_fields_and_a_torn_last_line(ctl, runs, read):
    caller = {"run_id": "old", "model_name": "旧模型", "mode": "agent", "tool": "submit_code"}
    lines = [{**caller, "ts": "2025-03-01T10:00:00+08:00", "tool": "init_problem", "problem_id": "p1"},
             {**caller, "ts": "2025-03-01T10:01:00.250000+08:00", "problem_id": "p1", "verdict": "AC"},
             {**caller, "problem_id": "p2", "verdict": "AC", "score": 75, "test_summary": "AC:3 WA:1"},
             {"tool": "submit_code", "problem_id": "p3", "verdict": "pending"},
             {**caller, "problem_id": "p2", "verdict": "AC", "score": 100}]
    whole = "\r\n".join(json.dumps(line, ensure_ascii=False) for line in lines).encode()
    (runs / "old.jsonl").write_bytes(whole[:whole.rindex("模".encode()) + 1])
    tables = read(ctl)
    assert tables[RESULTS] == [["old", "p1", "AC", "100.00", "1", "0", "first AC"],
                               ["old", "p2", "WA", "75.00", "1", "0"], ["old", "p3", "1", "0"]]
    assert tables[SUMMARY][0][:6] == ["旧模型", "agent", "1", "3", "2", "33.3%"]
    assert tables[TIMES] == [["old", "旧模型", "agent", "p1", "60.3", "AC"]]
    assert tables["Pending results"] == [["old", "p3"]]
    assert tables["Damaged logs"] == [["old", "1", "5"]]


@each_format
def test_quoted_scores_count_and_numeric_names_stay(ctl, runs, read):
    log = RunLog("r", "m").call("submit_code", "1001", verdict="WA", score="12.5", total_score="50")
    log.call("submit_code", "1002", verdict="WA", score="inf").write(runs)
    assert [row[:4] for row in read(ctl)[RESULTS]] == [["r", "1001", "WA", "12.50"],
                                                       ["r", "1002", "WA", "0.00"]]


@each_format
def test_a_name_cannot_leave_its_cell(ctl, runs, read):
    RunLog("r", 'a|b\\|","c\r\n\x1b[2J\u202e').submit("p", "AC").write(runs)
    assert read(ctl)[SUMMARY][0][:2] == ['a|b\\|","c\ufffd\ufffd\ufffd[2J\ufffd', "agent"]


def test_markdown_escapes_markup_and_links(ctl, runs):
    RunLog("r", "<b>![x](http://a.test) `*_c_*` www.a.test snake_case").submit("p", "AC").write(runs)
    escaped = r"| \<b\>!\[x\](http\://a.test) \`\*\_c\_\*\` www\.a.test snake_case |"
    assert escaped in report(ctl, "--markdown")


def test_csv_has_a_bom_crlf_and_bare_figures(ctl, runs):
    write_small_evaluation(runs)
    text = csv_text(ctl)
    assert text.startswith("\ufeff") and text.count("\n") == text.count("\r\n")
    assert '\r\n"p1","beta","chat",1,0.0%,50.00,100.00,"WA"\r\n' in text


def test_csv_keeps_excel_from_evaluating_names(ctl, runs):
    marked = ["=1+1", "+a", "-a", "@SUM(A1)", " =a", '"=a', "＝a", "007", "3.10", "1-2", "12e3", "1" * 12]
    cells = {**{name: "'" + name for name in marked}, "\t=a": "\ufffd=a", "a;=b": "a;'=b",
             **{name: name for name in ("gpt-4.1", "1001", "e5", "a=b")}}
    for number, name in enumerate(cells):
        RunLog(f"r{number:02}", name, name).submit(name, "AC").write(runs)
    tables = read_csv(ctl)
    assert [row[1:3] for row in tables["[7] Each run"]] == [[cell, cell] for cell in cells.values()]
    assert [row[1] for row in tables[RESULTS]] == list(cells.values())
