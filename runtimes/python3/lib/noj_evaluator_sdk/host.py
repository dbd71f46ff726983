"""Runs the evaluator. judged/graders/functions/package.cpp lays out its workspace."""

import io
import json
import os
import pathlib  # noqa: F401  (most evaluators import it, and here that costs a run nothing)
import random  # noqa: F401
import sys

from judged_functions.channel import Channel
from judged_functions.programs import WORKSPACE, run_as_script

from . import _session

SETTINGS = "main.py"
DISPLACED = ".judged-main.py"  # the package's own main.py
FRAMES = ".judged-frames"  # a link to the descriptor, so that nothing printed can pass for a frame


def unbuffered(descriptor: int) -> io.TextIOWrapper:
    return io.TextIOWrapper(open(descriptor, "wb", buffering=0, closefd=False), "utf-8", "backslashreplace",
                            write_through=True)


def main() -> None:
    with open(SETTINGS, "rb") as file:
        settings = json.load(file)
    outgoing = int(os.path.basename(os.readlink(FRAMES)))
    os.unlink(SETTINGS)
    os.unlink(FRAMES)
    if os.path.exists(DISPLACED):
        os.rename(DISPLACED, SETTINGS)
    os.set_inheritable(outgoing, False)
    os.environ.update(settings["environment"])
    _session.marker = settings["marker"]
    _session.connection = Channel(os.dup(0), outgoing)
    # The waiting interpreter made its streams for files.
    sys.stdin = open(0, encoding="utf-8", closefd=False)
    sys.stdout, sys.stderr = unbuffered(1), unbuffered(2)
    run_as_script(f"{WORKSPACE}/{settings['source']}", settings["arguments"])
