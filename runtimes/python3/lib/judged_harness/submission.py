"""What the hosts share: loading the submission, and keeping the test and the result away from it."""

import os
import sys
import types
from typing import NoReturn

PATH = "/workspace/main.py"


def source() -> bytes:
    with open(PATH, "rb", buffering=0) as file:
        return file.read()


def compiled() -> types.CodeType:
    code: types.CodeType = compile(source(), "main.py", "exec", dont_inherit=True)
    return code


def new_namespace(name: str) -> dict[str, object]:
    """That of a registered module, which dataclasses and pickle look for."""
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = PATH
    return vars(module)


def take_streams() -> tuple[int, int]:
    "Gives standard input and output. Other code then finds its input empty, and prints to standard error."
    streams = os.dup(0), os.dup(1)
    empty, unused_end = os.pipe()
    os.close(unused_end)
    os.dup2(empty, 0)
    os.close(empty)
    os.dup2(2, 1)
    return streams


def flush_streams() -> None:
    for stream in sys.__stdout__, sys.__stderr__:
        try:
            stream.flush()
        except (OSError, ValueError):
            pass  # the submission has closed it


class Channel:
    """Holds the test, and the way to its result."""

    def __init__(self) -> None:
        with open(0, "rb", buffering=0, closefd=False) as given:
            self.given: bytes = given.read()
        test, self._result = take_streams()
        os.close(test)  # it is seekable, so having read it does not hide it

    @property
    def test(self) -> str:
        return self.given.decode()

    def finish(self, result: str) -> NoReturn:
        self.finish_with(result.encode() + b"\n")

    def finish_with(self, result: bytes) -> NoReturn:
        """Ends at once, so that neither a thread nor an exit handler has a say."""
        flush_streams()
        unwritten = memoryview(result)
        while unwritten:
            unwritten = unwritten[os.write(self._result, unwritten):]
        os._exit(0)

    def fail(self, reason: str) -> NoReturn:
        flush_streams()
        os.write(2, f"{reason}\n".encode(errors="replace"))
        self.finish("failed")
