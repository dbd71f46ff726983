"""A program and its interactor run at once, and on cgroup v2 each is still limited and counted alone."""

import pytest

from harness import PYTHON_ONLY, SLOWDOWN, Daemon
from test_problem_kinds import GUESSING, SEARCH, add_program

CPU_LIMIT = 0.1 * SLOWDOWN
# More time and memory than the program may have.
COSTLY = f"import time\nheld = b'x' * (48 << 20)\nwhile time.process_time() < {1.2 * CPU_LIMIT}: pass\n"


@pytest.fixture(scope="module")
def client():
    with Daemon() as daemon:
        for name, wall, interactor in [("guess", 30 * SLOWDOWN, GUESSING), ("hurried", CPU_LIMIT, GUESSING),
                                       ("costly", 30 * SLOWDOWN, COSTLY + GUESSING)]:
            daemon.bank.add(name, [("7\n", "")], time_limit_cpu=CPU_LIMIT, time_limit_wall=wall,
                            memory_limit_kb=32 << 10,
                            interactor={"convention": "icpc", "source": "own/talk.py"})
            add_program(daemon.bank, name, {"talk.py": interactor})
        yield daemon.start({**PYTHON_ONLY, "constraints": {"max_submits": {"iterative": 99}}}).client()


@pytest.mark.parametrize("problem_id, code, verdict", [
    pytest.param("guess", SEARCH, "AC", id="right"),
    pytest.param("guess", "print('x', flush=True)\nwhile 1: pass", "WA", id="rejected and then spins"),
    pytest.param("guess", SEARCH + "exit(3)", "RE", id="fails"),
    pytest.param("guess", SEARCH + "while 1: pass", "TLE", id="spins"),
    pytest.param("guess", "held = b'x' * (64 << 20)\n" + SEARCH, "MLE", id="hoards"),
    pytest.param("hurried", "input()", "TLE", id="both wait"),
])
def test_verdict(client, problem_id, code, verdict):
    reply = client.submit(problem_id, code)
    assert reply["final_status"] == verdict, reply


def test_the_interactor_is_not_charged_to_the_program(client):
    [point] = client.submit("costly", SEARCH)["points"]
    assert point["status"] == "AC" and point["time"] < CPU_LIMIT and point["memory"] < 16 << 10, point
