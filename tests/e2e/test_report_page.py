"""The page of judgectl report --html, in Chromium. A script or policy error fails any test."""

from urllib.parse import urlencode

import pytest

from judgectl import Judgectl
from run_logs import RunLog, write_evaluation, write_small_evaluation

HOSTILE = '</script><!--<script>alert(1)</script><img src=x onerror=alert(2)>"\'&amp;{{data}}${alert(3)}\\模型'


def views(run, model, mode, problem):
    names = [{}, {"run": run}, {"model": model, "mode": mode}]
    return ["#" + urlencode({**some, **more}) for some in names for more in ({}, {"problem": problem})]


@pytest.fixture
def runs(tmp_path):
    (tmp_path / "runs").mkdir()
    return tmp_path / "runs"


def page_of(runs, *filters):
    Judgectl(runs.parent, "no-daemon").run("report", "--runs", runs, "--html", "report.html", *filters)
    return runs.parent / "report.html"


@pytest.fixture
def small(browser, runs):
    write_small_evaluation(runs)
    browser.open(page_of(runs))
    return browser


def marks(browser, selector, *names):
    """The CSS variables that place or colour each element."""
    return browser.each(selector, f"{list(names)}.map(name => e.style.getPropertyValue('--' + name))"
                                  ".map(value => value ? +Number(value).toFixed(3) : null)")


def test_leaderboard(small):
    assert small.rows("#leaderboard") == [
        ["1", "alpha", "agent", "75.0%", "19.8% – 97.3%", "50.0%", "90.00", "0.00 – 100.00", "2", "0", "2"],
        ["2", "beta", "chat", "0.0%", "0.0% – 65.8%", "0.0%", "25.00", "0.00 – 100.00", "2", "1", "1"]]
    assert marks(small, "#leaderboard .whisker", "from", "to") == [[0.198, 0.973], [0, 0.658]]
    drawn = small.each("#leaderboard .bar", "e.offsetWidth / e.parentNode.offsetWidth")
    assert drawn == pytest.approx([0.75, 0], abs=0.01)


def test_equal_figures_share_a_rank(browser, runs):
    for model, verdict in (("a", "AC"), ("b", "AC"), ("c", "WA")):
        RunLog(model, model).submit("p", verdict).write(runs)
    browser.open(page_of(runs))
    assert [row[0] for row in browser.rows("#leaderboard")] == ["1", "1", "3"]


def test_heat_map_tells_no_result_from_failure(small):
    assert marks(small, ".grid .heat", "share") == [[1], [0.5], [0], [None]]
    small.enter("#heat-map select", "mean score")
    assert marks(small, ".grid .heat", "share") == [[1], [0.8], [0.5], [None]]


def test_charts(small):
    assert small.each("#verdicts .stack", "[...e.children].map(part => part.title)") == [
        ["AC: 3", "TLE: 1"], ["WA: 1", "no result: 1"]]
    assert small.texts("#times .figure") == ["30 s", "–", ""]
    assert small.texts("#times .axis span") == ["10 s", "1 min", "10 min"]
    assert marks(small, "#times .whisker", "from", "to") == [[0.268, 0.537]]  # log 3 and log 9, of log 60
    assert small.texts("#statuses .row") == ["AC3 of 3", "WA1 of 3", "TLE1 of 1"]


def test_drill_down_from_a_cell_to_a_run_and_back(small):
    small.click("#runs th:nth-child(6) button")
    small.click("#runs th:nth-child(6) button")
    small.follow(".grid tbody td:nth-child(3) a")
    assert [row[:3] for row in small.rows("#results")] == [["a1", "AC", "100.00"], ["a2", "TLE", "60.00"]]
    small.follow("#results tr:nth-child(2) a")
    assert small.texts("h1") == ["a2"]
    assert small.rows("#results") == [["p1", "AC", "100.00", "1", "0", "30 s", "first AC"],
                                      ["p2", "TLE", "60.00", "2", "1", "1.5 min", ""]]
    small.follow("header a")
    assert [row[0] for row in small.rows("#runs")] == ["b1", "a2", "a1"]


def test_hostile_names_stay_text_and_load_nothing(browser, runs):
    run = HOSTILE.replace("/", "")
    log = RunLog(run, HOSTILE, HOSTILE).call("init_problem", HOSTILE)
    log.call("submit_code", HOSTILE, verdict="WA", submission_id=HOSTILE, first_error_type=HOSTILE,
             lang=HOSTILE, runtime_version=HOSTILE).write(runs)
    RunLog("other", "__proto__").submit("constructor", "WA").write(runs)
    page = page_of(runs)
    for fragment in views(run, HOSTILE, HOSTILE, HOSTILE):
        browser.open(page, fragment)
        assert HOSTILE in browser.texts("a.name")
        assert browser.each("script, img", "e.type") == ["application/json", "application/json", "module"]
        requests = browser.seen("Network.requestWillBeSent")
        assert [sent["request"]["url"] for sent in requests] == [page.as_uri()]


def test_long_names_do_not_widen_the_page(browser, runs):
    RunLog("r" * 200, "m" * 5000, "o" * 5000).submit("p" * 5000, "AC").write(runs)
    page = page_of(runs)
    for fragment in views("r" * 200, "m" * 5000, "o" * 5000, "p" * 5000):
        browser.open(page, fragment, width=420)
        assert browser.each("html", "e.scrollWidth - e.clientWidth") == [0], fragment


def test_a_large_report_is_paged_and_filtered(browser, runs):
    write_evaluation(runs, models=14, problems=70, repeats=1)
    browser.open(page_of(runs))
    assert len(browser.texts(".grid .heat")) == 25 * 60
    browser.click("#runs .pager button:last-child")
    assert browser.texts("#runs a") == ["model-m-chat-1", "model-n-agent-1", "model-n-chat-1"]
    assert browser.each("#runs .pager button", "e.disabled") == [False, True]
    browser.enter("#runs input", "MODEL-C")
    assert browser.texts("#runs a") == ["model-c-agent-1", "model-c-chat-1"]


def test_logs_without_times_results_or_an_end(browser, runs):
    (runs / "idle.jsonl").write_text('{"tool": "list_problems"}\n')
    (runs / "old.jsonl").write_text('{"tool": "submit_code", "problem_id": "p", "pending": true}\n{"to')
    page = page_of(runs)
    for fragment in views("old", "unknown", "unknown", "p") + ["#run=idle", "#run=length", "#runs.page=x"]:
        browser.open(page, fragment)
        [text] = browser.texts("main")
        assert text and not any(word in text for word in ("NaN", "null", "undefined")), fragment
    assert browser.texts("nav button")[:2] == ["Pending results: 1", "Damaged logs: 1"]
    assert browser.rows("#list-1") == [["old", "1", "2", ""]]


def test_a_report_on_nothing_says_so(browser, runs):
    browser.open(page_of(runs))
    assert "No run has worked on a problem." in browser.texts("p")
    write_small_evaluation(runs)
    browser.open(page_of(runs, "--problem", "absent"))
    assert "No run has worked on a problem." in browser.texts("p") and len(browser.rows("#runs")) == 3
