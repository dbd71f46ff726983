"""Which names of the checks mean the solution's.

A name that the checks or the prompt define is the checks' own, and so is a built-in or a module. The solution
supplies the rest, and what the prompt leaves without a body.
"""

import ast
import builtins
import re
import sys
import types

from .remote import Handle, Solution

_MODULES = {"np": "numpy", "numpy": "numpy"} | {name: name for name in sys.stdlib_module_names}
_LAST_CALL = re.compile(r"\ncheck\((\w+)\)\s*(?:#.*\s*)?\Z")
_ONLY_A_DOCSTRING = re.compile(r'.*:\s+"""(?:[^"]|"(?!""))*"""\s*')


def _is_left_open(node: ast.AST) -> bool:
    if isinstance(node, ast.ClassDef):
        methods = [each for each in node.body if isinstance(each, (ast.FunctionDef, ast.AsyncFunctionDef))]
        return bool(methods) and _is_left_open(methods[-1])
    return isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and all(
        isinstance(each, (ast.Pass, ast.Import, ast.ImportFrom))
        or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        or (isinstance(each, ast.Raise) and "NotImplementedError" in ast.dump(each)) for each in node.body)


def _parsed(prompt: str) -> tuple[str, ast.Module]:
    """It may stop at the line that opens a function."""
    last_line = prompt.rstrip().rpartition("\n")[2]
    indent = last_line[:len(last_line) - len(last_line.lstrip())]
    try:
        return prompt, ast.parse(prompt, "<prompt>")
    except SyntaxError:
        prompt += f"\n{indent}    pass\n"
    return prompt, ast.parse(prompt, "<prompt>")


def take_apart(prompt: str, checks: str) -> tuple[str, types.CodeType, list[str]]:
    """Gives the prompt made whole, the code of its helpers, and the names that it leaves to the solution."""
    checked = _LAST_CALL.search(checks[-200:])
    helpers, opening, rest = f"\n{prompt}".rpartition(f"\ndef {checked[1]}(") if checked else ("", "", "")
    # HumanEval's own form needs no syntax tree, which would cost a tenth of a sample's time.
    if checked and opening and "\ndef " not in helpers and _ONLY_A_DOCSTRING.fullmatch(rest):
        return prompt, compile(helpers, "<prompt>", "exec", dont_inherit=True), [checked[1]]
    prompt, tree = _parsed(prompt)
    names = [getattr(each, "name") for each in tree.body if _is_left_open(each)]
    if checked and tree.body and getattr(tree.body[-1], "name", None) == checked[1]:
        names.append(checked[1])
    tree.body = [each for each in tree.body if getattr(each, "name", None) not in names]
    return prompt, compile(tree, "<prompt>", "exec", dont_inherit=True), names


def built_in_entry_point(checks: str) -> str | None:
    """MBPP has a task whose function is named `sum`. Only checks that ask for nothing else can mean that."""
    tree = ast.parse(checks)
    own = set(vars(builtins)) | _MODULES.keys()
    used: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else own).add(node.id)
        elif isinstance(node, ast.alias):
            own.add(node.asname or node.name)
        elif isinstance(node, (ast.arg, ast.FunctionDef, ast.ClassDef)):
            own.add(node.arg if isinstance(node, ast.arg) else node.name)
    first = next((each.test for each in tree.body if isinstance(each, ast.Assert)), None)
    if first is None or not used <= own:
        return None
    calls = [each for each in ast.walk(first)
             if isinstance(each, ast.Call) and isinstance(each.func, ast.Name)]
    ends_first = min(calls, key=lambda call: (call.end_lineno, call.end_col_offset), default=None)
    return getattr(ends_first.func, "id") if ends_first else None


class Names(dict[str, object]):
    """The checks' built-ins, behind which the solution's names stand."""

    def __init__(self) -> None:
        super().__init__(vars(builtins))
        self.of_handles: dict[Handle, str] = {}

    def stand_before(self, solution: Solution, checks: str, entry_points: list[str]) -> "Names":
        self._solution, self._checks, self._entry_points = solution, checks, entry_points
        for name in entry_points:
            self.pop(name, None)
        return self

    def __missing__(self, name: str) -> object:
        # Checks may rely on the solution's `import math`. A function named `bisect` is called, a module not.
        if name in _MODULES and name not in self._entry_points and re.search(rf"\b{name}\.", self._checks):
            return self.setdefault(name, __import__(_MODULES[name]))
        found = self._solution.ask("find", name)
        if type(found) is not list or not found:
            raise KeyError(name)
        if type(found[0]) is Handle:
            self.of_handles[found[0]] = name
            self[name] = found[0]
        return found[0]

    def as_module(self) -> types.ModuleType:
        """For `from solution import f`. A star imports nothing, as it could replace a built-in."""
        def find(name: str) -> object:
            found = [] if name.startswith("__") else self._solution.ask("find", name)
            if type(found) is not list or not found:
                raise AttributeError(f"the solution does not define {name}")
            return found[0]

        module = types.ModuleType("solution")
        vars(module).update(__all__=[], __getattr__=find)
        return module
