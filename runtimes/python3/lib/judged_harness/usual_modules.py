"""What solutions and checks often import, so that a host loads it while the interpreter waits."""

import random


def load() -> None:
    for name in "bisect collections copy functools heapq itertools math operator re string typing".split():
        __import__(name)


def seed() -> None:
    random.seed(0)  # some checks draw their cases
