"""The host on the solution's side: it loads the submission and does what the checks ask of it.

Nothing here is trusted: the submission can change all of it. That lets it answer otherwise, and spend the
test's time as it likes among the calls.
"""

import _signal  # type: ignore
import builtins
import os
import sys
from _pickle import loads  # type: ignore

from judged_harness import submission

from . import waiting, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    import types
    from typing import Any, Callable

KEEPS_SEED = True

# What a handle can do besides having attributes. None of these is told a value to compare with.
_USABLE: "tuple[Callable[..., object], ...]" = (getattr, setattr, bool, iter, next, str, isinstance)
_USES = {use.__name__: use for use in _USABLE}


def _names_in(code: "types.CodeType") -> set[str]:
    return set(code.co_names).union(*(_names_in(each) for each in code.co_consts if type(each) is type(code)))


class Server:
    def __init__(self) -> None:
        self._pipes = wire.Pipes(*submission.take_streams())
        self._namespace: "dict[str, Any]" = submission.new_namespace("solution")
        self._handed_out: "dict[int, object]" = {}
        self._makers: "dict[str, Callable[..., object]]" = {
            "handle": self._handed_out.__getitem__, "class": self._class_named, "callback": self._callback,
            "iterator": lambda number: iter(self._callback(number), ...)}
        self._last_error: "BaseException | None" = None

    def serve(self) -> "Any":
        """Until the checks end, or answer a callback."""
        while True:
            try:
                request, *parts = wire.load_trusted(self._pipes.receive(), self._makers)
                if request == "answer":
                    return parts[0]
                value = _USES[request](*parts) if request in _USES else getattr(self, "do_" + request)(*parts)
                self._send(("value", value))
            except (wire.Ended, SystemExit):
                submission.flush_streams()
                os._exit(0)
            except BaseException as error:
                self._report(error)

    def _send(self, message: object, as_tree: bool = False) -> None:
        submission.flush_streams()  # the sandbox is ended without warning
        self._pipes.send(wire.dump(message, self._describe, as_tree))

    def _report(self, error: BaseException) -> None:
        self._last_error = error
        kinds = [each.__name__ for each in type(error).__mro__]
        try:
            self._send(("error", kinds, str(error)))
        except wire.Ended:
            os._exit(0)

    def _describe(self, value: object) -> "tuple[Any, ...]":
        if parts := wire.as_data(value):
            return parts
        if isinstance(value, type) and issubclass(value, Exception):
            return "exception", [each.__name__ for each in value.__mro__]
        self._handed_out[id(value)] = value
        return "handle", id(value), type(value).__name__

    def _class_named(self, name: str) -> object:
        """For an instance that the checks made. Without a class of that name it has only its attributes."""
        own = self._namespace.get(name)
        return own if isinstance(own, type) else type(name, (), {})

    def _callback(self, number: int) -> "Callable[..., object]":
        def call(*arguments: object, **keywords: object) -> object:
            self._send(("callback", number, arguments, keywords))
            return self.serve()
        return call

    def do_load(self, preamble: str, imports: list[str]) -> list[str]:
        """Gives the built-in names that the submission has defined anew."""
        if not submission.source().startswith(preamble.encode()):
            exec(compile(preamble, "<prompt>", "exec", dont_inherit=True), self._namespace)
        code = submission.compiled()
        exec(code, self._namespace)
        if imports:
            self._borrow(imports, _names_in(code) - self._namespace.keys() - vars(builtins).keys())
        return [name for name in self._namespace if name in vars(builtins) and not name.startswith("__")]

    def _borrow(self, imports: list[str], lacking: set[str]) -> None:
        """Where checks follow a solution in one file, their imports serve it too."""
        imported: "dict[str, object]" = {}
        for line in imports:
            if "*" in line or not lacking.isdisjoint(line.replace(",", " ").replace(".", " ").split()):
                exec(line, imported)
        self._namespace.update({name: imported[name] for name in lacking & imported.keys()})

    def do_find(self, name: str) -> list[object]:
        return [self._namespace[name]] if name in self._namespace else []

    def do_call(self, function: "Any", arguments: "tuple[Any, ...]", keywords: "dict[str, Any]") -> object:
        """A function that returns nothing may have worked in place, so its arguments go back."""
        result = function(*arguments, **keywords)
        return result, [each if type(each) in (list, dict, set) else None
                        for each in arguments if result is None]

    def do_show_error(self) -> None:
        if error := self._last_error:
            steps = error.__traceback__
            while steps and steps.tb_frame.f_code.co_filename.startswith("/judged/"):
                steps = steps.tb_next
            sys.__excepthook__(type(error), error.with_traceback(steps), steps)

    def do_call_each(self, name: str, inputs: bytes, seconds: list[float], as_sets: bool) -> None:
        """Sends each result as it comes. SIGPROF ends a call that is too slow."""
        if name not in self._namespace:
            raise NameError(f"the solution does not define {name}")
        function, dump, send, set_timer = (
            self._namespace[name], wire.dump, self._pipes.send, _signal.setitimer)
        for arguments, limit in zip(loads(inputs), seconds):
            set_timer(_signal.ITIMER_PROF, limit)
            result = function(*arguments)
            if as_sets and hasattr(result, "__iter__") and not isinstance(result, (list, tuple, set)):
                result = list(result)
            if type(result) not in wire.SMALL:
                set_timer(_signal.ITIMER_PROF, 0)
            send(dump(("value", result), self._describe, True))

    def do_limit_digits(self, digits: int) -> None:
        getattr(sys, "set_int_max_str_digits", int)(digits)


def main() -> None:
    Server().serve()


waiting.get_ready()
