"""Makes sys.setrecursionlimit govern recursion through C in Python 3.12 and 3.13, as it does in 3.11.

Those versions give each thread a fixed allowance for calls that pass through C, as those of lru_cache or of a
generator in sum() do. No function sets it, so this module raises the counter in the thread's state.
"""

import _thread
import sys

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from ctypes import c_int
    from typing import Any, Callable

DEFAULT_LIMIT = sys.getrecursionlimit()
COST_OF_A_LEVEL = 4  # three for entering the interpreter again, and one for the C function between
LARGEST_ALLOWANCE = 1 << 30
# 3.13 spends the allowance on freeing a long chain of objects too, which must not overflow a thread's stack.
STACK_BYTES_OF_A_UNIT = 160
STEPS = 300  # more than the state's flags, which other threads set, can add up to

_set_limit = sys.setrecursionlimit
_this_thread = getattr(_thread, "_local")()  # threading.local, without importing threading


def _find_counter() -> "c_int":
    """The layout of the state varies, so this looks for the one number that Py_LeaveRecursiveCall raises."""
    import ctypes

    get_state = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))
    leave_call = ctypes.PYFUNCTYPE(None)(("Py_LeaveRecursiveCall", ctypes.pythonapi))
    numbers = (ctypes.c_int * 16).from_address(get_state())
    before = numbers[:]
    for _ in range(STEPS):
        leave_call()
    place = [new - old for old, new in zip(before, numbers[:])].index(STEPS)
    return ctypes.c_int.from_buffer(numbers, place * ctypes.sizeof(ctypes.c_int))


def _follow_limit() -> None:
    limit = sys.getrecursionlimit()
    wanted = min(limit * COST_OF_A_LEVEL, getattr(_this_thread, "largest", LARGEST_ALLOWANCE))
    if limit <= DEFAULT_LIMIT or wanted <= getattr(_this_thread, "allowance", 0):
        return
    _this_thread.allowance = wanted
    try:
        counter = _find_counter()
    except ImportError:
        return  # a Python without ctypes keeps its own allowance
    counter.value = max(counter.value, wanted)


def setrecursionlimit(limit: int, /) -> None:
    _set_limit(limit)
    _follow_limit()


def _following_limit(start_thread: "Callable[..., Any]") -> "Callable[..., Any]":
    def start(function: "Callable[..., Any]", /, *more: "Any", **options: "Any") -> "Any":
        stack = _thread.stack_size()
        _thread.stack_size(stack)  # asking has reset it

        def run(*arguments: "Any", **keywords: "Any") -> "Any":
            if stack:
                _this_thread.largest = min(stack // STACK_BYTES_OF_A_UNIT, LARGEST_ALLOWANCE)
            _follow_limit()
            return function(*arguments, **keywords)
        return start_thread(run, *more, **options)
    return start


def install() -> None:
    sys.setrecursionlimit = setrecursionlimit
    for name in {"start_new_thread", "start_joinable_thread"} & vars(_thread).keys():
        setattr(_thread, name, _following_limit(getattr(_thread, name)))
