"""Jobs and results, and their JSON."""

from __future__ import annotations

import json
from dataclasses import dataclass
from enum import Enum
from typing import Any, Mapping, NamedTuple, Sequence

from ._errors import BadTests
from ._ground_truth import assert_test

_MOST_SOURCE_BYTES = 16 << 20


class Verdict(str, Enum):
    OK = "OK"
    AC = "AC"
    WA = "WA"
    PE = "PE"
    TLE = "TLE"
    MLE = "MLE"
    OLE = "OLE"
    RE = "RE"
    CE = "CE"
    SKIPPED = "SKIPPED"

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True)
class Checker:
    """A program that decides each test, by testlib's convention."""

    source: str
    language: str = "python"


@dataclass(frozen=True)
class Job:
    """A program and its tests, each an input and the expected output. None leaves the gateway's default."""

    source: str
    tests: Sequence[tuple[str, str]]
    language: str = "python"
    comparison: str | None = None
    harness: str | None = None
    checker: Checker | None = None
    stop_at_first_failure: bool = False
    files: Mapping[str, str] | None = None
    compiler_options: Sequence[str] | None = None
    time_limit_ms: int | None = None
    memory_limit_mb: int | None = None

    @classmethod
    def with_checks(cls, source: str, checks: str | Sequence[str], *, prompt: str = "",
                    time_limit_ms: int | None = None, memory_limit_mb: int | None = None) -> Job:
        """Each check is Python that calls the source from another sandbox. `prompt` runs first in both."""
        listed = [checks] if isinstance(checks, str) else checks
        tests = [assert_test(check, f"Check {at}", prompt) for at, check in enumerate(listed)]
        return cls(source, tests, harness="asserts", time_limit_ms=time_limit_ms,
                   memory_limit_mb=memory_limit_mb)


@dataclass(frozen=True)
class Execution:
    """One start of a program."""

    verdict: Verdict
    time_ms: float
    wall_ms: float
    memory_kb: int
    exit_code: int | None
    signal: str | None
    stdout: str
    stderr: str
    message: str


@dataclass(frozen=True)
class RunResult(Execution):
    compile_output: str


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    compile_output: str
    tests: tuple[Execution, ...]
    passed: int
    total: int

    @property
    def accepted(self) -> bool:
        return self.verdict is Verdict.AC


class Encoded(NamedTuple):
    body: bytes = b""
    values: int = 0  # at least as many as the body has
    reply: dict[str, Any] | None = None  # of a job that need not be sent


def encode_run(source: str, language: str, stdin: str, args: Sequence[str], files: Mapping[str, str] | None,
               compiler_options: Sequence[str] | None, time_limit_ms: int | None,
               memory_limit_mb: int | None) -> Encoded:
    return _encoded(source, {"language": language, "stdin": stdin, "args": args, "files": files,
                             "compilerOptions": compiler_options, "timeLimitMs": time_limit_ms,
                             "memoryLimitMb": memory_limit_mb})


def encode_job(job: Job) -> Encoded:
    tests = []
    for test in job.tests:
        if not isinstance(test, (tuple, list)) or len(test) != 2 or not all(isinstance(t, str) for t in test):
            raise BadTests(f"A test must be a pair of strings, its input and output, not {test!r:.80}.")
        tests.append({"input": test[0], "expectedOutput": test[1]})
    if not tests:
        raise BadTests("There are no tests.")
    return _encoded(job.source, {
        "language": job.language, "tests": tests, "comparison": job.comparison, "harness": job.harness,
        "checker": job.checker and vars(job.checker), "stopAtFirstFailure": job.stop_at_first_failure,
        "files": job.files, "compilerOptions": job.compiler_options, "timeLimitMs": job.time_limit_ms,
        "memoryLimitMb": job.memory_limit_mb})


def _as_json(value: object) -> bytes:
    def plain(other: Any) -> object:
        return dict(other) if isinstance(other, Mapping) else list(other)

    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=plain).encode()


def _encoded(source: str, fields: dict[str, Any]) -> Encoded:
    """A source that the gateway would refuse, and with it the whole batch, is the program's fault: CE."""
    if not isinstance(source, str):
        raise TypeError(f"The source must be a string, not {type(source).__name__}.")
    total = len(fields.get("tests", ()))
    try:
        rest = _as_json({name: value for name, value in fields.items() if value is not None})
    except UnicodeEncodeError as error:
        raise BadTests("A test, an input or a file has a lone surrogate, which is not Unicode.") from error
    try:
        text = _as_json(source)
    except UnicodeEncodeError:
        return _not_compiled("The source has a lone surrogate, which is not Unicode.", total)
    if len(text) > _MOST_SOURCE_BYTES:
        return _not_compiled("The source has more than 16 MiB.", total)
    if "\0" in source:
        return _not_compiled("The source has a NUL character.", total)
    if not source.strip():
        return _not_compiled("The source is empty.", total)
    listed = sum(len(fields.get(name) or ()) for name in ("args", "files", "compilerOptions"))
    return Encoded(b'{"source":%b,%b' % (text, rest[1:]), 20 + listed + 3 * total)


def _not_compiled(reason: str, total: int) -> Encoded:
    return Encoded(reply={"verdict": "CE", "compileOutput": reason, "run": None, "tests": [], "passed": 0,
                          "total": total})


def _decode_execution(run: Mapping[str, Any]) -> Execution:
    return Execution(Verdict(run["verdict"]), run["timeMs"], run["wallMs"], run["memoryKb"], run["exitCode"],
                     run["signal"], run["stdout"], run["stderr"], run["message"])


def decode_run(reply: Mapping[str, Any]) -> RunResult:
    if Verdict(reply["verdict"]) is Verdict.CE:
        return RunResult(Verdict.CE, 0, 0, 0, None, None, "", "", "", reply["compileOutput"])
    return RunResult(**vars(_decode_execution(reply["run"])), compile_output=reply["compileOutput"])


def decode_judgement(reply: Mapping[str, Any]) -> Judgement:
    return Judgement(Verdict(reply["verdict"]), reply["compileOutput"],
                     tuple(map(_decode_execution, reply["tests"])), reply["passed"], reply["total"])
