"""What a test and a submission cost, beside no sandbox and other sandboxes."""

import collections
import contextlib
import subprocess

from harness import SUM_PYTHON, Daemon, wait_until
from peers import PEERS, Bubblewrap
from table import Row
from timing import Submitter, seconds_to_spawn, sums, timed

CPP = "#include <bits/stdc++.h>\nint main() { long long a, b; std::cin >> a >> b; std::cout << a + b; }\n"
COMPILE = ["/usr/bin/g++", "-O2", "-std=c++14", "-static", "main.cpp", "-o", "main"]
FEW, SOME, MANY = 20, 220, 1020


def one_round(judge, folder, peers):
    """Yields each measure's name, whose it is, and the ratio."""
    program, script, stdin = [folder / "main"], ["/usr/bin/python3", folder / "main.py"], folder / "in"
    compiling = timed(subprocess.run, COMPILE, cwd=folder, check=True)
    submission = judge.seconds("few", CPP, "cpp")
    cpp = {"judged": (judge.seconds("many", CPP, "cpp") - submission) / (MANY - FEW)}
    bare_cpp = seconds_to_spawn(program, stdin, 500)
    python = {"judged": judge.seconds("some", SUM_PYTHON, "python3") / SOME}
    bare_python = seconds_to_spawn(script, stdin, 40)
    whole = {"judged": submission}
    for peer in peers:
        cpp[peer.name] = seconds_to_spawn(peer.wrap(program), stdin, FEW)
        python[peer.name] = seconds_to_spawn(peer.wrap(script), stdin, FEW)
        whole[peer.name] = compiling + FEW * cpp[peer.name]
    for name, times, baseline in (("cpp", cpp, bare_cpp), ("python", python, bare_python),
                                  ("whole", whole, whole.get(Bubblewrap.name, compiling + FEW * bare_cpp))):
        yield from ((name, who, seconds / baseline) for who, seconds in times.items())


def measure(rounds):
    ratios = collections.defaultdict(lambda: collections.defaultdict(list))
    with Daemon() as daemon, contextlib.ExitStack() as stack:
        for name, count in {"few": FEW, "some": SOME, "many": MANY}.items():
            daemon.bank.add(name, sums(count))
        folder = daemon.workspace
        for name, text in {"main.cpp": CPP, "main.py": SUM_PYTHON, "in": "1 2\n"}.items():
            (folder / name).write_text(text)
        peers = [stack.enter_context(peer(folder)) for peer in PEERS if peer.installed()]
        judge = Submitter(daemon)
        judge.submit("many", CPP, "cpp")
        judge.submit("some", SUM_PYTHON, "python3")
        wait_until(lambda: judge.caches()["headers"]["entries"], "the precompiled header")
        for _ in range(rounds):
            for name, who, ratio in one_round(judge, folder, peers):
                ratios[name][who].append(ratio)

    runs = "bubblewrap" if Bubblewrap.installed() else "bare"
    for name, title in (
            ("cpp", "One more test of a static C++ a+b, over a bare spawn"),
            ("python", "A Python a+b test, over a bare `python3`"),
            ("whole", f"A {FEW}-test C++ submission, over plain `g++` and {FEW} {runs} runs")):
        yield Row(title, ratios[name].pop("judged"), peers=ratios[name])
