"""What is raised. A wrong program is never among it."""

from __future__ import annotations


class JudgeError(Exception):
    """There is no verdict. It is no OSError, because trainers take a TimeoutError for a reward of 0."""


class Unavailable(JudgeError):
    """The gateway was away, full or failing for longer than the client's patience."""


class Refused(JudgeError):
    """Trying again would not help. `status` is the HTTP status, if there was one."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class BadTests(JudgeError, ValueError):
    """The caller's tests cannot be used."""
