"""A reward for verl that builds on ours: a reply that has code earns a little, even if the code is wrong.

    reward.custom_reward_function.path=examples/python/verl_reward.py

For ours as it is, give the path pkg://judged.verl.
"""

import asyncio

import judged
from judged.verl import compute_score_async


async def compute_score(data_source: str, solution_str: str, ground_truth: object, **_: object) -> float:
    passed = await compute_score_async(data_source, solution_str, ground_truth, share_passed=True)
    return 0.9 * passed + (0.1 if judged.extract_code(solution_str) else 0)


if __name__ == "__main__":
    truth = '{"inputs": ["2", "3"], "outputs": ["4", "6"]}'
    for reply in ("```python\nprint(int(input()) * 2)\n```", "```python\nprint(4)\n```", "I give up."):
        print(f"{asyncio.run(compute_score('apps', reply, truth)):.2f}")
