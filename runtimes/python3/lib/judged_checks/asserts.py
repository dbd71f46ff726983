"""The host on the checks' side, for checks that are Python code."""

import re
import sys
import types

from judged_harness import submission

from . import outcome, waiting
from .explain import explain
from .names import Names, built_in_entry_point, take_apart

KEEPS_SEED = True
PLACE_OF_SUBMISSION = "\n# The submission runs here.\n"
PROOF = "\n# Proof: "
_IMPORT = re.compile(r"\n((?:from [\w.]+ )?import [\w.*, ]+)(?=\n)")
_NAMES = Names()


def run(channel: submission.Channel) -> None:
    solution = outcome.connect(channel)
    prompt, _, checks = channel.test.rpartition(PLACE_OF_SUBMISSION)
    try:
        prompt, helpers, entry_points = take_apart(prompt, checks)
        compiled_checks = compile(checks, "<checks>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as fault:
        outcome.leave(outcome.CANNOT_CHECK, f"The checks are not Python. {type(fault).__name__}: {fault}")
    names = _NAMES.stand_before(solution, checks, entry_points)
    module = sys.modules["checks"] = types.ModuleType("checks")
    vars(module)["__builtins__"] = names
    sys.modules["solution"] = names.as_module()
    try:
        exec(helpers, vars(module))
        redefined = solution.ask("load", prompt, _IMPORT.findall(f"\n{checks}\n"))
        if redefined and not prompt and (name := built_in_entry_point(checks)):
            names.pop(name, None)
        module.__name__ = "__main__"  # only now, as a prompt's own main part is no check
        sys.modules["__main__"] = module
        exec(compiled_checks, vars(module))
    except SystemExit as ending:  # never the solution's
        if ending.code:
            channel.fail(f"The checks exited with {ending.code!r}.")
    except BaseException as error:
        if isinstance(error, ModuleNotFoundError) and error.name and error.name != "solution":
            outcome.leave(outcome.CANNOT_CHECK,
                          f"The checks need the package {error.name}, which is not offered.")
        if isinstance(error, AssertionError):
            channel.fail(explain(error, checks, solution, names))
        outcome.show_traceback(error, solution)
        outcome.leave(outcome.RAISED, explain(error, checks, solution, names))
    proof = checks.rpartition(PROOF)[2].strip() if PROOF in checks else ""
    channel.finish(f"passed {proof}".rstrip())


def main() -> None:
    run(submission.Channel())


waiting.get_ready()
