"""Runs a file as a module, and describes its errors."""

import re
import sys
import traceback
from types import ModuleType, TracebackType

WORKSPACE = "/workspace"
SUBMISSION = WORKSPACE + "/main.py"

_HOST_FOLDER = __file__.rpartition("judged_functions/")[0]
_FOLDERS = re.compile(r"(?<![\w.:/])(?:/[\w.+-]+)+/(?=[\w.+-])")


def load(path: str, name: str) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = path
    sys.path.insert(0, WORKSPACE)
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    exec(code, vars(module))
    return module


def run_as_script(path: str, arguments: list[str]) -> None:
    sys.argv = [path, *arguments]
    try:
        load(path, "__main__")
    except Exception as error:
        traceback.print_exception(type(error), error, own_frames(error))
        sys.exit(1)


def own_frames(error: BaseException) -> TracebackType | None:
    """The traceback from where it leaves the host."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(_HOST_FOLDER):
        frames = frames.tb_next
    return frames


def summary(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"
    except Exception:
        return type(error).__name__


def with_base_names(text: str) -> str:
    return _FOLDERS.sub("", text)
