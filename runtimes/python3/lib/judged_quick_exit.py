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
import sys
from os import _exit

TYPE_CHECKING = False  # typing itself would stay loaded in every fork
if TYPE_CHECKING:
    from typing import Any

# The functions below keep these, whatever the program does to its own.
globals()["__builtins__"] = dict(vars(builtins))

# Listing more objects would add to the program's peak memory.
MOST_NEW_BLOCKS = 50_000


def _is_known_to_exit_with_0() -> bool:
    """Python 3.11 takes __file__ away unless SystemExit has ended the script. Later ones leave no sign."""
    main = vars(sys.modules["__main__"])
    return (sys.version_info[:2] == (3, 11) and type(main.get("__loader__")).__name__ == "SourceFileLoader"
            and "__file__" not in main and "__cached__" not in main and not hasattr(sys, "last_value"))


def _may_run_foreign_code(module: str) -> bool:
    return module == "_ctypes" or module.partition(".")[0] not in sys.stdlib_module_names


def _may_act_when_freed(objects: "list[Any]") -> bool:
    # A class counts by itself, as the collector may not list its instances.
    new_classes: list[type] = [each for each in objects if issubclass(type(each), type)]
    if any(issubclass(each, type) for each in new_classes):
        return True  # to look at the classes of a new metaclass would run its code
    classes = {*map(type, objects), *new_classes}
    if any("__del__" in vars(base) for each in classes for base in getattr(each, "__mro__")):
        return True
    if _weakref.ProxyType in classes or _weakref.CallableProxyType in classes:
        return True
    return any(issubclass(type(each), _weakref.ref) and getattr(each, "__callback__") is not None
               for each in objects)


def install() -> None:
    if atexit._ncallbacks() > 0:
        return  # those would run after this one
    modules = set(sys.modules)
    streams = id(sys.stdout), id(sys.stderr)
    blocks = sys.getallocatedblocks()
    gc.collect()
    # Everything inherited is now in the oldest generation, and nothing new gets there before this does.
    first_new_object: list[object] = []

    def only_flushing_is_left() -> bool:
        if _thread._count() > 0 or gc.callbacks or (id(sys.stdout), id(sys.stderr)) != streams:
            return False
        if sys.getallocatedblocks() > blocks + MOST_NEW_BLOCKS:
            return False
        if any(map(_may_run_foreign_code, sys.modules.keys() - modules)):
            return False
        new_objects = gc.get_objects(0) + gc.get_objects(1)
        return any(each is first_new_object for each in new_objects) and not _may_act_when_freed(new_objects)

    def shorten_the_end() -> None:
        try:
            if not only_flushing_is_left():
                return
            if _is_known_to_exit_with_0():
                sys.stdout.flush()
                sys.stderr.flush()
                _exit(0)
            gc.freeze()  # the last collections are half of the work
        except Exception:
            pass  # the program has changed something, or closed a stream

    atexit.register(shorten_the_end)
    # These run just before it, so that the program's tracers do not hear of it.
    atexit.register(sys.settrace, None)
    atexit.register(sys.setprofile, None)
