"""What a test costs at each level of isolation, over its cost at `full`."""

import collections
import contextlib

from groups.overhead import CPP
from harness import LEVELS, SUM_PYTHON, Daemon, wait_until
from table import Row
from timing import Submitter, sums

FEW, SOME, MANY = 20, 220, 1020
TITLES = {"cpp": "One more C++ test", "python": "A Python test", "whole": f"A {FEW}-test C++ submission"}


def seconds_of(judge):
    whole = judge.seconds("few", CPP, "cpp")
    return {"cpp": (judge.seconds("many", CPP, "cpp") - whole) / (MANY - FEW),
            "python": judge.seconds("some", SUM_PYTHON, "python3") / SOME, "whole": whole}


def warmed_up(daemon):
    for name, count in {"few": FEW, "some": SOME, "many": MANY}.items():
        daemon.bank.add(name, sums(count))
    judge = Submitter(daemon)
    seconds_of(judge)
    wait_until(lambda: judge.caches()["headers"]["entries"], "the precompiled header")
    return judge


def measure(rounds):
    ratios = collections.defaultdict(list)
    with contextlib.ExitStack() as stack:
        judges = {level: warmed_up(stack.enter_context(Daemon(isolation=level))) for level in LEVELS}
        for _ in range(rounds):
            seconds = {level: seconds_of(judge) for level, judge in judges.items()}
            for level in LEVELS[1:]:
                for name in TITLES:
                    ratios[level, name].append(seconds[level][name] / seconds["full"][name])
    for (level, name), samples in ratios.items():
        yield Row(f"{TITLES[name]} at `{level}`, over one at `full`", samples)
