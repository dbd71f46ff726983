"""judgectl solve, against scripted models."""

import json
import subprocess
import threading

import pytest

from harness import PYTHON_ONLY, SUM_PYTHON, TIMEOUT, Daemon, wait_until
from judgectl import Judgectl
from scripted_chat import WRONG, ChatServer, calls, fault, in_turn, says, strong_and_weak, submits

FENCED = f"```python\n{SUM_PYTHON}```"


@pytest.fixture(scope="module")
def judge():
    with Daemon() as daemon:
        for problem in ("sum", "p0", "p1", "p2", "p3", "p4", "p5"):
            daemon.bank.add(problem)
        daemon.bank.add("long", statement="".join(f"Line {number} of “many”.\n" for number in range(2000)))
        yield daemon.start({**PYTHON_ONLY, "locale": "en"})


@pytest.fixture
def ctl(judge, tmp_path):
    return Judgectl(tmp_path, judge.socket)


def solve(ctl, server, *words, model="m", problem="sum", status=0):
    return ctl.json("solve", "--url", server.url + "/v1", "--model", model, "--problem", problem, *words,
                    status=status)


def test_one_command_compares_two_models(ctl):
    with ChatServer(strong_and_weak) as server:
        reply = solve(ctl, server, "--repeats", "2", "--price", "strong=1000,2000", model="weak,strong",
                      problem="p?")
        asked = len(server.received)
        text = ctl.text("solve", "--url", server.url, "--model", "weak,strong", "--problem", "p?",
                        "--repeats", "2")
        assert len(server.received) == asked
    strong, weak = reply["summary"]
    assert strong.items() >= {"model": "strong", "runs": 2, "ac_rate": 1, "first_ac_rate": 0,
                              "prompt_tokens": 3600, "completion_tokens": 240, "cost": 4.08}.items()
    assert [row["mean_score"] for row in strong["after_attempts"]] == [75, 100]
    assert (weak["cost"], weak["pass_at_k"]) == (None, pytest.approx({"1": 1 / 6, "2": 1 / 6}, abs=1e-4))
    [row] = reply["comparisons"]
    assert row.items() >= {"model_a": "strong", "problems": 6, "wins": 5, "beyond_noise": True}.items()
    assert reply["endings"] == {"solved": 14, "stopped": 10}
    assert "83.3 points above weak on 6 problems" in text and "4.08" in text and "24 of them had" in text
    assert "I give up." not in (ctl.cwd / "solve" / "report.html").read_text()


def test_a_conversation_starts_with_the_whole_problem_and_the_seven_tools(judge, ctl):
    with ChatServer(in_turn()) as server:
        reply = solve(ctl, server, "--mode", "one-shot", "--set", "temperature=0.5", "--set", "tier=flex",
                      problem="long")
    [request] = [each.json for each in server.received]
    task = request["messages"][1]["content"]
    assert all(f"Line {number} of “many”.\n" in task for number in range(2000)) and "2 3" in task
    listed = judge.client(MODE="one-shot", AGENT_WORKSPACE=None).request("tools/list")["tools"]
    assert [tool["function"] for tool in request["tools"]] == [
        {"name": tool["name"], "description": tool["description"], "parameters": tool["inputSchema"]}
        for tool in listed]
    assert (request["temperature"], request["tier"]) == (0.5, "flex")
    assert reply["summary"][0].items() >= {"problems": 1, "untried": 1, "ac_rate": 0}.items()


def test_wrong_calls_are_explained_and_cost_nothing(ctl):
    program = {"problem_id": "sum", "lang": "python3", "code": SUM_PYTHON}
    wrong = {"There is no tool": ("run_create", {}), "not a JSON object": ("submit_code", '{"code": '),
             "only about the problem sum": ("submit_code", {**program, "problem_id": "p0"}),
             "no workspace": ("init_problem", {"problem_id": "sum"}), "one-shot": ("run_test", program),
             "Markdown fence": ("submit_code", {**program, "code": FENCED}),
             "cobol": ("submit_code", {**program, "lang": "cobol"})}
    with ChatServer(in_turn(calls(*wrong.values()), submits("sum"))) as server:
        assert solve(ctl, server, "--mode", "one-shot")["endings"] == {"solved": 1}
    for words, told in zip(wrong, server.told(), strict=True):
        assert words in told


@pytest.mark.parametrize("choices, ending, submissions", [
    ([says(f"{FENCED}\nIt prints:\n```\n5\n```")], "solved", 1),
    ([says(f"```\n{SUM_PYTHON}```")], "solved", 1),
    ([says(f"<think>```python\n{WRONG}```</think>{FENCED}")], "solved", 1),
    ([says(f"```py\n{WRONG}```"), says(FENCED)], "solved", 2),
    ([says(f"```py\n{WRONG}```")] * 9, "stopped", 1),
    ([says("```cobol\nSTOP RUN.\n```"), says(FENCED)], "solved", 1),
    ([submits("sum", FENCED), says(FENCED)], "solved", 1),
    ([says("Given:\n```\n2 3\n```")], "stopped", 0),
    ([says(FENCED[:-9], "length")], "token_limit", 0),
    ([submits("sum", WRONG), says(f"I sent:\n```python\n{WRONG}#\n```")], "stopped", 1),
    ([submits("sum", WRONG + "#" * number) for number in range(9)], "no_submissions_left", 3),
    ([calls(("list_problems", ""))] * 30, "turn_limit", 0),
    ([submits("sum", WRONG), fault(400, "This model's maximum context length is 9")], "context_full", 1),
])
def test_how_a_conversation_ends(ctl, choices, ending, submissions):
    with ChatServer(in_turn(*choices)) as server:
        [run] = solve(ctl, server)["run_ids"]
    [result] = ctl.json("report", "--run", run)["run_results"]
    assert (result["ending"], result["submissions"]) == (ending, submissions)


def test_the_token_budget_covers_the_conversation(ctl):
    with ChatServer(lambda *_: calls(("list_problems", {}))) as server:
        assert solve(ctl, server, "--max-tokens", "25")["endings"] == {"token_limit": 1}
    assert [each.json["max_completion_tokens"] for each in server.received] == [25, 15, 5]


def test_without_tools_none_are_offered(ctl):
    with ChatServer(in_turn(says(FENCED))) as server:
        assert solve(ctl, server, "--no-tools")["endings"] == {"solved": 1}
    assert b"tools" not in server.received[0].body and b"submit_code" not in server.received[0].body


FAULTS = [fault(429, **{"Retry-After": "1"}), fault(503), (200, "<html>a proxy's page</html>"),
          (200, '{"choices": []}'), (200, '{"choices"', {"Content-Length": 99}), says("", "content_filter"),
          says(None, None), says("", "tool_calls"), {**says("So"), "error": {"code": 502}}]


@pytest.mark.parametrize("failure", FAULTS)
def test_a_passing_fault_is_waited_out(ctl, failure):
    answers = iter([failure, submits("sum")])
    with ChatServer(lambda *_: next(answers)) as server:
        [row] = solve(ctl, server)["summary"]
    assert (row["ac_rate"], row["prompt_tokens"]) == (1, 100)


@pytest.mark.parametrize("failure", FAULTS[1:] + [fault(400), fault(422)])
def test_a_lasting_fault_is_not_scored_and_the_next_command_goes_on(ctl, failure):
    def script(model, problem, turn):
        return failure if (problem, turn) == ("p1", 1) else strong_and_weak("strong", problem, turn)

    with ChatServer(script) as server:
        reply = solve(ctl, server, "--retries", "1", problem="p[01]", status=1)
    assert reply["summary"][0].items() >= {"ac_rate": 1, "problems": 1, "interrupted": 1}.items()
    with ChatServer(lambda _, problem, turn: submits(problem)) as server:
        [row] = solve(ctl, server, problem="p[01]")["summary"]
    assert len(server.received) == 1
    assert row.items() >= {"ac_rate": 1, "problems": 2, "interrupted": 0, "prompt_tokens": 600}.items()


def test_a_refused_key_stops_at_once_and_is_shown_nowhere(judge, ctl):
    key = "sk-secret-0123456789"
    (ctl.cwd / "key").write_text(f"\ufeff{key}\r\n")
    with ChatServer(lambda *_: fault(401, f"Wrong key: {key}")) as server:
        done = ctl.run("solve", "--url", server.url, "--model", "m", "--key-file", "key", "--jobs", "1",
                       status=1)
    assert [each.headers["Authorization"] for each in server.received] == [f"Bearer {key}"]
    assert "8 conversations broke off" in done.stdout and "Check --key-file" in done.stdout
    stored = [*(ctl.cwd / "solve").rglob("*.*"), *judge.state.rglob("*.jsonl")]
    assert key not in done.stdout + done.stderr + "".join(p.read_text() for p in stored if p.is_file())


def test_a_failure_of_the_judge_is_not_scored(daemon, tmp_path):
    daemon.start(PYTHON_ONLY)
    (daemon.bank.data_dir / "sum" / "sum3.ans").unlink()
    with ChatServer(in_turn(submits("sum"))) as server:
        done = Judgectl(tmp_path, daemon.socket).run("solve", "--url", server.url, "--model", "m", "--json",
                                                     status=1)
    assert json.loads(done.stdout)["summary"] == [] and len(server.received) == 1


@pytest.mark.parametrize("answered", [0, 3, 8])
def test_a_killed_command_resumes_to_the_same_figures(ctl, answered):
    words = ["--model", "strong,weak", "--problem", "p[0-2]", "--jobs", "1"]
    with ChatServer(strong_and_weak) as server:
        whole = ctl.json("solve", "--url", server.url, *words, "--out", "whole")
        needed = len(server.received)
    killed = threading.Event()

    def script(*asked):
        if len(server.received) > answered:
            killed.wait(TIMEOUT)
        return strong_and_weak(*asked)

    with ChatServer(script) as server:
        with subprocess.Popen([ctl.program, "solve", "--url", server.url, *words], cwd=ctl.cwd,
                              env=ctl.env) as process:
            wait_until(lambda: len(server.received) > answered, "the request that is left open")
            assert ctl.error("solve", "--url", server.url, *words)[0] == "busy"
            process.kill()
        killed.set()
        run_ids = [run["run_id"] for run in json.loads((ctl.cwd / "solve/plan.json").read_text())["runs"]]
        assert [ctl.json("report", "--run", run)["runs"][0]["untried"] for run in run_ids] == [0, 0]
        resumed = ctl.json("solve", "--url", server.url, *words)
    assert len(server.received) == needed + 1
    assert (resumed["summary"], resumed["comparisons"]) == (whole["summary"], whole["comparisons"])


def test_a_submission_whose_line_was_torn_is_not_made_twice(ctl):
    with ChatServer(in_turn(submits("sum"))) as server:
        first = solve(ctl, server, "--mode", "one-shot")
        [path] = (ctl.cwd / "solve").glob("transcripts/*/sum.jsonl")
        opening, reply, result, _ = path.read_text().splitlines(keepends=True)
        path.write_text(opening + reply + result[:30])
        again = solve(ctl, server, "--mode", "one-shot")
    assert (again["summary"], again["endings"]) == (first["summary"], {"solved": 1})
    assert len(server.received) == 1 and path.read_text().startswith(opening + reply + result)


def test_other_settings_make_other_runs(ctl):
    with ChatServer(in_turn(submits("sum"))) as server:
        ids = [solve(ctl, server, *words)["run_ids"]
               for words in ([], ["--set", "temperature=1"], ["--repeats", "2"])]
    assert ids[0] != ids[1] and ids[2][:1] == ids[0] and len(server.received) == 3


def test_a_label_keeps_settings_apart(ctl):
    with ChatServer(in_turn(submits("sum"))) as server:
        assert solve(ctl, server, "--label", "hot")["summary"][0]["model"] == "m hot"
    assert server.received[0].json["model"] == "m"


def test_a_limit_that_the_context_cannot_hold_is_left_out(ctl):
    answers = iter([submits("sum", WRONG), fault(400, "its context length is only 9"), submits("sum")])
    with ChatServer(lambda *_: next(answers)) as server:
        assert solve(ctl, server, "--set", "max_tokens=99")["endings"] == {"solved": 1}
    assert ["max_tokens" in each.json for each in server.received] == [True, True, False]


@pytest.mark.parametrize("words, cause", [
    (["--problem", "absent"], "No working problem"), (["--mode", "chat"], "iterative or one-shot"),
    (["--price", "other=1,2"], "--price"), (["--set", "stream=true"], "stream"),
    (["--repeats", "0"], "--repeats"), (["--key-file", "absent"], "absent")])
def test_wrong_options_are_refused_before_any_request(ctl, words, cause):
    with ChatServer(in_turn()) as server:
        assert cause in ctl.error("solve", "--url", server.url, "--model", "m", *words)[1]
    assert server.received == []
