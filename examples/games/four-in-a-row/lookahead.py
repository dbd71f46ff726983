"""Looks four moves ahead, and otherwise prefers the middle."""

import json
import sys
from collections.abc import Iterator

Discs = frozenset[tuple[int, int]]


def completes_four(discs: Discs, x: int, y: int) -> bool:
    def run(dx: int, dy: int) -> int:
        return next(i for i in range(7) if (x + (i + 1) * dx, y + (i + 1) * dy) not in discs)

    return any(run(dx, dy) + run(-dx, -dy) >= 3 for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)))


def outcomes(mine: Discs, theirs: Discs, depth: int) -> Iterator[tuple[int, int]]:
    """Each possible column and its worth: above 0 it wins, and the sooner the higher."""
    for x in (3, 2, 4, 1, 5, 0, 6):
        y = sum(column == x for column, _ in mine | theirs)
        if y == 6:
            continue
        if completes_four(mine, x, y):
            yield x, depth
        else:
            replies = outcomes(theirs, mine | {(x, y)}, depth - 1) if depth > 1 else iter(())
            yield x, -max((worth for _, worth in replies), default=0)


for line in sys.stdin:
    moves = json.loads(line)["requests"][-1]
    cells = [(int(move), moves[:i].count(move)) for i, move in enumerate(moves)]
    choices = outcomes(frozenset(cells[-2::-2]), frozenset(cells[::-2]), 4)
    print(max(choices, key=lambda choice: choice[1])[0], flush=True)
