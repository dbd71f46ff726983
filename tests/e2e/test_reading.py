"""The tools, for a model without file tools."""

import pytest

from harness import PYTHON_ONLY, SUM_PYTHON


def pages_of(client, problem):
    reply = {"next_offset": 0}
    while "next_offset" in reply:
        reply = client.call("get_problem", problem_id=problem, statement=True, offset=reply["next_offset"])
        yield reply["statement"]


def test_a_long_statement_comes_whole_in_pages_and_starts_the_clock(daemon, ctl):
    statement = '题面 "quoted" \\ \t😀\n' * 3000
    daemon.bank.add("long", statement=statement, samples=[("```\n", "5\n"), ("7" * 9000, "1\n")])
    client = daemon.start(PYTHON_ONLY).client(AGENT_WORKSPACE=None)
    assert "statement" not in client.call("get_problem", problem_id="long")
    assert "statement: true" in client.refusal("get_problem", problem_id="long", offset=5)
    pages = list(pages_of(client, "long"))
    text = "".join(pages)
    assert len(pages) > 5 and statement in text and "````\n```\n````" in text
    assert "9000 bytes in all" in text and "5000000000" not in text
    client.submit("long", SUM_PYTHON)
    assert [row["problem_id"] for row in ctl.json("report")["solve_times"]] == ["long"]


@pytest.mark.parametrize("wrapping", ["```python\n%s```", "\n ```\n%s```\n", "Here:\n```py\n%s```"])
def test_fenced_code_is_refused_at_no_cost(running, wrapping):
    client = running.client()
    for tool in "run_test", "submit_code":
        assert "fence" in client.refusal(tool, problem_id="sum", lang="python3", code=wrapping % SUM_PYTHON)
    assert client.submits_remaining("sum") == 3


def test_a_fence_inside_a_program_is_its_own_affair(running):
    assert running.client().run_test("sum", f'"""\n```\nuse\n```\n"""\n{SUM_PYTHON}')["verdict"] == "AC"


def test_descriptions_follow_the_mode(running):
    def described(mode):
        tools = running.client(MODE=mode).request("tools/list")["tools"]
        return {tool["name"]: tool["description"] for tool in tools}

    assert len(described("one-shot")) == 7
    assert "refused" in described("one-shot")["run_test"]
    assert "refused" not in described("iterative")["run_test"]


def test_skipped_tests_are_explained(daemon):
    daemon.bank.add("stops", stop_at_first_failure=True)
    client = daemon.start(PYTHON_ONLY).client()
    assert "stops at its first failure" in client.submit("stops", "print(0)")["skipped_reason"]
    assert "skipped_reason" not in client.submit("sum", "print(0)")
