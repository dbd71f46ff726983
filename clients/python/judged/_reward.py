"""Turns replies and ground truths into rewards."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterator, Sequence

from ._client import Client
from ._errors import BadTests
from ._extraction import Reply, extract_code, usual_name
from ._ground_truth import read_problem
from ._jobs import Job, Judgement

_USUAL_COLUMNS = ("verification_info", "ground_truth", "test_cases", "input_output")


@dataclass(frozen=True)
class Reward:
    """1 if a reply's code passes all tests and else 0, or with `share_passed` the share that it passes.

    An instance is a reward function for TRL, and so is its `call_async`.
    """

    share_passed: bool = False
    language: str = "python"
    comparison: str | None = None
    call_comparison: str | None = None
    harness: str | None = None
    time_limit_ms: int | None = None
    memory_limit_mb: int | None = None
    column: str | None = None
    name: str = "judged"
    client: Client = Client()

    def __post_init__(self) -> None:
        object.__setattr__(self, "__name__", self.name)  # TRL logs a reward under it

    def __call__(self, completions: Sequence[Reply], **columns: Any) -> list[float]:
        return self.scores(completions, self._ground_truths(columns))

    async def call_async(self, completions: Sequence[Reply], **columns: Any) -> list[float]:
        return await self.scores_async(completions, self._ground_truths(columns))

    def scores(self, replies: Sequence[Reply], ground_truths: Sequence[object]) -> list[float]:
        results = self.client.judge_each(self._jobs(replies, ground_truths))
        scores = {index: self._score(result) for index, result in results}
        return [scores[index] for index in range(len(replies))]

    async def scores_async(self, replies: Sequence[Reply], ground_truths: Sequence[object]) -> list[float]:
        results = self.client.judge_each_async(self._jobs(replies, ground_truths))
        scores = {index: self._score(result) async for index, result in results}
        return [scores[index] for index in range(len(replies))]

    def _ground_truths(self, columns: dict[str, Any]) -> Sequence[object]:
        wanted = (self.column,) if self.column else _USUAL_COLUMNS
        found = [name for name in wanted if name in columns]
        if len(found) != 1:
            raise BadTests(f"The data set must have just one of the columns {', '.join(wanted)}. The call "
                           f"has {', '.join(columns) or 'none'}. Choose one with Reward(column=...).")
        truths: Sequence[object] = columns[found[0]]
        return truths

    def _jobs(self, replies: Sequence[Reply], ground_truths: Sequence[object]) -> Iterator[Job]:
        if isinstance(replies, str) or isinstance(ground_truths, (str, dict)):
            raise TypeError("The replies and the ground truths must each be a list.")
        if len(replies) != len(ground_truths):
            raise BadTests(f"There are {len(replies)} replies but {len(ground_truths)} ground truths.")
        for index, (reply, truth) in enumerate(zip(replies, ground_truths)):
            try:
                problem = read_problem(truth)
            except BadTests as error:
                raise BadTests(f"Sample {index}: {error}") from None
            language = problem.language or usual_name(self.language)
            comparison = {None: self.comparison, "call": self.call_comparison}.get(problem.harness)
            yield Job(extract_code(reply, language), problem.tests, language,
                      comparison=comparison or problem.comparison,
                      harness=problem.harness or (self.harness if language == "python" else None),
                      stop_at_first_failure=not self.share_passed, time_limit_ms=self.time_limit_ms,
                      memory_limit_mb=self.memory_limit_mb)

    def _score(self, result: Judgement) -> float:
        if self.share_passed and result.passed:
            return result.passed / result.total
        return float(result.accepted)
