"""No shortcut changes a verdict or weakens the boundary: a corpus is judged with each on and with all off.

What is not marked heavy also runs in the cgroup v2 guest: each shortcut that touches a run,
and all that a cgroup counts.
"""

import contextlib
import functools
import os
import re
import shutil
import sys
import time
from pathlib import Path

import pytest

import host
from harness import PYTHON_ONLY, REPO, SUM_CPP, SUM_PYTHON, Daemon, wait_until
from shortcut_corpus import BLOCK, EMPTY_MAIN, INPUT, LINKED, PYTHON, WITH_HEADER, WITHOUT_HEADER

heavy = pytest.mark.heavy

OFF = {"spare_sandboxes": 0, "waiting_interpreter": False, "fast_linker": False,
       "header_cache_mb": 0, "program_cache_mb": 0, "input_cache_mb": 0}
# What each linker leaves in a program.
LINKER_MARKS = {"mold": "mold ", "lld": "Linker: ", "gold": ".note.gnu.gold-version"}


def heavy_except(names, *light):
    assert set(light) <= set(names)
    return [pytest.param(name, marks=[heavy] * (name not in light)) for name in names]


class Judge:
    """A daemon with one worker, so that without spares every run of a language has the same slot."""

    def __init__(self, daemon, setting):
        daemon.bank.add("sum")
        for name, value in {"one": 1, "two": 2}.items():
            daemon.bank.add(name, compiler_options=f"-DVALUE={value}")
        if setting in LINKER_MARKS:
            config = {"shortcuts": {**OFF, "fast_linker": True},
                      "paths": {"runtimes_dir": str(runtimes_with_linker(daemon.root, setting))}}
        else:
            config = {"shortcuts": {key: off for key, off in OFF.items() if setting not in (key, "all")}}
        if setting in ("waiting_interpreter", "spare_sandboxes"):
            config.update(PYTHON_ONLY)
        self.daemon = daemon.start(config, workers=1)
        self.client = daemon.socket_client()

    def cache(self, name):
        return self.client.call("status")["caches"][name]

    def language(self, name):
        return next(entry for entry in self.client.call("status")["languages"] if entry["id"] == name)

    def run(self, source, lang="python3", problem="sum", stdin=INPUT):
        return self.client.run_test(problem, source, lang, stdin=stdin)

    def output(self, *arguments, **keywords):
        reply = self.run(*arguments, **keywords)
        assert reply["verdict"] == "OK", reply
        return reply["stdout"]

    def outcome(self, source, lang):
        """All of a reply that should not vary from run to run."""
        reply = self.run(source, lang)
        kept = {key: reply.get(key, "") for key in ("verdict", "stdout", "stderr", "exit_code", "signal")}
        if reply["verdict"] == "MLE":  # the kernel's kill races the program's end
            return {"verdict": "MLE"}
        return {**kept, "detail": reply.get("detail", ""),
                "compile_output": re.sub(r"/tmp/cc\w{6}", "/tmp/cc", reply.get("compile_output", ""))}

    def precompile(self):
        if not self.cache("headers")["entries"]:
            self.output(BLOCK + EMPTY_MAIN, "cpp")
            wait_until(lambda: self.cache("headers")["entries"], "the precompiled header")


def runtimes_with_linker(root, linker):
    if not Path(f"/usr/bin/ld.{linker}").exists():
        pytest.skip(f"{linker} is not installed")
    cpp = shutil.copytree(REPO / "runtimes", root / "runtimes") / "cpp.yaml"
    cpp.write_text(re.sub(rf".*-fuse-ld=(?!{linker}).*\n", "", cpp.read_text()))
    return cpp.parent


@pytest.fixture(scope="module")
def judges():
    """Gives the judge for a setting: the one shortcut or linker that is on, "all" or "none"."""
    with contextlib.ExitStack() as daemons:
        yield functools.cache(lambda setting: Judge(daemons.enter_context(Daemon()), setting))


@pytest.fixture(scope="module")
def compare(judges):
    plain_outcome = functools.cache(judges("none").outcome)

    def check(judge, case, lang):
        plain = plain_outcome(case.source, lang)
        assert case.verdict in (plain["verdict"], None), plain
        assert case.shows in "\n".join(map(str, plain.values()))
        assert judge.outcome(case.source, lang) == plain
    return check


@heavy
def test_switched_off_shortcuts_are_not_used(judges):
    plain = judges("none")
    for run_id in "ab":
        assert plain.daemon.socket_client(run_id=run_id).submit("sum", SUM_CPP, "cpp")["score"] == 100
    for name in ("headers", "programs", "inputs"):
        assert plain.cache(name) == {"entries": 0, "bytes": 0, "hits": 0}
    assert not plain.language("cpp")["linker"] and not plain.language("python3")["waiting_interpreter"]


@pytest.mark.parametrize("name", heavy_except([*WITH_HEADER, *WITHOUT_HEADER], "position macros"))
@pytest.mark.parametrize("setting", heavy_except(["header_cache_mb", "all"], "all"))
def test_precompiled_header(judges, compare, setting, name):
    judge = judges(setting)
    judge.precompile()
    hits = judge.cache("headers")["hits"]
    compare(judge, {**WITH_HEADER, **WITHOUT_HEADER}[name], "cpp")
    assert judge.cache("headers")["hits"] == hits + (name in WITH_HEADER)


@heavy
def test_the_compiler_accepts_the_precompiled_header(judges):
    """One that it refused would only cost time, as the plain compiler then takes over."""
    source = BLOCK + '#if __has_include("/proc/self/fd/100")\n#warning lent\n#endif\n' + EMPTY_MAIN
    judges("all").precompile()
    assert "lent" in judges("all").run(source, "cpp")["compile_output"]


@heavy
@pytest.mark.parametrize("name", LINKED)
@pytest.mark.parametrize("linker", LINKER_MARKS)
def test_fast_linker(judges, compare, linker, name):
    assert judges(linker).language("cpp")["linker"] == f"-fuse-ld={linker}"
    compare(judges(linker), LINKED[name], "cpp")


@heavy
@pytest.mark.parametrize("linker", LINKER_MARKS)
def test_the_fast_linker_makes_the_program(judges, linker):
    finds_mark = """#include <stdio.h>
        #include <string.h>
        char image[1 << 22], mark[99];
        int main() {
          size_t size = fread(image, 1, sizeof image, fopen("/proc/self/exe", "r"));
          printf("%d", memmem(image, size, mark, fread(mark, 1, sizeof mark, stdin)) != 0);
        }"""
    found = [judges(setting).output(finds_mark, "cpp", stdin=LINKER_MARKS[linker])
             for setting in (linker, "none")]
    assert found == ["1", "0"]


@heavy
def test_a_cached_program_keeps_its_diagnostics(judges, compare):
    judge = judges("program_cache_mb")
    hits = judge.cache("programs")["hits"]
    for repeats in range(2):
        compare(judge, WITH_HEADER["warning"], "cpp")
        assert judge.cache("programs")["hits"] == hits + repeats


@heavy
@pytest.mark.parametrize("setting", ["program_cache_mb", "all"])
def test_caches_tell_options_and_languages_apart(judges, setting):
    judge = judges(setting)
    source = BLOCK + 'int main() { printf("%d", VALUE); }'
    hits = judge.cache("programs")["hits"]
    assert [judge.output(source, "cpp", problem) for problem in ("one", "two", "one")] == ["1", "2", "1"]
    assert judge.run(source, "cpp")["verdict"] == judge.run(source, "python3")["verdict"] == "CE"
    assert judge.cache("programs")["hits"] == hits + 1


@pytest.mark.parametrize("name", heavy_except(PYTHON, "interpreter state", "too much memory",
                                              "forbidden call", "limits and privileges",
                                              "descriptors and processes"))
@pytest.mark.parametrize("setting",
                         heavy_except(["waiting_interpreter", "spare_sandboxes", "all"], "all"))
def test_python(judges, compare, setting, name):
    compare(judges(setting), PYTHON[name], "python3")


@pytest.mark.parametrize("setting, forks", [("waiting_interpreter", True), ("all", True), ("none", False)])
def test_python_runs_are_forks(judges, setting, forks):
    assert judges(setting).language("python3")["waiting_interpreter"] == forks
    assert ("LD_PRELOAD" in judges(setting).output("print(open('/proc/self/environ').read())")) == forks


@pytest.mark.parametrize("setting, forks", [("waiting_interpreter", True), ("none", False)])
def test_a_fork_leaves_what_it_inherited_as_it_is(judges, setting, forks):
    tells_of_freezing = ("import gc, os, sys\nfrozen = gc.get_freeze_count()\n"
                         "sys.stdout.flush = lambda: os.write(1, b'%d' % (gc.get_freeze_count() > frozen))\n")
    assert ("1" in judges(setting).output(tells_of_freezing + "sys.exit()")) == forks
    tells_of_freeing = "import os\ntype(os.environ).__del__ = lambda _, say=os.write: say(1, b'freed')"
    exits_at_once = forks and sys.version_info[:2] == (3, 11)
    assert ("freed" in judges(setting).output(tells_of_freeing)) != exits_at_once


@heavy
def test_each_fork_seeds_random_anew(judges):
    draw = "import random\nprint(random.getrandbits(128))"
    assert len({judges("waiting_interpreter").output(draw) for _ in range(4)}) == 4


def test_a_fork_has_its_own_counters(judges):
    judge = judges("waiting_interpreter")
    judge.output("import time\na = b'x' * (80 << 20)\nwhile time.process_time() < 0.6: pass")
    after = judge.run("import os, time\nprint(time.process_time() + sum(os.times()[2:4]))")
    assert float(after["stdout"]) < 0.5 and after["time"] < 0.5 and after["memory"] < 40 << 10


@pytest.mark.parametrize("source", ["pass", "a = b'x' * (30 << 20)"])
def test_a_fork_is_charged_the_memory_of_a_fresh_start(judges, source):
    forked, fresh = (min(judges(setting).run(source)["memory"] for _ in range(3))
                     for setting in ("waiting_interpreter", "none"))
    assert abs(forked - fresh) <= 1024


def test_a_harness_near_its_memory_limit_is_charged_as_a_fresh_start(daemon):
    tests = [("\n# The submission runs here.\n", "passed")]
    daemon.bank.add("roomy", tests, harness="asserts")
    daemon.bank.add("tight", tests, harness="asserts", memory_limit_kb=48 << 10)
    client = daemon.start(PYTHON_ONLY).client()
    roomy, tight = (client.submit(name, "held = b'x' * (36 << 20)")["points"][0]
                    for name in ("roomy", "tight"))
    assert roomy["status"] == tight["status"] == "AC" and tight["memory"] > roomy["memory"] + 1024


@heavy
@pytest.mark.parametrize("imports", ["os", "os, random"])
def test_nothing_of_a_run_reaches_the_next_fork(judges, imports):
    judge = judges("waiting_interpreter")
    secret = "secret-" + os.urandom(8).hex()
    slot = f"import {imports}\nprint(open('/proc/self/uid_map').read().split())\n"
    first = judge.output(slot + f"""
import builtins, time
builtins.left = os.environ['LEFT'] = '{secret}' + input()
for folder in '/tmp', '/dev/shm', '.': open(folder + '/left', 'w').write(left)
if os.fork() == 0: time.sleep(600)
""", stdin=secret)
    second = judge.output(slot + f"""
import builtins
re = __import__('re')  # a statement would choose another waiting interpreter
assert not hasattr(builtins, 'left') and 'LEFT' not in os.environ
assert os.listdir('/tmp') + os.listdir('/dev/shm') + os.listdir('.') == ['main.py']
assert os.getpid() == 2 and [name for name in os.listdir('/proc') if name.isdigit()] == ['2']
memory, seen = os.open('/proc/self/mem', os.O_RDONLY), set()
for begin, end in re.findall(r'(?m)^(\\w+)-(\\w+) rw', open('/proc/self/maps').read()):
    begin, end = int(begin, 16), int(end, 16)
    try: seen.update(re.findall(rb'secret-[0-9a-f]{{16}}', os.pread(memory, end - begin, begin)))
    except OSError: pass  # freed since the list was read
assert seen == {{b'secret-{'0' * 16}'}}, seen
""")
    assert first == second, "the runs had different slots"


def test_a_fork_that_signals_everything_harms_no_later_run(judges):
    judge = judges("waiting_interpreter")
    slot = "print(open('/proc/self/uid_map').read())"
    before = judge.output(slot)
    reply = judge.run("import contextlib, os\nfor pid in 1, -1, 0:\n"
                      "    with contextlib.suppress(OSError): os.kill(pid, 9)")
    assert reply["signal"] == "SIGKILL"
    assert judge.output(slot) == before and "internal error" not in judge.daemon.stderr


@pytest.mark.parametrize("setting, has_spares", [("spare_sandboxes", True), ("none", False)])
def test_spare_sandboxes_take_turns(judges, setting, has_spares):
    slots = {judges(setting).output("print(open('/proc/self/uid_map').read())") for _ in range(4)}
    assert (len(slots) > 1) == has_spares


@pytest.mark.parametrize("change", heavy_except(["rewritten", "replaced"], "rewritten"))
def test_a_changed_input_is_seen(daemon, change):
    daemon.start(PYTHON_ONLY)
    time.sleep(1)  # a newer file is not kept
    admin = daemon.socket_client()

    def statuses(run_id, source=SUM_PYTHON):
        reply = daemon.socket_client(run_id=run_id).submit("sum", source)
        return [point["status"] for point in reply["points"]]

    tampers = "try: open('/proc/self/fd/0', 'r+b', 0).write(b'9')\nexcept OSError: pass\n"
    assert statuses("a", tampers + SUM_PYTHON) == statuses("b") == ["AC"] * 4
    assert admin.call("status")["caches"]["inputs"]["hits"] == 4

    # The size and the modification time stay, as they do after `cp -p`.
    path = daemon.bank.data_dir / "sum" / "sum1.in"
    before = path.stat()
    written = path if change == "rewritten" else path.with_suffix(".new")
    written.write_text("1 3\n")
    os.utime(written, ns=(before.st_atime_ns, before.st_mtime_ns))
    written.rename(path)
    assert statuses("c") == ["WA", "AC", "AC", "AC"]
    assert admin.call("status")["caches"]["inputs"]["hits"] == 7


@heavy
def test_an_idle_daemon_drops_its_slots_and_inputs(daemon):
    client = daemon.start().socket_client()
    assert client.submit("sum", SUM_PYTHON)["score"] == 100
    assert len(host.descendants(daemon.process.pid)) > 1
    wait_until(lambda: len(host.descendants(daemon.process.pid)) == 1, "only the launcher to be left")
    wait_until(lambda: client.call("status")["caches"]["inputs"]["bytes"] == 0, "the inputs to go")
    assert client.run_test("sum", SUM_PYTHON)["verdict"] == "AC"


@heavy
def test_a_long_submission_does_not_hold_up_another_run(daemon, gate):
    daemon.bank.add("long", [("1 2\n", "3\n")] * 1000)
    daemon.start(gate.python_only, workers=1)
    long, other, admin = (daemon.socket_client(run_id=name) for name in ("long", "other", "admin"))
    # No test ends before the run_test is queued. Each then takes a ticket, which tells the order of the runs.
    gate.add_tickets("e" * 20 + "l" * 981)
    long.begin("submit_code", problem_id="long", lang="python3",
               code=gate.wait + gate.take_ticket + SUM_PYTHON)
    wait_until(lambda: admin.call("status")["waiting_tasks"] == 999, "the first test to start")
    other.begin("run_test", problem_id="sum", lang="python3", stdin="",
                code=gate.take_ticket + "print(ticket)")
    wait_until(lambda: admin.call("status")["waiting_tasks"] == 1000, "the run_test to be queued")
    gate.open()
    assert other.result()["stdout"] == "e\n"


@heavy
def test_the_daemons_memory_does_not_grow_with_a_test(daemon):
    megabyte = b"123456789012345\n" * (1 << 16)
    for name, size in {"small": 1, "large": 64}.items():
        daemon.bank.add(name, [(megabyte * size, megabyte * size)])
    client = daemon.start({**PYTHON_ONLY, "shortcuts": {"input_cache_mb": 16}}).socket_client()
    peaks = []
    for name in ("small", "large"):
        copies = "import shutil, sys\nshutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)"
        assert client.submit(name, copies)["score"] == 100
        peaks.append(host.peak_kb(daemon.process.pid))
    assert peaks[1] - peaks[0] < 8 << 10
    # Memory files are not part of a resident set.
    assert client.call("status")["caches"]["inputs"]["bytes"] <= 16 << 20
