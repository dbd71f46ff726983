"""How the checks end. judged/graders/checks.cpp reads the exit status."""

import os
from typing import Callable, NoReturn

from judged_harness import submission

from . import wire
from .remote import Solution

RAISED = 1
SOLUTION_ENDED = 3
CANNOT_CHECK = 4


def leave(status: int, reason: str = "") -> NoReturn:
    submission.flush_streams()
    if reason:
        os.write(2, f"{reason}\n".encode(errors="replace"))
    os._exit(status)


def connect(channel: submission.Channel, progress: Callable[[], str] = str) -> Solution:
    """`progress` says how far the checks had come, should the solution end."""
    def on_end() -> NoReturn:
        leave(SOLUTION_ENDED, progress())

    pipes = wire.Pipes(os.open("judged.from", os.O_RDONLY), os.open("judged.to", os.O_WRONLY))
    return Solution(pipes, channel.fail, on_end)


def show_traceback(error: BaseException, solution: Solution) -> None:
    if error is solution.last_error:
        try:
            solution.ask("show_error")
        except Exception:
            pass  # it is only for people to read
