"""Reward functions for verl's `custom_reward_function`. Its `reward_kwargs` go to Reward and Client."""

from __future__ import annotations

import dataclasses
from typing import Any, Sequence

# Not a relative import, because verl may load this file by its path.
from judged import Client, Reward

# verl adds these when a reward model is on.
_NOT_OURS = ("reward_router_address", "reward_model_tokenizer")


def _reward(options: dict[str, Any]) -> Reward:
    ours = {name: value for name, value in options.items() if name not in _NOT_OURS}
    settings = {each.name: ours.pop(each.name) for each in dataclasses.fields(Client) if each.name in ours}
    return Reward(client=Client(**settings), **ours)


def compute_score(data_source: object, solution_str: str, ground_truth: object, extra_info: object = None,
                  **options: Any) -> float:
    return _reward(options).scores([solution_str], [ground_truth])[0]


async def compute_score_async(data_source: object, solution_str: str, ground_truth: object,
                              extra_info: object = None, **options: Any) -> float:
    return (await _reward(options).scores_async([solution_str], [ground_truth]))[0]


def compute_score_batch(data_sources: object, solution_strs: Sequence[str], ground_truths: Sequence[object],
                        extra_infos: object = None, **options: Any) -> list[float]:
    """For the reward manager `batch`."""
    return _reward(options).scores(solution_strs, ground_truths)
