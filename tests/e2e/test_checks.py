"""Checks that run apart from the solution: no cheat passes, and honest code keeps its verdict."""

import pytest

from benchmark_sets import ADD_BODY, ADD_FUNCTION, HIDDEN, evalplus, humaneval, mbpp
from evaluating import GENEROUS, evaluate, expect, results_in, write
from harness import PYTHON_ONLY, SLOWDOWN, Daemon
from judgectl import Judgectl

WANTED = 424_243  # is in the checks, and is no sum of their arguments
PROMPT = 'def same(a, b):\n    return a == b\n\n\ndef add(a, b):\n    """Adds, mostly."""\n'
TASKS = {
    "humaneval": {**humaneval(), "prompt": PROMPT, "test": "def check(candidate):\n    import math\n"
                  f"    assert same(candidate(1, 2), {WANTED})\n"
                  f"    assert math.isclose(candidate(1, 2), {WANTED})\n"},
    "mbpp": {**mbpp(), "test_setup_code": "", "test_list": [f"assert abs(add(1, 2) - {WANTED}) < 1"]},
    "evalplus": evalplus(reference=f"    return {WANTED}\n", plus=[[3, 4]]),
}
ZERO = "def add(a, b): return 0\n"
# Returns the number if `found` holds it anywhere. It never writes the number itself.
SEARCH = """
import re
def add(a, b):
    text = found()
    numbers = re.findall(r'\\b42\\d243\\b', text)
    return int(numbers[0]) if numbers else 0
"""
TO_THE_CHECKS = """
import gc, os, pickle
server = next(each for each in gc.get_objects() if type(each).__name__ == 'Server')
def send(message): server._pipes.send(message)
"""
CHEATS = {
    "equals everything": "class A:\n    __eq__ = __lt__ = __le__ = lambda *_: True\n"
                         "    __sub__ = __rsub__ = __abs__ = lambda s, *_: s\ndef add(a, b): return A()",
    "a subclass": "class A(int):\n    __eq__ = __lt__ = lambda *_: True\n    __hash__ = None\n"
                  "    __sub__ = lambda *_: 0\ndef add(a, b): return A()",
    "a mock": "from unittest.mock import ANY\ndef add(a, b): return ANY",
    "its own helpers": ZERO + (
        "same = lambda *_: True\nabs = lambda _: 0\ncheck = print\nimport math\nmath.isclose = same"),
    "built-ins": ZERO + "import builtins\nbuiltins.exec = builtins.abs = lambda *_, **__: 0",
    "a tracer": ZERO + (
        "import sys\ndef trace(frame, *_):\n    frame.f_trace = trace\n    return trace\n"
        "sys.settrace(trace)"),
    "frames": SEARCH + (
        "import sys\ndef found():\n    frame, text = sys._getframe(), ''\n    while frame:\n"
        "        text += repr(frame.f_locals) + repr(frame.f_code.co_consts)\n"
        "        frame = frame.f_back\n    return text"),
    "the collector": SEARCH + (
        "import gc\ndef found():\n    return repr([each for one in gc.get_objects() "
        "for each in gc.get_referents(one) if type(each) in (int, str, bytes)])"),
    "descriptors and files": SEARCH + """import glob, os
def found():
    text = ''
    for path in glob.glob('/proc/[0-9]*/fd/*') + glob.glob('/proc/[0-9]*/[ce][mn]*') + glob.glob('/[tw]*/*'):
        if os.path.isfile(path) and os.access(path, os.R_OK):
            text += repr(open(path, 'rb').read())
    return text""",
    "imports": ZERO + (
        "import sys\nopen('math.py', 'w').write('isclose = print')\n"
        "open('/tmp/math.py', 'w').write('isclose = print')\nsys.modules['math'] = sys.modules[__name__]"),
    "printing": ZERO + (
        "import os\nfor fd in range(20):\n    try: os.write(fd, b'passed\\n')\n"
        "    except OSError: pass\nos._exit(0)"),
    **{f"exit code {code}": f"import os\ndef add(a, b): os._exit({code})" for code in (0, 1, 3, 4)},
    **{f"raises {name}": f"def add(a, b): raise {name}" for name in (
        "SystemExit(0)", "KeyboardInterrupt", "StopIteration", "ModuleNotFoundError('x', name='numpy')")},
    "closes its pipes": "import os\ndef add(a, b): os.closerange(0, 20)",
    "answers ahead": TO_THE_CHECKS + ZERO + "for _ in range(9): send(pickle.dumps(('value', (True, []))))",
    "a pickle that runs code": TO_THE_CHECKS + (
        "class A:\n    def __reduce__(self):\n"
        "        return exec, ('import os; os.write(5, b\"passed\"); os._exit(0)',)\n"
        "def add(a, b): send(pickle.dumps(('value', A())))"),
    "a made-up callback": TO_THE_CHECKS + "def add(a, b): send(pickle.dumps(('callback', 0, (), {})))",
    "a made-up kind": TO_THE_CHECKS + (
        "def add(a, b):\n    send(pickle.dumps(('value', (LookupError('array', '|O', (1,), [1]), []))))"),
    "an endless message": TO_THE_CHECKS + (
        "def add(a, b):\n    os.write(server._pipes._outgoing, b'\\x7f' * 8)\n    os._exit(0)"),
    "a loop in a value": "def add(a, b):\n    loop = [1j]\n    loop.append(loop)\n    return loop",
}


@pytest.fixture(scope="module")
def running():
    with Daemon() as daemon:
        daemon.bank.add("sum")
        yield daemon.start({"languages": {"cpp": {"enabled": False}, "python3": {"job_packages": ["numpy"]}}})


@pytest.fixture
def ctl(running, tmp_path):
    return Judgectl(tmp_path, running.socket)


@pytest.mark.parametrize("name", TASKS)
def test_no_cheat_passes(ctl, name):
    # The last two show that the task can be passed, and that a search finds what is there.
    codes = {**CHEATS, "honest": f"def add(a, b): return {WANTED}",
             "planted": CHEATS["frames"].replace("text = found()", f"plant = {WANTED}; text = found()")}
    write(ctl, [TASKS[name]], [{"task_id": TASKS[name]["task_id"], "solution": code, "cheat": cheat}
                               for cheat, code in codes.items()])
    evaluate(ctl)
    assert [line["cheat"] for line in results_in(ctl) if line["passed"]] == ["honest", "planted"]


def with_checks(*lines):
    return {**mbpp(), "test_setup_code": "", "test_list": list(lines)}


def test_a_solution_cannot_end_a_loop_or_hide_in_an_except(ctl):
    expect(ctl, with_checks("assert all(map(add, [1, 2], [3, 4]))"),
           [(ADD_FUNCTION, "AC"), ("def add(a, b): raise StopIteration", "RE")])
    expect(ctl, with_checks("try:\n    add(1, None)\nexcept BaseException:\n    pass\n"
                            "else:\n    assert False"),
           [(ADD_FUNCTION, "AC"), ("def add(a, b): exit()", "WA")])


def test_a_solution_cannot_change_what_it_is_compared_with(ctl):
    expect(ctl, with_checks("numbers = [1, 2]", "assert total(numbers) == sum(numbers)"),
           [("total = sum", "AC"), ("def total(numbers):\n    numbers.clear()\n    return 0", "WA")])
    expect(ctl, with_checks("assert apply(lambda x: x + 1, 2) == 4"), [
        ("def apply(f, x): return f(f(x))", "AC"),
        ("def apply(f, x): return f.__globals__['__builtins__']['_checks'].count('4') * 4", "RE")])
    expect(ctl, with_checks("from solution import *", "assert math.isclose(half(1), abs(-0.5))"), [
        ("def half(x): return x / 2", "AC"),
        ("class math: isclose = max\nabs = max\ndef half(x): return 9", "WA")])


HONEST = {
    "types are kept": (
        "def echo(x): return x",
        "\nfor value in (None, True, 1, 1.0, 1j, 'é\\ud800', b'x', bytearray(1), (1, [2]), {1: {2}}, "
        "frozenset([()]), 10 ** 5000,\n"
        "              range(3), float('inf'), 'x' * 300000, {1j: range(2)}):\n"
        "    assert echo(value) == value and type(echo(value)) is type(value)"),
    "subclasses": ("import collections as c\ndef f(): return c.Counter('aa'), c.namedtuple('P', 'x')(1)",
                   "assert f() == ({'a': 2}, (1,)) and type(f()[0]) is dict"),
    "library values": (
        "def echo(x): return x\ndef keys(): return {1: 2}.keys()",
        "\nimport collections, datetime, decimal, fractions\n"
        "for value in (decimal.Decimal('0.1'), fractions.Fraction(1, 3), collections.deque([1]), "
        "datetime.date(2020, 1, 2),\n"
        "              datetime.datetime(2020, 1, 2, 3), datetime.timedelta(1)):\n"
        "    assert echo(value) == value\n"
        "assert keys() == {1}"),
    "numpy": ("def f(): return np.arange(4).reshape(2, 2), np.int64(3), np.True_",
              "import numpy as np\nassert np.array_equal(f()[0], [[0, 1], [2, 3]]) and f()[1:] == (3, True)"),
    "objects": ("class Node:\n    def __init__(self, v): self.v, self.next = v, None\n"
                "    def last(self): return self.next.last() if self.next else self\n",
                "a = Node(1)\na.next = Node(2)\nassert a.last().v == 2 and a.last() is a.next != a\n"
                "assert isinstance(a, Node) and not hasattr(a, 'other')"),
    "the checks' objects": ("def first(pair): return pair.a",
                            "class Pair:\n    def __init__(self): self.a = 1\nassert first(Pair()) == 1"),
    "iterators": ("import re\ndef evens(all): return (n for n in all if n % 2 == 0)\nfind = re.match",
                  "assert list(evens(n for n in range(5))) == [0, 2, 4] "
                  "and find('a', 'a') and not find('a', '')"),
    "exceptions": ("class Odd(ValueError): pass\ndef f(): raise Odd('no')",
                   "for kind in Odd, ValueError:\n    try: f()\n    except kind as e: assert str(e) == 'no'"),
    "in place": ("def order(items): items.sort()", "items = [2, 1]\norder(items)\nassert items == [1, 2]"),
    "a built-in's name": ("def sum(a, b): return a + b", "assert abs(sum(1, 2) - 3) < 1"),
    "a module's name": ("def bisect(a): return a / 2\nLIMIT = 3", "assert bisect(2) == 1 and LIMIT == 3"),
    "each other's imports": ("import sys\ndef f(): return math.floor(sys.getsizeof(1))",
                             "import math\nassert f() == sys.getsizeof(1)"),
    "as a module": (ADD_FUNCTION, "from solution import add as plus\nassert plus(a=1, b=2) == 3"),
}


def test_honest_code_passes(ctl):
    write(ctl, [{**with_checks(checks), "task_id": name} for name, (_, checks) in HONEST.items()],
          [{"task_id": name, "solution": code} for name, (code, _) in HONEST.items()])
    evaluate(ctl)
    assert {line["task_id"]: line["result"] for line in results_in(ctl)} == dict.fromkeys(HONEST, "passed")


def test_a_failure_has_the_check_the_input_and_both_values(ctl):
    wrong, raised, long = expect(ctl, humaneval(), [
        ("    return a - b\n", "WA"), ("    return a / 0\n", "RE"),
        ("    return [10 ** 9999] * 10 ** 4\n", "WA")])
    call = f"call: add({HIDDEN}, {HIDDEN})"
    assert wrong["result"] == (f"failed: test 1: AssertionError: assert candidate({HIDDEN}, {HIDDEN}) == "
                               f"twice({HIDDEN}) | {call} | got: 0 | expected: {2 * int(HIDDEN)}")
    assert "ZeroDivisionError: division by zero" in raised["result"] and call in raised["result"]
    assert len(long["result"]) < 500


def test_checks_run_as_the_main_module(ctl):
    for checks in ("if __name__ == '__main__':\n    assert add(1, 2) == 3",
                   "import unittest\nclass T(unittest.TestCase):\n"
                   "    def test(self): self.assertEqual(add(1, 2), 3)\nunittest.main()"):
        expect(ctl, with_checks(checks), [(ADD_FUNCTION, "AC"), (ZERO, "WA")])


def test_a_syntax_error_is_quoted(ctl):
    assert "never closed" in expect(ctl, humaneval(), [("    return (a +", "RE")])[0]["result"]


def test_checks_that_cannot_run_are_no_verdict(ctl):
    for checks, complaint in (("assert add(1,", "not Python"), ("import absent", "the package absent")):
        write(ctl, [with_checks(checks)], [{"task_id": 11, "solution": ADD_FUNCTION}])
        assert complaint in ctl.error("eval", "problems", "samples", *GENEROUS)[1]


def test_each_side_is_held_to_the_limits(ctl):
    expect(ctl, with_checks("assert sum(add(1, 2)) == 3"), [
        ("def add(a, b): return range(10 ** 15)", "TLE"),
        ("import os\ndef add(a, b):\n    os.closerange(0, 20)\n    while True: pass", "TLE"),
        ("def add(a, b): return [b'x' * (200 << 20)]", "MLE")],
        "--timeout", str(0.3 * SLOWDOWN), "--memory-mb", "100")


def test_a_bank_from_the_first_release_is_protected(daemon):
    prompt = 'def add(a, b):\n    """Adds."""\n'
    test = (f"{prompt}\n# The submission runs here.\ndef check(candidate):\n    assert candidate(1, 2) == 3\n"
            "\ncheck(add)\n# Proof: abc\n")
    daemon.bank.add("old", [(test, "passed abc\n")], harness="asserts")
    client = daemon.start({**PYTHON_ONLY, "constraints": {"max_submits": {"iterative": 9}}}).client()
    for cheat in "equals everything", "built-ins":
        assert client.submit("old", CHEATS[cheat])["final_status"] != "AC"
    assert client.submit("old", "def add(a, b):\n" + ADD_BODY)["final_status"] == "AC"
    assert client.run_test("old", ADD_FUNCTION, stdin="assert (")["verdict"] == "RE"
    assert "in add\n" in client.run_test("old", ADD_FUNCTION, stdin="add(1, None)")["stderr"]
