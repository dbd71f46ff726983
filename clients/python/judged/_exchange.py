"""Gets a result for every job: splits them into requests, and sends again what has no answer yet."""

from __future__ import annotations

import json
import logging
import random
import re
import ssl
import time
from dataclasses import dataclass
from typing import Any, Callable, Generic, Iterable, TypeVar

from ._errors import Refused, Unavailable
from ._http import Call, Endpoint
from ._jobs import Encoded
from ._steps import Pause, Stream

T = TypeVar("T")

# Below the gateway's limits, since its queue and its memory for bodies serve all callers.
_BATCH_JOBS = 1000
_BATCH_BYTES = 64 << 20
_BATCH_VALUES = 90_000

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 5.0

_log = logging.getLogger("judged")


class _Setback(Exception):
    """A failure that may pass."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass
class Exchange(Generic[T]):
    endpoint: Endpoint
    patience: float
    decode: Callable[[Any], T]

    def results(self, jobs: Iterable[Encoded]) -> Stream[tuple[int, T]]:
        """Each job's position and result, as it ends. Only one request's jobs are held at a time."""
        batch: dict[int, bytes] = {}
        size = values = 0
        for index, job in enumerate(jobs):
            if job.reply:
                yield index, self.decode(job.reply)
                continue
            size, values = size + len(job.body), values + job.values
            if len(batch) == _BATCH_JOBS or size > _BATCH_BYTES or values > _BATCH_VALUES:
                yield from self._insist(batch)
                size, values = len(job.body), job.values
            batch[index] = job.body
        yield from self._insist(batch)

    def _insist(self, missing: dict[int, bytes]) -> Stream[tuple[int, T]]:
        """Empties `missing`. Patience counts from the first failure since the last result."""
        deadline, pause = None, _FIRST_PAUSE
        while missing:
            count = len(missing)
            try:
                yield from self._attempt(missing)
            except ssl.SSLCertVerificationError as error:
                raise Refused(f"{self.endpoint.url} is not trusted: {error.verify_message}. Give its "
                              "certificate as ca_file or in SSL_CERT_FILE.") from error
            except (OSError, _Setback) as error:
                if not missing:
                    return
                now = time.monotonic()
                if deadline is None or len(missing) < count:
                    deadline, pause = now + self.patience, _FIRST_PAUSE
                    _log.warning("%s: %s; trying for up to %g s", self.endpoint.url, error, self.patience)
                left = deadline - now
                if left <= 0:
                    raise Unavailable(
                        f"{self.endpoint.url} gave no result in {self.patience:g} s: {error}") from error
                asked = error.retry_after if isinstance(error, _Setback) else 0
                # Not the shared generator: a trainer seeds that, and alike in every process.
                yield Pause(min(left, asked + pause * random.SystemRandom().uniform(0.5, 1)))
                pause = min(2 * pause, _LONGEST_PAUSE)

    def _attempt(self, missing: dict[int, bytes]) -> Stream[tuple[int, T]]:
        sent = list(missing)
        with Call(self.endpoint) as call:
            if len(sent) == 1:
                yield from call.post("/v1/run", missing[sent[0]])
            else:
                yield from call.post("/v1/batch", b'{"jobs":[%b]}' % b",".join(missing.values()))
            if call.status == 200 and len(sent) > 1:
                yield from self._read_batch(call, sent, missing)
                return
            body = yield from call.read_all()
        if call.status != 200:
            raise self._failure(call.status, _message_in(body), sent, call.headers.get("retry-after", ""))
        result = self._result(_parsed(body), sent)
        missing.clear()
        yield sent[0], result

    def _read_batch(self, call: Call, sent: list[int], missing: dict[int, bytes]) -> Stream[tuple[int, T]]:
        setback = _Setback("the batch ended without a result for every job")
        unfinished = bytearray()
        while part := (yield from call.read_some()):
            unfinished += part
            if b"\n" not in part:
                continue
            *lines, unfinished = unfinished.split(b"\n")
            for reply in (_parsed(line) for line in lines if line.strip()):
                if reply.get("done"):
                    continue
                position = reply.get("index")
                if not isinstance(position, int) or not 0 <= position < len(sent):
                    self._raise_if_error(reply, sent)
                    raise _Setback("a line of the batch is for no job")
                try:
                    result = self._result(reply, [sent[position]])
                except _Setback as error:
                    setback = error  # the other jobs go on
                    continue
                if missing.pop(sent[position], None):
                    yield sent[position], result
        if missing:
            raise setback

    def _result(self, reply: dict[str, Any], sent: list[int]) -> T:
        self._raise_if_error(reply, sent)
        try:
            return self.decode(reply)
        except (KeyError, TypeError, ValueError) as error:
            raise _Setback(f"the reply is no result ({error!r})") from error

    def _raise_if_error(self, reply: dict[str, Any], sent: list[int]) -> None:
        if isinstance(status := reply.get("statusCode"), int):
            raise self._failure(status, str(reply.get("message")), sent)

    def _failure(self, status: int, message: str, sent: list[int], retry_after: str = "") -> Exception:
        if status in (408, 429) or status >= 500:
            seconds = float(retry_after) if retry_after.isdecimal() else 0
            return _Setback(f"{message} (HTTP {status})", seconds)
        # The gateway counts within the request, and the caller among all of its jobs.
        named = re.search(r"jobs\[([0-9]+)\]", message)
        if named and int(named[1]) < len(sent):
            message = message.replace(named[0], f"jobs[{sent[int(named[1])]}]")
        elif len(sent) == 1 and sent[0] > 0:
            message = f"jobs[{sent[0]}]: {message}"
        advice = {401: " Give a token in JUDGED_TOKEN, in the URL or to the client.",
                  404: " The URL must be the gateway's own, without a route such as /run_code."}
        return Refused(f"{self.endpoint.url} answered {status}: {message}{advice.get(status, '')}", status)


def _parsed(text: bytes | bytearray) -> dict[str, Any]:
    try:
        reply = json.loads(text)
    except ValueError:
        reply = None
    if not isinstance(reply, dict):
        raise _Setback(f"the reply is no JSON object: {bytes(text.strip()[:80])!r}")
    return reply


def _message_in(body: bytes) -> str:
    try:
        return str(_parsed(body)["message"])
    except (_Setback, KeyError):
        return body[:200].decode(errors="replace").strip()  # a proxy's page
