"""With JUDGED_TEST_STRICT=1, as in CI and in the guests, a skip that is not listed here is a failure."""

import os
import re

import pytest

EXPECTED_SKIPS = (
    r"it is too heavy for a slowed machine",
    r"on cgroup v2 the daemon starts in a scope of its own",
    # Data sets are not in the repository. Where their folder exists, it may lack only this one.
    r"no folder of data sets: .*",
    r"no neuro-oj-problems data: .*",
    # Debian has no pyarrow, and its scipy cannot be installed beside the Boost that the build needs.
    r"no Python from conda-forge: .*",
    r"no folder of clients: set JUDGED_TEST_CLIENTS",
)


def fail_if_unexpectedly_skipped(report):
    if not report.skipped or os.environ.get("JUDGED_TEST_STRICT") != "1":
        return
    if hasattr(report, "wasxfail"):
        reason = f"xfail {vars(report).pop('wasxfail')}"
    else:
        reason = report.longrepr[2].removeprefix("Skipped: ")
    if not any(re.fullmatch(pattern, reason) for pattern in EXPECTED_SKIPS):
        report.outcome = "failed"
        report.longrepr = f"Unexpected skip: {reason}\nRemove its cause, or list it in tests/conftest.py."


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_if_unexpectedly_skipped((yield).get_result())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report():
    fail_if_unexpectedly_skipped((yield).get_result())
