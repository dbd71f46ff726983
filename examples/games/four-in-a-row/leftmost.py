"""Drops its disc into the first column that has room."""

import json
import sys

for line in sys.stdin:
    moves = json.loads(line)["requests"][-1]
    print(next(column for column in "0123456" if moves.count(column) < 6), flush=True)
