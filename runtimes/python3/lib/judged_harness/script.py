"""Runs the submission as a program on the test's own streams, with the usual modules imported."""

import ast
import types

from . import prelude, submission


def _compiled_as_body() -> types.CodeType:
    """These sets run a program inside a function, so solutions use `return` and `nonlocal` accordingly."""
    statements = ast.parse(submission.source(), "main.py").body
    imports = [each for each in statements if isinstance(each, (ast.Import, ast.ImportFrom))]
    wrapper = ast.parse("def __program(): pass\n__program()")
    assert isinstance(wrapper.body[0], ast.FunctionDef)
    wrapper.body[0].body += [each for each in statements if each not in imports]
    wrapper.body[:0] = imports  # `import *` may not stand in a function
    code: types.CodeType = compile(wrapper, "main.py", "exec", dont_inherit=True)
    return code


def run() -> None:
    try:
        code = submission.compiled()
    except SyntaxError:
        code = _compiled_as_body()
    exec(code, prelude.namespace_for("__main__"))


def main() -> None:
    try:
        run()
    except SystemExit:
        pass  # these sets judge the output, whatever the exit status
