"""What judgectl eval does around the judging: chat replies, breakdowns, intervals and comparisons."""

import hashlib
import json

import pytest

from benchmark_sets import ADD_BODY, ADD_FUNCTION, ADD_PROGRAM, humaneval, jsonl, livecodebench
from evaluating import GENEROUS, bodies, evaluate, expect, results_in, write
from judgectl import Judgectl


@pytest.fixture
def ctl(running, tmp_path):
    return Judgectl(tmp_path, running.socket)


def test_code_is_taken_out_of_replies_only_when_asked(ctl):
    reply = f"Here:\n```python\n{ADD_FUNCTION}```\nUse it so:\n```python\nprint(add(1, 2))\n```"
    expect(ctl, humaneval(), [(reply, "RE")])
    assert "--extract" in evaluate(ctl)["warnings"][0]
    results = expect(ctl, humaneval(), [
        (reply, "AC"), (reply.replace("\n", "\r\n"), "AC"), (ADD_BODY, "AC"), (f"```\n{ADD_BODY}", "AC"),
        (f"<think>{reply}</think>```py\ndef add(a, b): return 0\n```", "WA"), (f"<think>{reply}", "CE"),
        (f"{ADD_BODY}```\nThat is all.", "AC"),
        (f"```python\nfrom __future__ import annotations\n{ADD_FUNCTION}```", "AC"),
        ("```cpp\nint main() {}\n```", "CE")], "--extract", *GENEROUS)
    assert results[0]["extracted"] == ADD_FUNCTION


def test_a_null_fails_and_other_keys_pass_through(ctl):
    extras = {"model": "a", "seed": 10 ** 30, "usage": {"tokens": [1, None]}, "note": None}
    write(ctl, [humaneval()], [])
    (ctl.cwd / "samples").write_text(json.dumps(
        [{**sample, **extras, "passed": "maybe"} for sample in bodies([ADD_BODY, None])], indent=2))
    summary = evaluate(ctl)
    assert summary["pass_at_k"] == {"1": 0.5} and "null in 1 sample" in summary["warnings"][0]
    right, null = results_in(ctl)
    assert right.items() >= {**extras, "passed": True, "sample_passed": "maybe"}.items()
    assert (null["completion"], null["passed"]) == (None, False)


def test_livecodebench_in_several_files_with_its_breakdown(ctl):
    for number, (difficulty, date) in enumerate([("easy", "2024-07-31T00:00:00"),
                                                 ("hard", "2024-08-01T00:00:00"),
                                                 ("hard", "2024-08-09T12:00:00")]):
        (ctl.cwd / f"test{number}").write_text(jsonl([{**livecodebench(f"q{number}", [("1 2", "3")], []),
                                                       "difficulty": difficulty, "contest_date": date}]))
    (ctl.cwd / "samples").write_text(jsonl(
        {"question_id": f"q{number}", "code_list": [code, ""], "output_list": ["x", "y"]}
        for number, code in enumerate([ADD_PROGRAM, ADD_PROGRAM, ""])))

    def scores(*options):
        summary = ctl.json("eval", "test0", "test1", "test2", "samples", "--out", "out", *GENEROUS, *options)
        return {value: each["pass_at_k"]["1"]
                for groups in summary["by"].values() for value, each in groups.items()}

    assert scores() == {"easy": 0.5, "hard": 0.25}
    assert scores("--by", "contest_date") == {"2024-07": 0.5, "2024-08": 0.25}
    assert scores("--by", "output_list", "--where", "difficulty=hard") == {"x": 0.5, "y": 0}
    assert scores("--start-date", "2024-08-01", "--end-date", "2024-08-09") == {"hard": 0.5}
    for options, complaint in ((("--by", "modle"), '"modle"'),
                               (("--where", "difficulty=x"), "No sample is left"),
                               (("--end-date", "1.8.2024"), "such as"),
                               (("--lang", "cpp"), "its own language")):
        assert complaint in ctl.error("eval", "test0", "test1", "test2", "samples", *options)[1]


def test_pass_at_k_has_wilsons_interval(ctl):
    write(ctl, map(humaneval, range(10)), [bodies([ADD_BODY if n < 8 else None], n)[0] for n in range(10)])
    assert evaluate(ctl)["intervals"]["1"] == pytest.approx([0.4901625, 0.9433178])


def test_two_result_files_are_compared_in_pairs(ctl):
    for name, form, passing, count in ("a", "Mbpp/{}", range(30), 40), ("b", "{}", range(1, 24), 41):
        (ctl.cwd / name).write_text(jsonl(
            {"task_id": form.format(n), "passed": n in passing} for n in range(count)))
    compared = ctl.json("compare", "a", "b")
    assert (compared["tasks"], compared["difference"]) == (40, pytest.approx(0.175))
    assert compared["interval"] == pytest.approx([0.05193, 0.29807], abs=1e-4)  # as scipy's ttest_rel has it
    assert [each["task_id"] for each in compared["differing"]] == [f"Mbpp/{n}" for n in (0, *range(24, 30))]
    assert "1 task that only b has" in compared["warnings"][0]
    assert "a leads beyond noise" in ctl.text("compare", "a", "b")
    assert "may be noise" in ctl.text("compare", "a", "a")
    assert "smaller --k" in ctl.error("compare", "a", "b", "--k", "2")[1]


def test_older_results_are_resumed_where_the_rules_are_the_same(ctl):
    task = livecodebench("a", [("1 2", "3")], [])
    write(ctl, [task], [{"question_id": "a", "code_list": [ADD_PROGRAM, ""]}])
    of_task = hashlib.sha256(json.dumps(task).encode()).hexdigest()
    fingerprint = hashlib.sha256(f"{of_task} 0 false {ADD_PROGRAM}".encode()).hexdigest()[:16]
    (ctl.cwd / "out").write_text(
        f'{{"format":1,"task_id":"a","passed":true,"fingerprint":"{fingerprint}"}}\n')
    summary = evaluate(ctl, "--k", "1")
    assert (summary["resumed"], summary["passed"]) == (1, 1) and "were resumed" in summary["warnings"][0]
