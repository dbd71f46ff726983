"""The recursion limit governs recursion through C too.

Python 3.12 and 3.13 need help with that, so tests/distributions/run includes this file. JUDGED_TEST_PYTHON
names another interpreter than the system's.
"""

import os
from pathlib import Path

import pytest

from harness import Daemon

RAISE = "sys.setrecursionlimit(10 ** 6)\n"
CACHED = "@functools.lru_cache(None)\ndef f(n): return n and f(n - 1) + 1\n"
SHOW = "print(f(30000))\n"
IN_A_THREAD = "threading.stack_size(1 << 26)\nthreading.Thread(target=main).start()\n"

DEEP = {
    "lru_cache": RAISE + CACHED + SHOW,
    "a generator in max": RAISE + "def f(n): return n and max(f(m) for m in [n - 1]) + 1\n" + SHOW,
    "a cache and a generator under a tight limit":
        "sys.setrecursionlimit(100000)\n"
        "@functools.cache\ndef f(n): return n and sum(f(m) for m in [n - 1]) + 1\n" + SHOW,
    "a special method": RAISE + "class F(dict):\n def __missing__(self, n): return n and self[n - 1] + 1\n"
                                "print(F()[30000])",
    "a limit that is raised twice": "sys.setrecursionlimit(5000)\n" + RAISE + CACHED + SHOW,
    "a thread": RAISE + CACHED + "def main(): " + SHOW + IN_A_THREAD,
    "a thread that raises the limit": CACHED + f"def main():\n {RAISE} {SHOW}" + IN_A_THREAD,
    "freeing a long chain on a small stack":
        RAISE + "def main():\n chain = None\n for _ in range(300000): chain = [chain]\n del chain\n"
        " print(30000)\nthreading.stack_size(1 << 22)\nthreading.Thread(target=main).start()",
}


@pytest.fixture(scope="module", params=[True, False], ids=["forked", "fresh"])
def client(request):
    languages = {"cpp": {"enabled": False}}
    if program := os.environ.get("JUDGED_TEST_PYTHON"):
        languages["python3"] = {"program": program, "mounts": [str(Path(program).parents[1] / "lib")]}
    with Daemon() as daemon:
        daemon.bank.add("sum")
        daemon.bank.add("harnessed", [("\n# The submission runs here.\n", "passed")], harness="asserts")
        yield daemon.start({"languages": languages,
                            "shortcuts": {"waiting_interpreter": request.param}}).client()


def run(client, source):
    return client.run_test("sum", "import functools, sys, threading\n" + source, stdin="")


@pytest.mark.parametrize("name", DEEP)
def test_it_goes_as_deep_as_the_limit(client, name):
    reply = run(client, DEEP[name])
    assert (reply["verdict"], reply["stdout"]) == ("OK", "30000\n"), reply["stderr"][-300:]


def test_it_does_so_in_a_harness(client):
    source = "import functools, sys\n" + RAISE + CACHED + "assert f(30000) == 30000"
    assert client.submit("harnessed", source)["final_status"] == "AC"


@pytest.mark.parametrize("limit", ["", "sys.setrecursionlimit(20000)\n"])
def test_it_goes_no_deeper(client, limit):
    source = limit + CACHED + "try: f(30000)\nexcept RecursionError: print('stopped')"
    assert run(client, source)["stdout"] == "stopped\n"


def test_the_start_up_code_is_not_on_a_programs_path(client):
    assert "ModuleNotFoundError" in run(client, "import noj_evaluator_sdk")["stderr"]
