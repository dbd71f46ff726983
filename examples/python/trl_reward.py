"""A reward for TRL: GRPOTrainer(..., reward_funcs=reward). This calls it as the trainer does."""

import judged

reward = judged.Reward(share_passed=True)

tests = {"language": "python", "test_cases": [{"input": "2", "output": "4"}, {"input": "3", "output": "6"}]}
replies = ["<think>Double it.</think>\n```python\nprint(int(input()) * 2)\n```", "```python\nprint(4)\n```"]
print(reward(prompts=[[{"role": "user", "content": "Double a number."}]] * 2,
             completions=[[{"role": "assistant", "content": reply}] for reply in replies],
             verification_info=[tests] * 2))
