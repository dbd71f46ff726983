"""Validates standard input against a script in the Checktestdata language. It runs in the sandbox.

It exits with 42 if the input is valid, 43 if it is not, and 2 if the script is at fault.
"""

import operator
import re
import string
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, NoReturn, TypeVar

Item = TypeVar("Item")
Step = Callable[[], Any]  # a command, an expression or a test, ready to be run
Store = Callable[[Any], None]

TOKEN = re.compile(r'\s+|#.*|("(?:[^"\\]|\\[\s\S])*"|\d+(?:\.\d*)?(?:[eE][+-]?\d+)?|\w+|[<>=!]=|&&|\|\||.)')
INTEGER = re.compile(r"(?:0|-?[1-9][0-9]*)(?![0-9])")
DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)(?![0-9])(?:\.([0-9]+))?([eE][+-]?[0-9]{1,4})?")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", '"': '"', "\\": "\\", "\n": ""}
CLASSES = {"alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z",
           "space": r"\s", "blank": r" \t", "print": " -~", "graph": "!-~", "xdigit": "0-9a-fA-F",
           "punct": re.escape(string.punctuation)}
COMPARISONS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge, "==": operator.eq,
               "!=": operator.ne}


class Invalid(Exception):
    """The input is at fault."""


def divide(left: Any, right: Any) -> Any:
    exact = Fraction(left) / right
    return int(exact) if isinstance(left, int) and isinstance(right, int) else exact


def power(base: Any, exponent: Any) -> Any:
    if not isinstance(exponent, int) or exponent < 0:
        raise ValueError("an exponent must be a whole number from 0")
    return base ** exponent


def remainder(left: Any, right: Any) -> Any:
    return left - right * divide(operator.index(left), operator.index(right))


def unquoted(literal: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 8)) if escape[1] else ESCAPES.get(escape[2], escape[0])
    return re.sub(r"\\(?:([0-7]{1,3})|([\s\S]))", meaning, literal[1:-1])


@cache
def extended_regex(pattern: str) -> re.Pattern[str]:
    for name, members in CLASSES.items():
        pattern = pattern.replace(f"[:{name}:]", members)
    return re.compile(pattern, re.DOTALL | re.ASCII)


class Input:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def reject(self, fault: str) -> NoReturn:
        line, column = self.text.count("\n", 0, self.at) + 1, self.at - self.text.rfind("\n", 0, self.at)
        raise Invalid(f"line {line}, column {column}, at {self.text[self.at:self.at + 20]!r}: {fault}")

    def require(self, holds: bool, fault: str) -> None:
        if not holds:
            self.reject(fault)

    def literal(self, wanted: str) -> None:
        if not self.text.startswith(wanted, self.at):
            self.reject(f"expected {wanted!r}")
        self.at += len(wanted)

    def integer(self, least: Any, most: Any) -> int:
        found = INTEGER.match(self.text, self.at)
        if not found or not least <= (value := int(found[0])) <= most:
            self.reject(f"expected an integer from {least} to {most}")
        self.at = found.end()
        return value

    def decimal(self, least: Any, most: Any, digits: list[int], notation: str) -> Fraction:
        found = DECIMAL.match(self.text, self.at)
        if not found or not least <= (value := Fraction(found[0])) <= most:
            self.reject(f"expected a number from {least} to {most}")
        self.require(notation != ("FIXED" if found[3] else "SCIENTIFIC"), f"expected {notation} notation")
        if digits:
            self.require(digits[0] <= len(found[2] or "") <= digits[1], "the number of decimals is wrong")
            self.require(not found[3] or 1 <= int(found[1]) <= 9, "expected one digit before the point")
        self.at = found.end()
        return value

    def matching(self, pattern: str) -> str:
        regex = extended_regex(pattern)
        found = regex.match(self.text, self.at)
        if not found:
            self.reject(f"expected a match of {pattern!r}")
        # POSIX takes the longest alternative, and Python the first.
        ends = range(min(found.end() + 32, len(self.text)), found.end(), -1) if "|" in pattern else ()
        self.at = next((end for end in ends if regex.fullmatch(self.text, self.at, end)), found.end())
        return self.text[found.start():self.at]


class Variable:
    """Its values by their indices, and how often each occurs."""

    def __init__(self) -> None:
        self.values: dict[tuple[Any, ...], Any] = {}
        self.counts: Counter[Any] | None = None  # kept only once INARRAY has asked

    def store(self, index: tuple[Any, ...], value: Any) -> None:
        if self.counts is not None:
            self.counts.subtract([self.values[index]] if index in self.values else [])
            self.counts[value] += 1
        self.values[index] = value

    def holds(self, value: Any) -> bool:
        if self.counts is None:
            self.counts = Counter(self.values.values())
        return self.counts[value] > 0

    def clear(self) -> None:
        self.values.clear()
        self.counts = None


def are_unique(arrays: list[Variable]) -> bool:
    indices = arrays[0].values.keys()
    if any(array.values.keys() != indices for array in arrays):
        return False
    return len({tuple(array.values[index] for array in arrays) for index in indices}) == len(indices)


class Expressions:
    """Parses expressions and tests into steps."""

    def __init__(self, script: str, given: Input) -> None:
        self.tokens: list[str] = [token for token in TOKEN.findall(script) if token] + [""]
        self.at = 0
        self.input = given
        self.variables: dict[str, Variable] = defaultdict(Variable)

    def take(self) -> str:
        self.at += 1
        return self.tokens[self.at - 1]

    def skip(self, *wanted: str) -> str:
        return self.take() if self.tokens[self.at] in wanted else ""

    def then(self, wanted: str, value: Item) -> Item:
        if not self.skip(wanted):
            raise SyntaxError(f"expected {wanted} before {' '.join(self.tokens[self.at:self.at + 5])!r}")
        return value

    def listed(self, parse: Callable[[], Item], closing: str) -> list[Item]:
        items = [parse()]
        while self.skip(","):
            items.append(parse())
        return self.then(closing, items)

    def name(self) -> Variable:
        if not re.fullmatch("[a-z][a-z0-9_]*", name := self.take()):
            raise SyntaxError(f"{name!r} is no variable")
        return self.variables[name]

    def place(self) -> tuple[Variable, Step]:
        variable = self.name()
        indices = self.listed(self.expression, "]") if self.skip("[") else []
        return variable, lambda: tuple([index() for index in indices])

    def target(self) -> Store:
        variable, index = self.place()
        return lambda value: variable.store(index(), value)

    def chain(self, operand: Callable[[], Step], operators: dict[str, Callable[[Any, Any], Any]]) -> Step:
        def applied(apply: Callable[[Any, Any], Any], left: Step, right: Step) -> Step:
            return lambda: apply(left(), right())
        step = operand()
        while sign := self.skip(*operators):
            step = applied(operators[sign], step, operand())
        return step

    def expression(self) -> Step:
        return self.chain(self.term, {"+": operator.add, "-": operator.sub})

    def term(self) -> Step:
        return self.chain(self.factor, {"*": operator.mul, "/": divide, "%": remainder})

    def factor(self) -> Step:
        return self.chain(self.value, {"^": power})

    def value(self) -> Step:
        if self.skip("-"):
            negated = self.factor()
            return lambda: -negated()
        if self.skip("("):
            return self.then(")", self.expression())
        if self.skip("STRLEN"):
            text = self.value()
            return lambda: len(text())
        if self.tokens[self.at][:1].islower():
            variable, index = self.place()
            return lambda: variable.values[index()]
        token = self.take()
        constant = unquoted(token) if token[:1] == '"' else int(token) if token.isdigit() else Fraction(token)
        return lambda: constant

    def test(self) -> Step:
        def joined(left: Step, sign: str, right: Step) -> Step:
            return (lambda: left() and right()) if sign == "&&" else (lambda: left() or right())
        step = self.simple_test()
        while sign := self.skip("&&", "||"):
            step = joined(step, sign, self.simple_test())
        return step

    def simple_test(self) -> Step:
        given = self.input
        if self.skip("!"):
            negated = self.simple_test()
            return lambda: not negated()
        if self.skip("ISEOF"):
            return lambda: given.at == len(given.text)
        if self.skip("MATCH"):
            letters = self.value()
            return lambda: given.at < len(given.text) and given.text[given.at] in letters()
        if self.skip("UNIQUE"):
            arrays = self.listed(self.then("(", self.name), ")")
            return lambda: are_unique(arrays)
        if self.skip("INARRAY"):
            sought, array = self.then(",", self.then("(", self.expression)()), self.then(")", self.name())
            return lambda: array.holds(sought())
        return self.comparison()

    def comparison(self) -> Step:
        start = self.at
        try:
            left, compare, right = self.expression(), COMPARISONS[self.take()], self.expression()
        except (SyntaxError, KeyError, ValueError):
            self.at = start  # the bracket holds a test, not an expression
            return self.then(")", self.then("(", self.test)())
        return lambda: compare(left(), right())


class Script(Expressions):
    """Parses commands into steps."""

    def block(self) -> Step:
        commands = []
        while self.tokens[self.at] not in ("END", "ELSE", ""):
            commands.append(self.command())

        def run() -> None:
            for command in commands:
                command()
        return run

    def command(self) -> Step:
        given, start, word = self.input, self.at, self.take()
        if word in ("SPACE", "NEWLINE"):
            blank = " " if word == "SPACE" else "\n"
            return lambda: given.literal(blank)
        if word == "EOF":
            return lambda: given.require(given.at == len(given.text), "expected the end")
        self.then("(", None)
        if word in ("INT", "FLOAT", "FLOATP", "REGEX"):
            return self.reading(word)
        if word in ("REP", "REPI", "WHILE", "WHILEI"):
            return self.loop(word)
        if word == "STRING":
            text = self.then(")", self.expression())
            return lambda: given.literal(text())
        if word == "SET":
            pairs = self.listed(lambda: (self.then("=", self.target()), self.expression()), ")")
            return lambda: [store(value()) for store, value in pairs]
        if word == "UNSET":
            variables = self.listed(self.name, ")")
            return lambda: list(map(Variable.clear, variables))
        if word not in ("ASSERT", "IF"):
            raise SyntaxError(f"{word!r} is no command")
        test = self.then(")", self.test())
        if word == "ASSERT":
            fault = "".join(self.tokens[start:self.at]) + " fails"
            return lambda: given.require(test(), fault)
        first, second = self.block(), self.then("END", self.block() if self.skip("ELSE") else lambda: None)
        return lambda: first() if test() else second()

    def reading(self, word: str) -> Step:
        given = self.input
        bounds = [self.expression()]
        while len(bounds) < {"REGEX": 1, "FLOATP": 4}.get(word, 2):
            bounds.append(self.then(",", self.expression)())
        store: Store = self.target() if self.skip(",") else lambda value: None
        notation = self.skip("FIXED", "SCIENTIFIC") if word.startswith("FLOAT") and self.skip(",") else ""
        self.then(")", None)
        if word == "REGEX":
            return lambda: store(given.matching(bounds[0]()))
        least, most, *digits = bounds
        if word == "INT":
            return lambda: store(given.integer(least(), most()))
        return lambda: store(given.decimal(least(), most(), [count() for count in digits], notation))

    def loop(self, word: str) -> Step:
        store = self.then(",", self.target()) if word.endswith("I") else None
        is_counted = word.startswith("REP")
        bound = self.expression() if is_counted else self.test()
        separator = self.then(")", self.command() if self.skip(",") else None)
        body = self.then("END", self.block())

        def run() -> None:
            count, done = operator.index(bound()) if is_counted else 0, 0
            if count < 0:
                raise ValueError("a count of repeats is negative")
            while True:
                if store:
                    store(done)
                if not (done < count if is_counted else bound()):
                    return
                if separator and done > 0:
                    separator()
                body()
                done += 1
        return run


def main() -> int:
    sys.set_int_max_str_digits(0)
    given = Input(sys.stdin.buffer.read().decode("latin-1"))
    try:
        script = Script(Path("script.ctd").read_text("latin-1"), given)
        run = script.block()
        if script.take():
            raise SyntaxError("an END or ELSE has no beginning")
        run()
        given.require(given.at == len(given.text), "expected the end")
    except Invalid as fault:
        print(fault)
        return 43
    except Exception as fault:
        print(f"its script cannot be followed ({type(fault).__name__}: {fault})")
        return 2
    return 42


if __name__ == "__main__":
    sys.exit(main())
