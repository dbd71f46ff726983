"""Says in one line which check failed, on what input, and with which values."""

import ast
import reprlib
import types
from typing import Any

from .names import Names
from .remote import Solution

_MOST_CHARACTERS = 160
_MOST_LINES = 20


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 4
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = self.maxdeque = self.maxdict = 20
        self.maxstring = self.maxother = self.maxlong = _MOST_CHARACTERS

    def repr_int(self, x: int, level: int) -> str:
        """Writing out a long number takes time that is quadratic in its length."""
        return (f"<an integer of {x.bit_length()} bits>" if x.bit_length() > 4000
                else super().repr_int(x, level))


def cut(text: str) -> str:
    text = " ".join(text[:4 * _MOST_CHARACTERS].splitlines())
    return text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS - 3] + "..."


def text_of(error: BaseException) -> str:
    """A copy of a UnicodeError has its text only among its arguments."""
    return cut(str(error) or "".join(map(str, error.args)))


def brief(value: object) -> str:
    return cut(_Brief().repr(value))


def call_text(name: str, arguments: Any, keywords: dict[str, object] | None = None) -> str:
    named = (f"{key}={brief(value)}" for key, value in (keywords or {}).items())
    return f"{name}({cut(', '.join([*map(brief, arguments), *named]))})"


def _statement_at(checks: str, line_number: int) -> tuple[str, ast.stmt | None]:
    """It may go on for some lines."""
    lines = [line.strip() for line in checks.split("\n")[line_number - 1:line_number + _MOST_LINES]]
    for count in range(1, len(lines) + 1):
        try:
            return " ".join(lines[:count]), ast.parse("\n".join(lines[:count])).body[0]
        except (SyntaxError, IndexError):
            continue
    return "".join(lines[:1]), None


def _expected(statement: ast.stmt | None, frame: types.FrameType) -> list[object]:
    """The side of an `==` that does not come from the solution, or else what an `assertion()` was given."""
    test = getattr(statement, "test", None)
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], (ast.Eq, ast.Is)):
        for side in test.comparators[0], test.left:
            try:
                return [eval(compile(ast.Expression(side), "", "eval"), frame.f_globals | frame.f_locals)]
            except Exception:
                continue
    return [frame.f_locals[name] for name in ("exp", "expected") if name in frame.f_locals]


def explain(error: BaseException, checks: str, solution: Solution, names: Names) -> str:
    solution.is_muted = True
    innermost, step = None, error.__traceback__
    while step:
        innermost = step if step.tb_frame.f_code.co_filename == "<checks>" else innermost
        step = step.tb_next
    line, statement = _statement_at(checks, innermost.tb_lineno) if innermost else ("", None)
    is_own_assert = isinstance(error, AssertionError) and error is not solution.last_error
    text = line if is_own_assert and line else text_of(error)
    parts = [f"{type(error).__name__}: {cut(text)}".removesuffix(": ")]
    if line and not is_own_assert:
        parts.append(f"check: {cut(line)}")
    if solution.last_call:
        function, arguments, keywords, result = solution.last_call
        parts.append("call: " + call_text(names.of_handles.get(function, "f"), arguments, keywords))
        if result is not Solution:
            parts.append("got: " + brief(result))
    if is_own_assert and innermost:
        parts += ["expected: " + brief(value) for value in _expected(statement, innermost.tb_frame)[:1]]
    return " | ".join(parts)
