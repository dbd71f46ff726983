"""The report's page as a researcher uses it, in Chromium."""

from urllib.parse import urlencode

import pytest

from harness import PYTHON_ONLY, SUM_PYTHON, Daemon
from judgectl import Judgectl
from run_logs import RunLog, write_evaluation
from scripted_chat import WRONG, ChatServer, says, strong_and_weak

MARKUP = "</script><img src=x onerror=alert(1)>"


def script(model, problem, turn):
    if (model, problem) == ("weak", "p1"):
        return says(MARKUP if turn else f"```python\n{WRONG}# {MARKUP}\n```")
    return strong_and_weak(model, problem, turn)


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    """The page of real submissions, and the ids of the strong and the weak run."""
    folder = tmp_path_factory.mktemp("solved")
    with Daemon() as daemon, ChatServer(script) as server:
        for number in range(6):
            daemon.bank.add(f"p{number}")
        reply = Judgectl(folder, daemon.start(PYTHON_ONLY).socket).json(
            "solve", "--url", server.url, "--model", "strong,weak", "--sources", "--transcripts")
    return folder / reply["html"], *reply["run_ids"]


def page_in(folder):
    Judgectl(folder, "no-daemon").run("report", "--runs", ".", "--html", "report.html")
    return folder / "report.html"


@pytest.fixture
def large(tmp_path):
    write_evaluation(tmp_path, models=6, problems=40, repeats=3)
    return page_in(tmp_path)


def test_the_page_says_whether_the_lead_is_real_and_what_its_terms_mean(browser, solved):
    browser.open(solved[0])
    [finding] = browser.texts(".finding")
    assert "strong leads weak by 83.3 points on 6 problems" in finding and "is beyond noise" in finding
    assert browser.rows("#attempts")[0] == ["strong", "iterative", "0.0%", "100.0%"]
    assert browser.rows("#spending")[0] == ["strong", "iterative", "1,800", "120"]
    assert {"AC rate", "Beyond noise", "Untried"} <= set(browser.texts("#terms dt"))


def test_a_result_shows_its_submissions_sources_and_transcript_as_text(browser, solved):
    page, strong, weak = solved
    browser.open(page, "#" + urlencode({"run": strong}))
    browser.follow("#results a.result")
    assert [row[:4] for row in browser.rows("#submissions")] == [["1", "WA", "75.00", "WA 4"],
                                                                 ["2", "AC", "100.00", "–"]]
    assert browser.texts("#sources pre") == [WRONG, SUM_PYTHON]
    browser.open(page, "#" + urlencode({"run": weak, "problem": "p1"}))
    assert browser.texts("#transcript summary") == ["system", "user", "model", "judge", "model"]
    assert browser.texts("#transcript pre")[-1] == MARKUP and MARKUP in browser.texts("#sources pre")[0]
    assert browser.texts("img") == []


def test_a_submission_that_is_being_judged_is_pending(browser, daemon, gate, ctl):
    client = daemon.start({**gate.python_only, "judge": {"batch_timeout_seconds": 1}}).client()
    assert client.call("submit_code", problem_id="sum", lang="python3", code=gate.wait)["pending"]
    ctl.run("report", "--html", "report.html")
    gate.open()
    browser.open(ctl.cwd / "report.html")
    browser.follow(".grid .heat.pending")
    assert browser.texts("#results a.result") == ["pending"]


def test_an_address_outlasts_a_new_report(browser, large):
    browser.open(large)
    browser.follow(".grid tbody tr:nth-child(3) td:nth-child(5) a")
    address, shown = browser.evaluate("() => location.hash"), browser.texts("header")
    RunLog("0-first", "0-best").submit("p000", "AC").write(large.parent)
    browser.open(page_in(large.parent), address)
    assert browser.texts("header") == shown
    browser.open(large, "#run=gone")
    assert browser.texts("h1") == ["Not in this report"]


def test_going_back_finds_the_order_the_filter_and_the_focus(browser, large):
    browser.open(large)
    browser.enter("#runs input", "CHAT  model-b")
    browser.click("#runs th:nth-child(4) button")
    rows = browser.rows("#runs")
    assert sorted(row[0] for row in rows) == [f"model-b-chat-{number}" for number in (1, 2, 3)]
    for go_back in browser.go_back, lambda: browser.follow("header a"):
        browser.follow("#runs tbody a")
        assert browser.focused("e.tagName") == "H1"
        go_back()
        assert browser.rows("#runs") == rows and browser.focused() == rows[0][0]


def test_the_keyboard_reaches_a_cell_in_a_few_stops(browser, large):
    browser.open(large)
    assert sum(browser.each("a, button, input, select", "e.tabIndex >= 0 && !e.disabled")) < 25
    for _ in range(12):
        if not browser.focused("!!e.closest('.grid')"):
            browser.press("Tab")
    problem = browser.focused()
    browser.press("ArrowDown")
    browser.navigate(lambda: browser.press("Enter"))
    assert browser.texts("h1") == [problem] == [browser.focused()]


def test_a_phone_shows_whole_figures_and_the_ends_of_names(browser, large):
    names = [f"organisation/a-rather-long-model-name-instruct-2026-checkpoint-{end}" for end in ("10", "20")]
    for number, name in enumerate(names):
        RunLog(f"long{number}", name).submit("p001", "AC").write(large.parent)
    browser.open(page_in(large.parent), width=360)
    assert set(names) <= set(browser.texts("#leaderboard a"))
    is_cut = "e.getBoundingClientRect().right > 360 || e.scrollWidth > e.clientWidth + 1"
    assert not any(browser.each(".rows td, .figure, .tiles dd, .rows .name, .chart .name", is_cut))
