"""Fixtures shared by the end-to-end tests."""

import os
import shutil

import pytest

pytest.register_assert_rewrite("evaluating", "harness", "judgectl", "scripted_chat")

from browser import Browser  # noqa: E402
from gate import Gate  # noqa: E402
from harness import PYTHON_ONLY, SKIP_HEAVY, Daemon  # noqa: E402  (must follow the registration)
from judgectl import Judgectl  # noqa: E402

# These files may run beside each other. The rest measure time, or look at the whole host, or change it.
PARALLEL = {f"test_{name}.py" for name in """
    admin api_languages bad_input bank checks class config containment eval eval_daily eval_import eval_sets
    figures graders hostile_client import import_again import_formats import_graders import_keys
    import_neuro_oj import_scores install isolation judge0 judge0_sdk judge0_store judgectl languages launcher
    levels lost_files malformed_input mcp_http mcp_wire migrate official_clients pack packages python_client
    python_client_faults python_client_reading python_recursion reading rejudge report report_page
    report_page_use rules run_job serve shortcuts skips solve standings system_calls toolchains tools verify
    verify_tests waiting_calls waiting_faults workspace
    """.split()}


def pytest_sessionstart():
    if os.geteuid() != 0:
        raise pytest.UsageError("the end-to-end tests start judged, which needs root: run them with sudo")


def pytest_itemcollected(item):
    if item.path.name in PARALLEL:
        item.add_marker(pytest.mark.parallel)
    if SKIP_HEAVY and item.get_closest_marker("heavy"):
        item.add_marker(pytest.mark.skip(reason="it is too heavy for a slowed machine"))


@pytest.fixture
def daemon():
    """A daemon that has not been started, with a bank that holds the problem `sum`."""
    with Daemon() as fresh:
        fresh.bank.add("sum")
        yield fresh


@pytest.fixture(scope="module")
def running():
    """A running daemon with Python alone, which a module's tests share."""
    with Daemon() as daemon:
        daemon.bank.add("sum")
        yield daemon.start(PYTHON_ONLY)


@pytest.fixture
def client(daemon):
    """An MCP client of a running daemon with the default config."""
    return daemon.start().client()


@pytest.fixture
def ctl(daemon):
    return Judgectl(daemon.root, daemon.socket)


@pytest.fixture
def gate():
    with Gate() as fresh:
        yield fresh


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or pytest.skip("no chromium on PATH: the report page is not tested")
    with Browser(program, tmp_path_factory.mktemp("profile")) as started:
        yield started
