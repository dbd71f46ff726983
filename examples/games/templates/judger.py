"""A judger to start from. Bots take one to three stones in turn, and whoever takes the last one wins."""

import json
import sys


def rule(initdata: str, rounds: list[dict[str, object]]) -> dict[str, object]:
    """Replays the match. Each round maps the ids of the bots that were asked to their responses."""
    stones = int(initdata or "21")
    mover, rival = "0", "1"
    for responses in rounds:
        taken = str(responses[mover])
        if taken not in ("1", "2", "3") or int(taken) > stones:
            return {"command": "finish", "content": {mover: 0, rival: 2}}
        stones -= int(taken)
        if stones == 0:
            return {"command": "finish", "content": {mover: 2, rival: 0}}
        mover, rival = rival, mover
    return {"command": "request", "content": {mover: str(stones)}, "display": {"stones": stones}}


for line in sys.stdin:  # once in restart mode, and for each round in longrun
    initdata, *rounds = json.loads(line)["requests"]
    print(json.dumps(rule(initdata, [json.loads(text) for text in rounds])), flush=True)
