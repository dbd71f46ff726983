"""Imports modules while the interpreter waits, and makes each fork look as if it had imported them itself."""

import os
import sys
from _frozen_importlib_external import SourceFileLoader  # type: ignore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


class _Listener:
    """Notes each name that is looked for, as a file of that name beside the script would have been found."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def find_spec(self, name: str, *_: object) -> None:
        self.names.add(name.partition(".")[0])


def _import_all(modules: list[str]) -> "list[Callable[[], object]]":
    """Returns what seeds anew each generator that has drawn its seed from the system."""
    import random
    seeders: "list[Callable[[], object]]" = [random.seed]
    usual_init = random.Random.__init__

    def noting_init(self: random.Random, x: "Any" = None) -> None:
        usual_init(self, x)
        if x is None:
            seeders.append(self.seed)

    setattr(random.Random, "__init__", noting_init)
    for name in modules:
        try:
            __import__(name)
        except ModuleNotFoundError as error:
            if error.name != name or "." not in name:
                raise  # only a part of a package may be absent, as versions differ
    setattr(random.Random, "__init__", usual_init)
    if "numpy.random" in sys.modules:
        seeders.append(sys.modules["numpy.random"].seed)
    return seeders


def _import_unnoticed(modules: list[str]) -> "list[Callable[[], object]] | None":
    """Gives None if an import fails, prints, or leaves a thread or a descriptor, which no fork would have."""
    descriptors = os.listdir("/proc/self/fd")
    streams = os.dup(1), os.dup(2)
    printed, sink = os.pipe2(os.O_NONBLOCK)
    os.dup2(sink, 1)
    os.dup2(sink, 2)
    try:
        seeders = _import_all(modules)
        sys.stdout.flush()
        sys.stderr.flush()
    except BaseException:
        return None
    os.dup2(streams[0], 1)
    os.dup2(streams[1], 2)
    os.write(sink, b".")
    was_silent = os.read(printed, 2) == b"."
    for descriptor in (*streams, printed, sink):
        os.close(descriptor)
    is_alone = len(os.listdir("/proc/self/task")) == 1 and os.listdir("/proc/self/fd") == descriptors
    return seeders if was_silent and is_alone else None


def _renew_identity() -> None:
    if threading := sys.modules.get("threading"):
        threading.main_thread()._set_native_id()
    if process := sys.modules.get("multiprocessing.process"):
        process.current_process().authkey = os.urandom(32)


def load(modules: list[str]) -> None:
    listener = _Listener()
    sys.meta_path.insert(0, listener)
    seeders = _import_unnoticed(modules)
    sys.meta_path.remove(listener)

    def begin_run(loader: object, *arguments: object) -> None:
        del SourceFileLoader.__init__
        del os.environ["JUDGED_SHARE_PAGES"]
        beside_the_script = (name.partition(".")[0] for name in os.listdir(sys.path[0]))
        if seeders is None or not listener.names.isdisjoint(beside_the_script):
            os.execv(sys.executable, [sys.executable, *sys.argv])
        for seed in seeders:
            seed()
        _renew_identity()
        SourceFileLoader.__init__(loader, *arguments)

    def at_the_script(loader: object, name: str, *arguments: object) -> None:
        """Python makes a loader for its script just after opening it, which is where it forks."""
        if name == "__main__":
            return begin_run(loader, name, *arguments)
        super(SourceFileLoader, loader).__init__(name, *arguments)

    SourceFileLoader.__init__ = at_the_script
