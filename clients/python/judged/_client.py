"""The calls, each blocking and async."""

from __future__ import annotations

import asyncio
import os
from dataclasses import dataclass, field
from typing import Any, AsyncGenerator, Callable, Generator, Iterable, Mapping, Sequence, TypeVar

from ._exchange import Exchange
from ._http import MOST_CONNECTIONS, Endpoint
from ._jobs import (Checker, Encoded, Job, Judgement, RunResult, decode_judgement, decode_run, encode_job,
                    encode_run)
from ._steps import Stream, awaiting, blocking

T = TypeVar("T")

_DEFAULT_URL = "http://127.0.0.1:3001"

_turns: dict[asyncio.AbstractEventLoop, asyncio.Semaphore] = {}


def _turn() -> asyncio.Semaphore:
    """Keeps a gather of thousands of calls from using up the process's descriptors."""
    loop = asyncio.get_running_loop()
    if loop not in _turns:
        for old in list(_turns):
            if old.is_closed():
                _turns.pop(old, None)
        _turns[loop] = asyncio.Semaphore(MOST_CONNECTIONS)
    return _turns[loop]


def _in_order(results: Iterable[tuple[int, T]]) -> list[T]:
    return [result for _, result in sorted(results, key=lambda pair: pair[0])]


async def _awaited(stream: Stream[tuple[int, T]]) -> AsyncGenerator[tuple[int, T], None]:
    async with _turn():
        results = awaiting(stream)
        try:
            async for result in results:
                yield result
        finally:
            await results.aclose()


@dataclass(frozen=True)
class Client:
    """Settings and nothing else, so it may be shared, pickled and forked. Connections belong to the process.

    `url` and `token` default to JUDGED_URL and JUDGED_TOKEN, which are read at each call. A call that fails
    is tried again for `patience` seconds. A connection counts as lost after `silence` seconds without a byte.
    """

    url: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    patience: float = 300
    silence: float = 60
    ca_file: str | None = None

    def run(self, source: str, *, language: str = "python", stdin: str = "", args: Sequence[str] = (),
            files: Mapping[str, str] | None = None, compiler_options: Sequence[str] | None = None,
            time_limit_ms: int | None = None, memory_limit_mb: int | None = None) -> RunResult:
        """Runs a program once, and gives all of its output."""
        job = encode_run(source, language, stdin, args, files, compiler_options, time_limit_ms,
                         memory_limit_mb)
        return _in_order(blocking(self._results([job], decode_run)))[0]

    async def run_async(self, source: str, *, language: str = "python", stdin: str = "",
                        args: Sequence[str] = (), files: Mapping[str, str] | None = None,
                        compiler_options: Sequence[str] | None = None, time_limit_ms: int | None = None,
                        memory_limit_mb: int | None = None) -> RunResult:
        job = encode_run(source, language, stdin, args, files, compiler_options, time_limit_ms,
                         memory_limit_mb)
        return [result async for _, result in _awaited(self._results([job], decode_run))][0]

    def judge(self, source: str, tests: Sequence[tuple[str, str]], *, language: str = "python",
              comparison: str | None = None, harness: str | None = None, checker: Checker | None = None,
              stop_at_first_failure: bool = False, files: Mapping[str, str] | None = None,
              compiler_options: Sequence[str] | None = None, time_limit_ms: int | None = None,
              memory_limit_mb: int | None = None) -> Judgement:
        """Judges a program on tests, each an input and the expected output."""
        job = Job(source, tests, language, comparison, harness, checker, stop_at_first_failure, files,
                  compiler_options, time_limit_ms, memory_limit_mb)
        return self.judge_many([job])[0]

    async def judge_async(self, source: str, tests: Sequence[tuple[str, str]], *, language: str = "python",
                          comparison: str | None = None, harness: str | None = None,
                          checker: Checker | None = None, stop_at_first_failure: bool = False,
                          files: Mapping[str, str] | None = None,
                          compiler_options: Sequence[str] | None = None, time_limit_ms: int | None = None,
                          memory_limit_mb: int | None = None) -> Judgement:
        job = Job(source, tests, language, comparison, harness, checker, stop_at_first_failure, files,
                  compiler_options, time_limit_ms, memory_limit_mb)
        return (await self.judge_many_async([job]))[0]

    def check(self, source: str, checks: str | Sequence[str], *, prompt: str = "",
              time_limit_ms: int | None = None, memory_limit_mb: int | None = None) -> Judgement:
        """Judges Python code by checks that it can neither read nor change."""
        return self.judge_many([Job.with_checks(source, checks, prompt=prompt, time_limit_ms=time_limit_ms,
                                                memory_limit_mb=memory_limit_mb)])[0]

    async def check_async(self, source: str, checks: str | Sequence[str], *, prompt: str = "",
                          time_limit_ms: int | None = None, memory_limit_mb: int | None = None) -> Judgement:
        job = Job.with_checks(source, checks, prompt=prompt, time_limit_ms=time_limit_ms,
                              memory_limit_mb=memory_limit_mb)
        return (await self.judge_many_async([job]))[0]

    def judge_many(self, jobs: Iterable[Job]) -> list[Judgement]:
        """Judges any number of jobs, and gives the results in their order."""
        return _in_order(self.judge_each(jobs))

    async def judge_many_async(self, jobs: Iterable[Job]) -> list[Judgement]:
        return _in_order([pair async for pair in self.judge_each_async(jobs)])

    def judge_each(self, jobs: Iterable[Job]) -> Generator[tuple[int, Judgement], None, None]:
        """Gives each job's position and result as it ends. Jobs are read only as they are needed."""
        return blocking(self._results(map(encode_job, jobs), decode_judgement))

    def judge_each_async(self, jobs: Iterable[Job]) -> AsyncGenerator[tuple[int, Judgement], None]:
        return _awaited(self._results(map(encode_job, jobs), decode_judgement))

    def _results(self, jobs: Iterable[Encoded], decode: Callable[[Any], T]) -> Stream[tuple[int, T]]:
        url = self.url or os.environ.get("JUDGED_URL") or _DEFAULT_URL
        endpoint = Endpoint.parse(url, self.token, self.ca_file, self.silence)
        return Exchange(endpoint, self.patience, decode).results(jobs)
