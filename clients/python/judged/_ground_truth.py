"""Reads the shapes in which training sets hold their tests. What is not understood is refused."""

from __future__ import annotations

import ast
import hashlib
import json
from dataclasses import dataclass
from typing import Any, Mapping

from ._errors import BadTests
from ._extraction import usual_name

_STREAM_TYPES = ("stdin_stdout", "stdin")
_CALL_TYPES = ("function_call", "functional")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MOST_TESTS = 30_000  # in one job of the gateway


@dataclass(frozen=True)
class Problem:
    """Tests as a Job takes them. None is what the ground truth leaves open."""

    tests: list[tuple[str, str]]
    language: str | None = None
    harness: str | None = None
    comparison: str | None = None


def read_problem(ground_truth: object) -> Problem:
    """Raises BadTests unless every test can be used."""
    truth = _unpacked(ground_truth, "The ground truth")
    fields = _fields({"test_cases": truth} if isinstance(truth, list) else truth, "The ground truth",
                     "inputs", "outputs", "fn_name", "assert_case", "test_cases", "language")
    language = usual_name(_text(fields["language"], "language")) if "language" in fields else None
    inputs, outputs, asserts, cases = (
        _items(fields.get(name, []), name) for name in ("inputs", "outputs", "assert_case", "test_cases"))
    function = fields.get("fn_name") or None
    if len(inputs) != len(outputs):
        raise BadTests(f"The ground truth has {len(inputs)} inputs but {len(outputs)} outputs.")
    if any(check != "" for check in asserts):
        # verl pads these two beside asserts.
        if cases or any(given not in ("", None) for given in inputs + outputs):
            raise BadTests("The ground truth has both assert_case and other tests. Keep one kind.")
        tests = [assert_test(check, f"assert_case {at}") for at, check in enumerate(asserts)]
        problem = Problem(tests, "python", "asserts")
    else:
        if cases and inputs:
            raise BadTests("The ground truth has both test_cases and inputs. Keep one kind.")
        pairs = list(zip(inputs, outputs))
        if cases:
            pairs, function = _read_cases(cases, function)
        if not pairs:
            raise BadTests("The ground truth has no tests.")
        problem = _calls(pairs, function) if function else Problem(
            [(_stream(given, f"Input {at}"), _stream(wanted, f"Output {at}"))
             for at, (given, wanted) in enumerate(pairs)], language)
    if len(problem.tests) > _MOST_TESTS:
        raise BadTests(f"The ground truth has {len(problem.tests):,} tests. Keep at most {_MOST_TESTS:,}.")
    if language not in (None, problem.language):
        raise BadTests(f"fn_name and assert_case are for Python, but the language is {language}.")
    return problem


def _plain(value: Any) -> Any:
    """Parquet files give their lists as numpy's arrays."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


def _unpacked(value: object, what: str) -> Any:
    try:
        return json.loads(value) if isinstance(value, (str, bytes)) else _plain(value)
    except ValueError as error:
        raise BadTests(f"{what} cannot be read as JSON ({error}): {value!r:.80}") from error


def _fields(value: object, what: str, *known: str) -> dict[str, Any]:
    """Without the nulls, which Arrow adds for the keys of other rows."""
    if not isinstance(value, Mapping):
        raise BadTests(f"{what} must be an object with some of {', '.join(known)}, not {value!r:.80}.")
    fields = {name: each for name, each in value.items() if each is not None}
    if unknown := [name for name in fields if name not in known]:
        raise BadTests(f"{what} has the key {unknown[0]!r}. Remove it; the keys are {', '.join(known)}.")
    return fields


def _items(value: object, what: str) -> list[Any]:
    items = _unpacked(value, what)
    if not isinstance(items, list):
        raise BadTests(f"{what} must be a list, not {value!r:.80}.")
    return [_plain(item) for item in items]


def _text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise BadTests(f"{what} must be a string, not {value!r:.80}.")
    return value


def _read_cases(cases: list[Any], function: object) -> tuple[list[tuple[Any, Any]], object]:
    pairs, functions = [], []
    for at, case in enumerate(cases):
        fields = _fields(case, f"Test {at}", "input", "output", "type", "testtype", "fn_name")
        if "input" not in fields or "output" not in case:
            raise BadTests(f"Test {at} needs an input and an output.")
        functions.append(fields.get("fn_name") or function)
        kinds = _CALL_TYPES if functions[-1] else _STREAM_TYPES
        if (kind := fields.get("type", fields.get("testtype", kinds[0]))) not in kinds:
            raise BadTests(f"Test {at} has the type {kind!r}. That must be {_STREAM_TYPES[0]}, or "
                           f"{_CALL_TYPES[0]} with a fn_name.")
        if functions[-1] != functions[0]:
            raise BadTests(f"Test {at} has another fn_name than test 0.")
        pairs.append((_plain(fields["input"]), _plain(case["output"])))
    return pairs, functions[0]


def _stream(value: object, what: str) -> str:
    """A string, a number, or a list of those as lines."""
    if isinstance(value, str):
        return value
    lines = value if isinstance(value, list) else [value]
    if not all(isinstance(line, (str, int, float)) for line in lines):
        raise BadTests(f"{what} must be text or a list of lines, not {value!r:.80}. Is fn_name missing?")
    return "".join(f"{line}\n" for line in lines)


def _is_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=str)  # int() refuses very long numbers
    except ValueError:
        return False
    return True


def _as_json(value: object, what: str) -> str:
    try:
        return json.dumps(value, default=lambda other: other.tolist())
    except (AttributeError, TypeError, ValueError) as error:
        raise BadTests(f"{what} is no JSON value: {error}") from error


def _calls(pairs: list[tuple[Any, Any]], function: object) -> Problem:
    if not isinstance(function, str) or not function.isidentifier():
        raise BadTests(f"fn_name must be the name of a function, not {function!r:.80}.")
    tests = []
    for at, (given, wanted) in enumerate(pairs):
        if isinstance(given, list):  # APPS and TACO: the arguments themselves
            lines = [function, *(_as_json(argument, f"Input {at}") for argument in given)]
        else:  # verl and LiveCodeBench: one on each line
            arguments = [line for line in _text(given, f"Input {at}").split("\n") if line.strip()]
            if not all(map(_is_json, arguments)):
                raise BadTests(f"Input {at} must have a JSON value on each line, not {given!r:.80}.")
            lines = [f"{function} text-keys", *arguments]
        if not (isinstance(given, str) and isinstance(wanted, str) and _is_json(wanted)):
            wanted = _as_json(wanted, f"Output {at}")
        tests.append(("\n".join(lines) + "\n", wanted + "\n"))
    wrapped = any(isinstance(given, list) for given, _ in pairs)
    return Problem(tests, "python", "call", "wrapped_json" if wrapped else "json")


def _checks_something(statements: list[ast.stmt]) -> bool:
    """Whether the code outside its definitions asserts, or uses one of them, or has only calls to go by."""
    defined = {each.name for each in statements if isinstance(each, _DEFINITIONS)}
    running = [node for each in statements if not isinstance(each, _DEFINITIONS) for node in ast.walk(each)]
    if any(isinstance(node, (ast.Assert, ast.Raise)) for node in running):
        return True
    if defined:
        return any(isinstance(node, ast.Name) and node.id in defined for node in running)
    return any(isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) for node in running)


def assert_test(value: object, what: str, prompt: str = "") -> tuple[str, str]:
    checks = _text(value, what)
    try:
        statements = ast.parse(checks).body
    except (SyntaxError, ValueError) as error:
        raise BadTests(f"{what} is not Python: {error}") from error
    if "TestCase" in checks and "unittest" in checks and any(isinstance(s, ast.ClassDef) for s in statements):
        raise BadTests(f"{what} is for unittest, whose failures raise nothing. Use plain asserts.")
    if not _checks_something(statements):
        raise BadTests(f"{what} checks nothing, so any program would pass. Call what it defines.")
    if "__name__" in checks:  # the solution has by then run as a module, without its own main part
        checks = f"__name__ = '__main__'\n{checks}"
    if prompt:
        checks = f"{prompt}\n# The submission runs here.\n{checks}"
    # For a daemon whose checks share the program's process: ending early cannot print this.
    proof = hashlib.sha256(checks.encode()).hexdigest()[:24]
    return f"{checks}\n# Proof: {proof}\n", f"passed {proof}\n"
