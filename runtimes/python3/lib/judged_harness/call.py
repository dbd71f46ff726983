"""Calls the function that the test's first line names, with one JSON argument from each further line.

Keys of the first argument that are all digits become integers, unless " text-keys" follows the name.
Prints the result as JSON. The expected result never enters this process.
"""

import decimal
import fractions
import json
from typing import Any

from . import prelude, submission


def _with_integer_keys(argument: object) -> object:
    """JSON has turned such keys into text."""
    if isinstance(argument, dict) and all(key.removeprefix("-").isdecimal() for key in argument):
        return {int(key): value for key, value in argument.items()}
    return argument


def _as_plain(value: Any) -> object:
    """For what Python finds equal to a JSON value, though it is none."""
    if isinstance(value, (decimal.Decimal, fractions.Fraction)):
        for number in (int(value), float(value)):
            if number == value:
                return number
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


def _find(name: str, namespace: dict[str, Any]) -> Any:
    if hasattr(namespace.get("Solution"), name):
        return getattr(namespace["Solution"](), name)
    return namespace.get(name)


def main() -> None:
    channel = submission.Channel()
    heading, *lines = channel.test.strip().split("\n")
    name = heading.strip().removesuffix(" text-keys")
    arguments = [json.loads(line) for line in lines if line.strip()]
    if name == heading.strip():
        arguments[:1] = map(_with_integer_keys, arguments[:1])
    namespace = prelude.namespace_for("solution")
    namespace.pop(name, None)  # the prelude's gcd, say, must not stand in for one that was never written
    try:
        exec(submission.compiled(), namespace)
        function = _find(name, namespace)
        if function is None:
            raise NameError(f"the submission defines neither {name} nor Solution.{name}")
        result = function(*arguments)
    except SystemExit:
        channel.fail("The program exited before the function had returned.")
    try:
        text = json.dumps(result, default=_as_plain)
    except (TypeError, ValueError, OverflowError) as error:
        channel.fail(f"The result is no JSON value: {error}.")
    channel.finish(text)
