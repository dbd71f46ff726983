"""The messages between the two sandboxes. Each is a length and a pickle.

The checks trust nothing that they read, so what the solution sends may name one class only, the marker
`Special`. It is built in and so cannot be changed, and nothing is made of it until the pickle has ended.
"""

import io
import os
import sys
from _pickle import Pickler, Unpickler  # type: ignore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# Its arguments are a kind of value that a pickle has no code for, and then that value's parts.
Special = LookupError

SMALL = frozenset({type(None), bool, int, float})

_LENGTH_BYTES = 8
_CONTAINERS = (list, tuple, set, frozenset)


class Ended(BaseException):
    """The other side has closed its pipes."""


class Pipes:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self._read = io.BufferedReader(io.FileIO(incoming), 1 << 16).read
        self._outgoing = outgoing

    def send(self, message: bytes) -> None:
        parts = [len(message).to_bytes(_LENGTH_BYTES, "big"), message]
        try:
            written = os.writev(self._outgoing, parts) - _LENGTH_BYTES
            while written < len(message):
                written += os.write(self._outgoing, memoryview(message)[written:])
        except OSError:
            raise Ended from None

    def receive(self) -> bytes:
        header = self._read(_LENGTH_BYTES)
        length = int.from_bytes(header, "big")
        message = self._read(length)
        if len(header) < _LENGTH_BYTES or len(message) < length:
            raise Ended
        return message


def as_data(value: "Any") -> "tuple[Any, ...] | None":
    """The kind and the parts of a value that is plain data in all but its type."""
    for base, copy in ((int, int.__int__), (float, float.__float__), (str, str.__str__), (bytes, bytes),
                       (bytearray, bytearray), (dict, dict), *zip(_CONTAINERS, _CONTAINERS)):
        if isinstance(value, base):
            return "plain", copy(value)  # type: ignore
    if isinstance(value, complex):
        return "complex", float(value.real), float(value.imag)
    if isinstance(value, range):
        return "range", value.start, value.stop, value.step
    name = f"{type(value).__module__}.{type(value).__name__}"
    if name in ("builtins.dict_keys", "builtins.dict_items", "collections.deque"):
        return name, list(value)
    if name.startswith("sortedcontainers.") and name.endswith(("List", "Set")):
        return "plain", list(value) if name.endswith("List") else set(value)
    if name in ("decimal.Decimal", "datetime.date", "datetime.time", "datetime.datetime"):
        return name, str(value)
    if name == "datetime.timedelta":
        return name, value.days, value.seconds, value.microseconds
    if (numpy := sys.modules.get("numpy")) and isinstance(value, (numpy.generic, numpy.ndarray)):
        if isinstance(value, numpy.generic):
            return "plain", value.item()
        return (("array", value.dtype.str, value.shape, value.tolist())
                if value.dtype.kind in "biufcU" else None)
    if (numbers := sys.modules.get("numbers")) and isinstance(value, numbers.Rational):
        return "fraction", int(value.numerator), int(value.denominator)
    return None


def _array(kind: str, shape: "tuple[int, ...]", items: object) -> object:
    if kind[1] not in "biufcU" or not kind[2:].isdecimal():
        raise ValueError(f"an array of {kind!r}")
    return __import__("numpy").array(items, kind).reshape(shape)


_MAKERS: "dict[str, Callable[..., object]]" = {
    "plain": lambda value: value,
    "complex": complex,
    "range": range,
    "builtins.dict_keys": lambda keys: dict.fromkeys(keys).keys(),
    "builtins.dict_items": lambda items: dict(items).items(),
    "collections.deque": lambda items: __import__("collections").deque(items),
    "decimal.Decimal": lambda text: __import__("decimal").Decimal(text),
    "datetime.date": lambda text: __import__("datetime").date.fromisoformat(text),
    "datetime.time": lambda text: __import__("datetime").time.fromisoformat(text),
    "datetime.datetime": lambda text: __import__("datetime").datetime.fromisoformat(text),
    "datetime.timedelta": lambda *parts: __import__("datetime").timedelta(*parts),
    "fraction": lambda above, below: above if below == 1 else __import__("fractions").Fraction(above, below),
    "array": _array,
}


class _Writer(Pickler):  # type: ignore
    describe: "Callable[[Any], tuple[Any, ...] | None]"

    def reducer_override(self, value: object) -> object:
        """Is called for all but plain data."""
        parts = None if value is Special else self.describe(value)
        return NotImplemented if parts is None else (Special, parts)


def dump(value: object, describe: "Callable[[Any], tuple[Any, ...] | None]", as_tree: bool = False) -> bytes:
    """`describe` gives a kind and parts, or None to pickle as usual. A tree forgets which objects are one."""
    written = io.BytesIO()
    writer = _Writer(written, 5)
    writer.describe, writer.fast = describe, as_tree
    writer.dump(value)
    return written.getvalue()


class _DistrustfulReader(Unpickler):  # type: ignore
    has_special = False

    def find_class(self, module: str, name: str) -> object:
        if (module, name) != ("builtins", Special.__name__):
            raise ValueError(f"it names {module}.{name}")
        self.has_special = True
        return Special


def load_untrusted(message: bytes, makers: "dict[str, Callable[..., object]]") -> "Any":
    """`makers` has the kinds that are not data."""
    def made(value: "Any") -> object:
        kind = type(value)
        if kind is Special:
            name, *parts = map(made, value.args)
            return (makers.get(name) or _MAKERS[name])(*parts)  # type: ignore
        if kind is dict:
            return {made(key): made(item) for key, item in value.items()}
        return kind(map(made, value)) if kind in _CONTAINERS else value

    reader = _DistrustfulReader(io.BytesIO(message))
    value = reader.load()
    return made(value) if reader.has_special else value


class _TrustingReader(Unpickler):  # type: ignore
    makers: "dict[str, Callable[..., object]]"

    def find_class(self, module: str, name: str) -> object:
        if (module, name) == ("builtins", Special.__name__):
            return lambda kind, *parts: self.makers[kind](*parts)
        return super().find_class(module, name)


def load_trusted(message: bytes, makers: "dict[str, Callable[..., object]]") -> "Any":
    reader = _TrustingReader(io.BytesIO(message))
    reader.makers = makers
    return reader.load()
