"""numpy and its kin: who is offered which package, and that loading them beforehand changes nothing."""

import json
import os
import subprocess
import sys

import pytest

from harness import SUM_PYTHON, Daemon
from judgectl import Judgectl
from shortcut_corpus import INPUT, PYTHON

pytestmark = pytest.mark.heavy

MADE_UP = {
    "tiny/__init__.py": "import random, undeclared\n"
                        "try: import optional\nexcept ImportError: optional = None\n"
                        "__version__ = '1.5'\ndice, fixed = random.Random(), random.Random(1)\nheld = []\n"
                        "table = [str(n) for n in range(700_000)]",
    "tiny/lazy.py": "from declared import value",
    "tiny-1.5.dist-info/METADATA": "Name: tiny\nVersion: 1.5\nRequires-Dist: the-declared (>=1)\n"
                                   "Requires-Dist: optional; extra == 'more'\n",
    "the_declared-1.dist-info/top_level.txt": "declared\n",
    "optional-1.dist-info/top_level.txt": "optional\n",
    "declared.py": "value = 7",
    "undeclared.py": "",
    "optional.py": "",
    "small.py": "held = []",
    "talkative.py": "print('hello')",
    "threaded.py": "import threading, time\n"
                   "threading.Thread(target=time.sleep, args=[99], daemon=True).start()",
    "crashing.py": "import os\nos.abort()",
    # Three of the defaults: one works, one does not, and one only where the whole host is in sight.
    "sortedcontainers.py": "",
    "numpy/__init__.py": "raise ImportError('half installed')",
    "sympy/__init__.py": "open('/usr/bin/env')",
    "scipy/left-over.txt": "",
}


class Jobs:
    def __init__(self, daemon):
        self.daemon = daemon
        self.client = daemon.socket_client()

    def run(self, code, packages=True, files=None, fresh=False, **settings):
        """An argument makes it a fresh start."""
        source = {"lang": "python3", "code": code, "packages": packages,
                  "files": [{"path": path, "content": text} for path, text in (files or {}).items()]}
        reply = self.client.call("run_job", source=source, run={"args": ["fresh"] * fresh, "stdin": INPUT,
                                                                "time_limit_cpu": 20, **settings})
        assert reply["final_status"] != "IE", reply
        (point,) = reply["points"]
        streams, cut = self.client.attachment.decode(), point["stdout"]
        return point | {"stdout": streams[:cut], "stderr": streams[cut:cut + point["stderr"]]}

    def output(self, code, **settings):
        ran = self.run(code, **settings)
        assert ran["status"] == "OK", ran
        return ran["stdout"].strip()

    def importable(self, names, **settings):
        return self.output(f"for name in {names.split()}:\n    try: __import__(name); print(name)\n"
                           "    except ModuleNotFoundError: pass", **settings).split()

    def require_as_fresh(self, code, **settings):
        fork, fresh = self.run(code, **settings), self.run(code, fresh=True, **settings)
        kept = ["status"] + ["stdout", "stderr", "exit_code", "signal"] * (fresh["status"] != "MLE")
        assert [fork.get(key) for key in kept] == [fresh.get(key) for key in kept]
        return fork

    def offered(self):
        (python,) = (each for each in self.client.call("status")["languages"] if each["id"] == "python3")
        return python["packages"], python["job_packages"]

    def findings(self):
        checks = self.client.call("doctor")["checks"]
        return [(check["level"], check["message"]) for check in checks if check["name"] == "packages python3"]


def config_with(**python):
    others = {name: {"enabled": False} for name in ("cpp", "javascript", "typescript")}
    return {"languages": {**others, "python3": python}, "shortcuts": {"spare_sandboxes": 0}}


def make_venv(folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (site,) = folder.glob("lib/*/site-packages")
    for name, text in MADE_UP.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(text)
    return str(folder / "bin" / "python")


@pytest.fixture(scope="module")
def debian():
    with Daemon() as daemon:
        daemon.bank.add("sum")
        yield Jobs(daemon.start(config_with(), workers=1))


@pytest.fixture(scope="module")
def venv():
    with Daemon("/tmp") as daemon:
        daemon.bank.add("sum")
        program = make_venv(daemon.root / "venv")
        config = config_with(program=program, packages=["tiny", "small", "talkative", "threaded"])
        jobs = Jobs(daemon.start(config, workers=1))
        jobs.program = program
        yield jobs


def test_jobs_get_the_defaults_at_first_use_and_the_bank_gets_none(debian):
    assert debian.offered() == ([], ["numpy", "sortedcontainers", "sympy"])
    assert "offers" not in debian.daemon.stderr
    names = "numpy sympy mpmath sortedcontainers scipy pytest yaml judged_preload judged_quick_exit run_host"
    assert debian.importable(names) == ["numpy", "sympy", "mpmath", "sortedcontainers"]
    assert debian.importable(names, packages=False) == []
    reply = debian.client.run_test("sum", "import numpy", stdin="")
    assert "ModuleNotFoundError: No module named 'numpy'" in reply["stderr"]
    assert "Packages for jobs" in Judgectl(debian.daemon.root, debian.daemon.socket).text("status")


def test_numpy_is_loaded_beforehand_and_seeded_afresh(debian):
    code = ("import sys; loaded = 'numpy.linalg' in sys.modules\nimport numpy, os, random, threading\n"
            "assert loaded and numpy.linalg.solve(numpy.eye(300) * 2, numpy.ones(300))[0] == 0.5\n"
            "assert os.listdir('/proc/self/task') == [str(threading.main_thread().native_id)]\n"
            "assert os.environ['OPENBLAS_NUM_THREADS'] == '1'\n"
            "assert not any('JUDGED' in n for n in os.environ)\n"
            "print(random.random(), numpy.random.rand(), numpy.random.default_rng().random())")
    assert len({number for _ in range(3) for number in debian.output(code).split()}) == 9


def test_a_package_that_is_not_imported_is_not_loaded(debian):
    code = "import sys; loaded = set(sys.modules)\nimport numpy, sortedcontainers\n"
    assert debian.output(code + "print('numpy' in loaded, 'sympy' in loaded)") == "True False"


def test_sympy_is_loaded_beforehand_and_seeded_afresh(debian):
    code = ("import sys; assert 'sympy' in sys.modules\nfrom sympy import *\n"
            "from sympy.core.random import random\n"
            "assert solve(Symbol('x') ** 2 - 4) == [-2, 2]\nprint(random(), randprime(10 ** 14, 10 ** 15))")
    assert len({number for _ in range(3) for number in debian.output(code).split()}) == 6


@pytest.mark.parametrize("code, shows", [
    ("numpy.zeros(2).reshape(3)", "ValueError"),
    ("out = open(1, 'w', closefd=False)\nnumpy.savetxt(out, [7], '%d')", "7"),
    ("import ctypes\nctypes.CDLL(None).printf(b'kept')", "kept"),
    ("print(numpy.random.seed(1), numpy.random.rand())\nraise SystemExit(3)", "0.417"),
])
def test_a_program_with_numpy_ends_as_a_fresh_one(debian, code, shows):
    ran = debian.require_as_fresh("import numpy\n" + code)
    assert shows in ran["stdout"] + ran["stderr"]


@pytest.mark.parametrize("code, name", [("import numpy", "numpy.py"), ("import random", "random.py"),
                                        ("import random", "bisect.py"), ("import json", "json/__init__.py")])
def test_a_file_beside_the_script_shadows_a_loaded_module(debian, code, name):
    ran = debian.require_as_fresh(code, files={name: "print('mine')\nbisect = 0"})
    assert ran["stdout"] == "mine\n"


def test_benchmarks_get_packages(debian):
    ctl = Judgectl(debian.daemon.root, debian.daemon.socket)
    code = "import numpy\ndef add(a, b): return int(numpy.add(a, b))\n"
    large = {"inputs": ["1 2" + " " * (40 << 10)], "outputs": ["3"]}  # so it is uploaded
    for task, solution in (
            ({"task_id": 1, "text": "Add.", "code": code, "test_list": ["assert add(1, 2) == 3"]}, code),
            ({"problem_id": 1, "question": "Add.", "input_output": json.dumps(large)},
             code + "print(add(*map(int, input().split())))")):
        (ctl.cwd / "set.jsonl").write_text(json.dumps(task))
        (ctl.cwd / "samples.jsonl").write_text(json.dumps({"task_id": 1, "solution": solution}))
        assert ctl.json("eval", ctl.cwd / "set.jsonl", ctl.cwd / "samples.jsonl")["passed"] == 1


def test_a_venv_under_tmp_offers_what_is_named_and_what_that_needs(venv):
    names = "tiny tiny.lazy declared undeclared optional crashing sortedcontainers pytest"
    assert venv.importable(names, packages=False) == ["tiny", "tiny.lazy", "declared", "undeclared"]
    assert venv.client.submit("sum", "import small\n" + SUM_PYTHON)["score"] == 100
    code = ("import importlib.metadata, os, small\nopen('/tmp/mine', 'w')\n"
            "print(importlib.metadata.version('tiny'), os.statvfs(small.__file__).f_flag & os.ST_RDONLY)\n"
            f"print(os.listdir('{venv.daemon.root}'))")
    assert venv.output(code, packages=False) == "1.5 1\n['venv']"


def test_a_broken_default_is_left_out_with_a_warning(venv):
    assert venv.importable("numpy scipy sympy sortedcontainers small") == ["sortedcontainers", "small"]
    assert "does not offer numpy, which is installed but fails: ImportError: half" in venv.daemon.stderr
    assert "does not offer sympy" in venv.daemon.stderr and "scipy" not in venv.daemon.stderr
    named = ["small", "talkative", "threaded", "tiny"]
    assert venv.offered() == (named, sorted([*named, "sortedcontainers"]))
    (first, _), (second, _), (last, listing) = venv.findings()
    assert (first, second, last) == ("warning", "warning", "ok")
    assert listing.endswith("get small, sortedcontainers, talkative, threaded, tiny 1.5.")


def test_hidden_and_open_runs_have_their_own_copies_of_a_package(venv):
    code = "import os, small\nprint(os.stat(small.__file__).st_dev)"
    devices = {venv.output(code), venv.output(code, packages=False),
               venv.client.run_test("sum", code, stdin="")["stdout"].strip(),
               str(os.stat(venv.program).st_dev)}
    assert len(devices) == 4


def test_only_generators_that_were_seeded_by_the_system_are_seeded_afresh(venv):
    runs = [venv.output("import tiny\nprint(tiny.dice.random(), tiny.fixed.random())").split() for _ in "ab"]
    assert runs[0][0] != runs[1][0] and runs[0][1] == runs[1][1]


def test_what_was_loaded_beforehand_decides_no_verdict_on_memory(venv):
    unused = "if False: import tiny\n"
    assert venv.run(unused + "import gc\ngc.collect()")["memory"] < 8 << 10
    fills = "out = open(1, 'w')\na = b'x' * (70 << 20)\n"
    assert venv.run(unused + fills, memory_limit_kb=96 << 10)["status"] == "OK"
    assert venv.run("import tiny\n" + fills, memory_limit_kb=96 << 10)["status"] == "MLE"


def test_a_package_that_prints_or_starts_a_thread_is_imported_by_the_run(venv):
    assert venv.output("print('first')\nimport talkative") == "first\nhello"
    assert venv.output("import threaded, os\nprint(len(os.listdir('/proc/self/task')))") == "2"


@pytest.mark.parametrize("line, module, loaded", [
    ("import os, small as s  # why", "small", True),
    ("try: from small import *\nexcept: pass", "small", True),
    ("# import small", "small", False), ("import re", "random", True),
    ("import re", "collections.abc", False),
    ("from typing import List", "traceback", True), ("import math", "random", False)])
def test_the_imports_choose_the_waiting_interpreter(venv, line, module, loaded):
    assert venv.output(f"import sys\nprint('{module}' in sys.modules)\n{line}") == str(loaded)


ENDINGS = {name: case.source for name, case in PYTHON.items() if name not in (
    "interpreter state", "multiprocessing", "deep recursion through C", "too much memory")} | {
    "file that an inherited module holds": "import random\nrandom.out = open(1, 'w', closefd=False)\n"
                                           "random.out.write('kept')",
    "object that a cache holds": "class A:\n    def __del__(self): print('gone')\na = A()\ntyping.List[A]",
    "weak set": "import weakref\nclass A: pass\na = A()\nheld = weakref.WeakSet([a])\nraise SystemExit(4)",
    "weak method": "import weakref\nclass A:\n    def f(self): pass\na = A()\n"
                   "typing.held = weakref.WeakMethod(a.f, eval('lambda _: print(7)', {}))"}


@pytest.mark.parametrize("imports", ["typing", "typing, small"])
def test_programs_that_would_notice_a_careless_shortcut(venv, imports):
    for source in ENDINGS.values():
        venv.require_as_fresh(f"import {imports}\n{source}")


@pytest.mark.parametrize("setting, says", [
    ({"packages": ["absent"]}, "languages.python3.packages names absent, which is not installed for /tmp/"),
    ({"job_packages": ["crashing"]},
     "job_packages names crashing, which does not work: Python dies of SIGABRT"),
    ({"packages": ["sympy"]}, "No such file or directory: '/usr/bin/env'"),
    ({"packages": ["scikit-learn"]}, "as programs import them"),
])
def test_a_named_package_that_is_missing_or_broken_stops_the_start(venv, daemon, setting, says):
    assert says in daemon.failed_start(config_with(program=venv.program, **setting))


def test_the_jobs_list_can_be_replaced_and_a_mount_still_shows_a_package(venv, daemon):
    (mount,) = (venv.daemon.root / "venv").glob("lib/*/site-packages/optional.py")
    jobs = Jobs(daemon.start(config_with(program=venv.program, job_packages=["small"], mounts=[str(mount)])))
    assert jobs.offered() == ([], ["small"])
    assert jobs.importable("small sortedcontainers optional") == ["small", "optional"]
    assert jobs.importable("small sortedcontainers optional", packages=False) == ["optional"]


def test_an_environment_that_only_root_can_reach(daemon):
    (daemon.root / "home").mkdir(0o700)
    program = make_venv(daemon.root / "home" / "venv")
    jobs = Jobs(daemon.start({**config_with(program=program), "user": "nobody"}))
    assert jobs.importable("numpy sortedcontainers") == ["sortedcontainers"]
    assert "sympy fails in python3" in daemon.stderr


def test_scipy_from_a_conda_environment(daemon):
    program = os.environ.get("JUDGED_TEST_CONDA_PYTHON")
    if not program:
        pytest.skip("no Python from conda-forge: set JUDGED_TEST_CONDA_PYTHON to one")
    jobs = Jobs(daemon.start(config_with(program=program), workers=1))
    code = ("import sys; assert 'scipy.stats' in sys.modules\nimport os\n"
            "from scipy import linalg, optimize, stats\n"
            "assert round(optimize.brentq(lambda x: x * x - 9, 0, 5), 6) == 3\n"
            "linalg.svd(stats.norm.rvs(size=(200, 200)))\nassert len(os.listdir('/proc/self/task')) == 1\n"
            "print(stats.norm.rvs())")
    assert jobs.output(code) != jobs.output(code)
    assert jobs.importable("scipy pip") == ["scipy"] and jobs.importable("scipy", packages=False) == []
    for source in ENDINGS.values():
        jobs.require_as_fresh("import typing\n" + source)
