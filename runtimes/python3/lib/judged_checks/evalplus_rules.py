"""When EvalPlus finds a value right, and the types that MBPP+'s file has lost."""

import math
from typing import Any, Callable

DIGITS = 4300  # Python's own limit on a number as text, which EvalPlus leaves in force

AS_SETS = {2, 7, 111, 140, 232, 579, 769}
ONLY_WHETHER_NONE = {737, 787, 794}


def _tuples(lists: Any) -> list[Any]:
    return [tuple(each) for each in lists]


def _all_tuples(value: Any) -> Any:
    return tuple(map(_all_tuples, value)) if isinstance(value, list) else value


_RESTORERS: list[tuple[str, Callable[..., Any]]] = [
    ("2 116 132 222 261 273 394 421 424 429 470 560 579 596 616 630 726 740 744 809",
     lambda *all: _tuples(all)),
    ("63 64 70 94 120 237 272 299 409 473 614 780", lambda *all: map(_tuples, all)),
    ("259 445", lambda *all: _tuples(map(_tuples, all))),
    ("250 405 446 720 763 808", lambda first, *rest: (tuple(first), *rest)),
    ("106 750", lambda first, second: (first, tuple(second))),
    ("75 413 753", lambda first, *rest: (_tuples(first), *rest)),
    ("278", lambda only: [tuple(tuple(each) if isinstance(each, list) else each for each in only)]),
    ("722", lambda first, *rest: (dict(zip(first, _tuples(first.values()))), *rest)),
    ("580 615 791", lambda *all: map(_all_tuples, all)),
    ("124", lambda real, other: (float(real), complex(other))),
    ("252", lambda only: [complex(only)])]


def mbpp_number(task_id: str) -> int | None:
    family, _, number = task_id.partition("/")
    return int(number) if family == "Mbpp" and number.isdecimal() else None


def with_types_restored(task_id: str, inputs: list[Any]) -> list[Any]:
    for numbers, restore in _RESTORERS:
        if str(mbpp_number(task_id)) in numbers.split():
            return [list(restore(*arguments)) for arguments in inputs]
    return inputs


def is_floats(value: object) -> bool:
    items = value if isinstance(value, (list, tuple)) and value else [value]
    return all(isinstance(each, float) for each in items)


def _shape(value: Any) -> tuple[int, ...]:
    """Raises ValueError unless it is a number, or a regular nest of them."""
    if isinstance(value, (float, complex)) or (isinstance(value, int) and -2 ** 63 <= value < 2 ** 64):
        return ()
    if not isinstance(value, (list, tuple)):
        raise ValueError
    (inner,) = set(map(_shape, value)) or {()}
    return (len(value), *inner)


def _all_close(got: Any, wanted: Any, tolerance: float) -> bool:
    if isinstance(wanted, (list, tuple)):
        return all(_all_close(*pair, tolerance) for pair in zip(got, wanted))
    return bool(got == wanted or abs(got - wanted) <= tolerance + 1e-7 * abs(wanted) < math.inf)


def _digit_distance(first: int, second: int) -> int:
    width = max(len(str(first)), len(str(second)))
    return sum(abs(int(a) - int(b)) for a, b in zip(str(first).zfill(width), str(second).zfill(width)))


def is_root(coefficients: list[float], x: float, tolerance: float) -> bool:
    return abs(sum(each * math.pow(x, power) for power, each in enumerate(coefficients))) <= tolerance


def is_right(task_id: str, arguments: Callable[[], Any], got: Any, wanted: Any, tolerance: float) -> bool:
    """An exception means that it is wrong too."""
    number = mbpp_number(task_id)
    if task_id == "HumanEval/32":
        return is_root(arguments()[0], got, tolerance)
    if number in AS_SETS:
        return set(got) == set(wanted)
    if number in ONLY_WHETHER_NONE:
        return bool(wanted == (got if isinstance(got, bool) else got is not None))
    if got == wanted:
        return True
    if number == 558 and got == _digit_distance(*arguments()):
        return True
    if number == 581:
        base, height = arguments()
        if abs(got - round(base ** 2 + 2 * base * math.sqrt((base / 2) ** 2 + height ** 2))) <= tolerance:
            return True
    return (tolerance != 0 and type(got) is type(wanted) and _shape(got) == _shape(wanted)
            and _all_close(got, wanted, tolerance))
