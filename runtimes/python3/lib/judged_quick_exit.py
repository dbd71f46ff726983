"""Spares a fork of the waiting interpreter the taking apart of what it inherited, if nobody could notice.

The last exit handler runs after the program's threads and its own handlers. From there on only a finaliser,
a weak reference's callback or a stream's flush can do anything. In any doubt the handler leaves the end to
the interpreter, so nothing here may keep an object of the program's alive.
"""

import _thread
import _weakref
import atexit
import builtins
import gc
import io
import sys
from os import _exit

TYPE_CHECKING = False  # typing itself would stay loaded in every fork
if TYPE_CHECKING:
    from typing import Any, Callable

# The functions below keep these, whatever the program does to its own.
globals()["__builtins__"] = dict(vars(builtins))

# Listing more objects would add to the program's peak memory.
MOST_NEW_BLOCKS = 50_000
FILES: set[type] = {io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.FileIO, io.StringIO}
GENERATOR = type(each for each in "")


def _is_known_to_exit_with_0() -> bool:
    """Python 3.11 takes __file__ away unless SystemExit has ended the script. Later ones leave no sign."""
    main = vars(sys.modules["__main__"])
    return (sys.version_info[:2] == (3, 11) and type(main.get("__loader__")).__name__ == "SourceFileLoader"
            and "__file__" not in main and "__cached__" not in main and not hasattr(sys, "last_value"))


def _may_run_foreign_code(module: str) -> bool:
    return module == "_ctypes" or module.partition(".")[0] not in sys.stdlib_module_names


def _only_tidies_up(callback: "Any") -> bool:
    """Whether it is how an abstract class's cache, or a weak set or dictionary, forgets an object."""
    if type(callback) is type(len):
        return (callback.__name__, callback.__module__) == ("_destroy", None)
    return (type(callback) is type(_only_tidies_up) and callback.__name__ in ("remove", "_remove")
            and callback.__module__ in ("weakref", "_weakrefset"))


def _has_nothing_to_flush(file: "Any") -> bool:
    if type(file) is io.TextIOWrapper:
        file = file.buffer
    if type(file) in (io.BufferedReader, io.BufferedWriter) and type(file.raw) is not io.FileIO:
        return False  # to ask it would run the program's code
    return type(file) in FILES and (type(file) is io.StringIO or file.closed or not file.writable())


def _has_no_handler_to_run(generator: "Any") -> bool:
    return bool(generator.gi_code.co_name == "<genexpr>" or generator.gi_frame is None)


def _may_act_when_freed(objects: "list[Any]") -> bool:
    # A class counts by itself, as the collector may not list its instances.
    new_classes: list[type] = [each for each in objects if issubclass(type(each), type)]
    if any(issubclass(each, type) for each in new_classes):
        return True  # to look at the classes of a new metaclass would run its code
    classes = {*map(type, objects), *new_classes}
    if not FILES.isdisjoint(classes):
        if not all(_has_nothing_to_flush(each) for each in objects if type(each) in FILES):
            return True
        classes -= FILES
    if GENERATOR in classes:
        if not all(_has_no_handler_to_run(each) for each in objects if type(each) is GENERATOR):
            return True
        classes.remove(GENERATOR)
    if any("__del__" in vars(base) for each in classes for base in getattr(each, "__mro__")):
        return True
    if _weakref.ProxyType in classes or _weakref.CallableProxyType in classes:
        return True
    callbacks = (getattr(each, "__callback__") for each in objects if issubclass(type(each), _weakref.ref))
    return any(each is not None and not _only_tidies_up(each) for each in callbacks)


def _are_inert(new_objects: "list[Any]", first: object) -> bool:
    return any(each is first for each in new_objects) and not _may_act_when_freed(new_objects)


def _watch_for_quiet(most_blocks: int) -> "Callable[[], bool]":
    streams = id(sys.stdout), id(sys.stderr)
    return lambda: (_thread._count() == 0 and not gc.callbacks and (id(sys.stdout), id(sys.stderr)) == streams
                    and sys.getallocatedblocks() <= most_blocks)


def _exit_if_known_to_be_with_0() -> None:
    if _is_known_to_exit_with_0():
        sys.stdout.flush()
        sys.stderr.flush()
        _exit(0)


def _without_preloads() -> "Callable[[], None]":
    modules = set(sys.modules)
    is_quiet = _watch_for_quiet(sys.getallocatedblocks() + MOST_NEW_BLOCKS)
    gc.collect()
    # Everything inherited is now in the oldest generation, and nothing new gets there before this does.
    first_new_object: list[object] = []

    def shorten_the_end() -> None:
        if not is_quiet() or any(map(_may_run_foreign_code, sys.modules.keys() - modules)):
            return
        if _are_inert(gc.get_objects(0) + gc.get_objects(1), first_new_object):
            _exit_if_known_to_be_with_0()
            gc.freeze()  # the last collections are half of the work
    return shorten_the_end


def _with_preloads(usual_modules: set[str]) -> "Callable[[], None]":
    """The inherited objects are many, and a fork that so much as counts them has to copy their pages."""
    inherited = {name: each for name, each in sys.modules.items() if each is not sys.modules["__main__"]}
    has_foreign_code = any(map(_may_run_foreign_code, inherited.keys() - usual_modules))
    modules = set(sys.modules)
    is_quiet = _watch_for_quiet(2 * sys.getallocatedblocks() + MOST_NEW_BLOCKS)
    keeper: list[object] = []  # being frozen, a cycle is never freed
    keeper.append(keeper)
    gc.collect()
    gc.freeze()
    first_new_object: list[object] = []

    def shorten_the_end() -> None:
        try:
            if not is_quiet() or not _are_inert(gc.get_objects(), first_new_object):
                return gc.unfreeze()
            if not has_foreign_code and not any(map(_may_run_foreign_code, sys.modules.keys() - modules)):
                _exit_if_known_to_be_with_0()
        except Exception:
            return gc.unfreeze()
        # Python then takes apart only the program's own modules, and C libraries still flush their streams.
        keeper.append(inherited)
        for name in inherited:
            sys.modules.pop(name, None)
    return shorten_the_end


def install(preload: "Callable[[], None] | None") -> None:
    if atexit._ncallbacks() > 0:
        return  # those would run after this one

    def last_handler() -> None:
        try:
            shorten_the_end()
        except Exception:
            pass  # the program has changed something, or closed a stream

    atexit.register(last_handler)
    # These run just before it, so that the program's tracers do not hear of it.
    atexit.register(sys.settrace, None)
    atexit.register(sys.setprofile, None)
    usual_modules = set(sys.modules)
    if preload:
        preload()
    shorten_the_end = _with_preloads(usual_modules) if preload else _without_preloads()
