"""What a host does while the interpreter waits, so that its forks need not."""

import gc
import random


def get_ready() -> None:
    for name in "bisect collections copy functools heapq itertools math operator re string typing".split():
        __import__(name)
    random.seed(0)  # some checks draw their cases
    gc.freeze()  # or a fork's collector would write to every page, and so copy it
