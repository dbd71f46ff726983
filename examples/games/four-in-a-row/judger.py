"""Four in a row, on seven columns of six cells.

A bot's request is every move so far, as digits from 0 to 6; it answers with its column. Four of its own discs
in a line win, an impossible move loses, and a full board is a draw.
"""

import json
import sys

COLUMNS, ROWS = 7, 6


def rows_of(moves: str) -> list[str]:
    """From the bottom up. A cell holds the id of its disc's owner, or a dot."""
    stacks = ["".join(str(i % 2) for i, move in enumerate(moves) if int(move) == x) for x in range(COLUMNS)]
    return ["".join(stack.ljust(ROWS, ".")[y] for stack in stacks) for y in range(ROWS)]


def has_four(rows: list[str], owner: str) -> bool:
    discs = {(x, y) for y in range(ROWS) for x in range(COLUMNS) if rows[y][x] == owner}
    return any(all((x + i * dx, y + i * dy) in discs for i in range(4))
               for x, y in discs for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)))


def command(word: str, content: dict[str, object], moves: str) -> dict[str, object]:
    return {"command": word, "content": content, "display": {"board": rows_of(moves)[::-1]}}


def rule(rounds: list[dict[str, object]]) -> dict[str, object]:
    moves = ""
    mover, rival = "0", "1"
    for responses in rounds:
        move = str(responses[mover]).strip()
        if move not in map(str, range(COLUMNS)) or moves.count(move) == ROWS:
            return command("finish", {mover: 0, rival: 2}, moves)
        moves += move
        mover, rival = rival, mover
    if has_four(rows_of(moves), rival):
        return command("finish", {mover: 0, rival: 2}, moves)
    if len(moves) == COLUMNS * ROWS:
        return command("finish", {mover: 1, rival: 1}, moves)
    return command("request", {mover: moves}, moves)


for line in sys.stdin:
    print(json.dumps(rule([json.loads(text) for text in json.loads(line)["requests"][1:]])), flush=True)
