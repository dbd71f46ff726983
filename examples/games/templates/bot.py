"""A bot to start from. It is told how many stones are left, and takes one to three."""

import json
import sys

for line in sys.stdin:  # once in restart mode, and for each turn in longrun
    turn = json.loads(line)
    stones = int(turn["requests"][-1])
    # "data" comes back in the next turn, and "globaldata" in the next match.
    print(json.dumps({"response": str(stones % 4 or 1), "data": turn["data"]}), flush=True)
