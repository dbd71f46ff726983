"""The solution as the checks see it."""

import builtins
import threading
import types
from typing import Any, Callable, Iterator, NoReturn

from . import wire

# Ends the checks at once with a reason, so that no `except` of theirs can go on without the solution.
Abort = Callable[[str], NoReturn]


class Handle:
    """An object that stays with the solution. It has no operators, and equals only itself."""

    __slots__ = ("_Handle__solution", "_Handle__number", "_Handle__kind")

    def __init__(self, solution: "Solution", number: int, kind: str) -> None:
        for slot, value in zip(Handle.__slots__, (solution, number, kind)):
            object.__setattr__(self, slot, value)

    def __getattr__(self, name: str) -> Any:
        # Libraries ask for such names to learn how an object compares or converts.
        if name.startswith("__") and name not in ("__name__", "__doc__", "__dict__"):
            raise AttributeError(name)
        return self.__solution.ask("getattr", self, name)

    def __call__(self, /, *arguments: object, **keywords: object) -> object:
        return self.__solution.call(self, arguments, keywords)

    def __repr__(self) -> str:
        return f"<{self.__kind} of the solution>"

    def __setattr__(self, name: str, value: object) -> None:
        self.__solution.ask("setattr", self, name, value)

    def __bool__(self) -> bool:
        return self.__solution.ask("bool", self) is True

    def __iter__(self) -> Any:
        return self.__solution.ask("iter", self)

    def __next__(self) -> object:
        return self.__solution.ask("next", self)

    def __str__(self) -> str:
        return str(self.__solution.ask("str", self))

    def __instancecheck__(self, value: object) -> bool:
        return type(value) is Handle and self.__solution.ask("isinstance", value, self) is True


class Solution:
    def __init__(self, pipes: wire.Pipes, abort: Abort, on_end: Callable[[], NoReturn]) -> None:
        self.last_call: tuple[Handle, tuple[object, ...], dict[str, object], object] | None = None
        self.last_error: BaseException | None = None
        self.is_muted = False  # asking it anything is then an error
        self._pipes, self._abort, self._on_end = pipes, abort, on_end
        self._turn = threading.RLock()
        self._handles: dict[int, Handle] = {}
        self._exceptions: dict[str, type[Exception]] = {}
        self._callbacks: list[Callable[..., object]] = []
        self._makers: dict[str, Callable[..., object]] = {
            "handle": self._handle, "exception": self._exception}

    def ask(self, request: str, *parts: object) -> Any:
        if self.is_muted:
            raise LookupError("the solution is not to be asked")
        with self._turn:
            self.send(request, *parts)
            return self.value_of(self.receive(), request)

    def call(self, function: Handle, arguments: tuple[object, ...], keywords: dict[str, object]) -> object:
        if not self.is_muted:
            self.last_call = function, arguments, keywords, Solution
        reply = self.ask("call", function, arguments, keywords)
        if type(reply) is not tuple or len(reply) != 2 or type(reply[1]) is not list:
            self._abort("The solution sent a message that is not an answer.")
        result, changed = reply
        for own, theirs in zip(arguments, changed if result is None else ()):
            if isinstance(own, (list, dict, set)) and type(own) is type(theirs) and own != theirs:
                own.clear()
                own.extend(theirs) if isinstance(own, list) else own.update(theirs)
        self.last_call = function, arguments, keywords, result
        return result

    def send(self, *message: object) -> None:
        try:
            self._pipes.send(wire.dump(message, self._describe))
        except wire.Ended:
            self._on_end()

    def receive(self) -> bytes:
        try:
            return self._pipes.receive()
        except wire.Ended:
            self._on_end()
        except (MemoryError, OverflowError):
            self._abort("The solution sent a message that is too long.")

    def value_of(self, message: bytes, request: str = "call") -> Any:
        """Raises what the solution raised."""
        while True:
            try:
                kind, *parts = wire.load_untrusted(message, self._makers)
                if kind == "value":
                    return parts[0]
                if kind == "error":
                    self.last_error = error = self._error(request, *parts)
                    break
                number, arguments, keywords = parts
                callback = {"callback": self._callbacks}[kind][number]
            except BaseException as fault:
                self._abort(f"The solution sent a message that cannot be read ({type(fault).__name__}).")
            try:
                self.send("answer", callback(*arguments, **keywords))
            except Exception as fault:
                self._abort(f"A function that the checks gave to the solution raised {type(fault).__name__}.")
            message = self.receive()
        raise error

    def _error(self, request: str, kinds: list[str], text: str) -> Exception:
        kind = self._exception(kinds)
        # Out of a call, it would end a loop of the checks' early and without a sign.
        if issubclass(kind, (StopIteration, StopAsyncIteration)) and request != "next":
            kind = RuntimeError
        error = kind.__new__(kind)
        error.args = (str(text),)
        if isinstance(error, SyntaxError):
            error.msg = str(text)
        return error

    def _exception(self, kinds: list[str]) -> type[Exception]:
        """A built-in class, or one that stands for the solution's own. `kinds` goes on with its bases."""
        made: type[Exception] = Exception
        for name in reversed(kinds):
            built_in = getattr(builtins, name, None)
            if not isinstance(built_in, type):
                made = self._exceptions.setdefault(name, type(name, (made,), {"__module__": "solution"}))
            elif issubclass(built_in, Exception) and "Group" not in name:
                made = built_in
        return made

    def _handle(self, number: int, kind: str) -> Handle:
        return self._handles.setdefault(int(number), Handle(self, int(number), str(kind)[:80]))

    def _describe(self, value: Any) -> tuple[object, ...] | None:
        """The solution gets a copy of an object, and of a function only the right to call it."""
        if type(value) is Handle:
            return "handle", getattr(value, "_Handle__number")
        if isinstance(value, type):
            return ("class", value.__name__) if value.__module__ in ("checks", "__main__") else None
        if isinstance(value, types.GeneratorType):
            items: Iterator[object] = value
            self._callbacks.append(lambda: next(items, ...))
            return "iterator", len(self._callbacks) - 1
        if isinstance(value, types.FunctionType) and value.__module__ in ("checks", "__main__"):
            self._callbacks.append(value)
            return "callback", len(self._callbacks) - 1
        return None
