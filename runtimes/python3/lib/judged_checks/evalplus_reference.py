"""The host that prepares an EvalPlus test: it runs the reference solution on each input, and prints a Plan.

The daemon keeps what this prints, so it runs once for all the samples of a task, and never beside one.
"""

import json
import pickle
import time
from typing import Any, Callable, NamedTuple

from judged_harness import submission

from . import evalplus_rules as rules
from . import outcome, wire

START_OF_PLAN = b"\0plan"
LONGEST_KEPT = 4096
_LEAST_SECONDS = 4.0
_TIME_FACTOR = 4


class Plan(NamedTuple):
    task_id: str
    entry_point: str
    reference: str
    inputs: bytes  # a pickled list
    answers: list[bytes]  # for each input the message with the reference's result, or a long one's digest
    is_digest: list[bool]
    doubtful: set[int]  # the inputs on which even that very message is not right
    tolerances: list[float]
    seconds: list[float]


def digest(message: bytes) -> bytes:
    import hashlib  # few tasks need it, and each fork would pay for its library
    return hashlib.sha256(message).digest()


def reference_function(task_id: str, reference: str, entry_point: str) -> Callable[..., object]:
    namespace: dict[str, Any] = {}
    exec(compile(reference, "<reference>", "exec", dont_inherit=True), namespace)
    function: Callable[..., object] = namespace[entry_point]
    if rules.mbpp_number(task_id) in rules.ONLY_WHETHER_NONE:
        return lambda *arguments: function(*arguments) is not None
    return function


def _plan(test: dict[str, Any]) -> Plan:
    task_id, tolerance = test["task_id"], test["atol"]
    inputs = pickle.dumps(rules.with_types_restored(task_id, test["inputs"]))
    plan = Plan(task_id, test["entry_point"], test["reference"], inputs, [], [], set(), [], [])
    function = reference_function(task_id, plan.reference, plan.entry_point)
    for index, arguments in enumerate(pickle.loads(inputs)):
        began = time.process_time()
        result = function(*arguments)
        plan.seconds.append(max(_LEAST_SECONDS, _TIME_FACTOR * (time.process_time() - began)))
        if tolerance == 0 and rules.is_floats(result):
            tolerance = 1e-6  # and so it stays
        plan.tolerances.append(tolerance)
        message = wire.dump(("value", result), wire.as_data, as_tree=True)
        is_long = len(message) > LONGEST_KEPT
        plan.is_digest.append(is_long)
        plan.answers.append(digest(message) if is_long else message)
        if task_id == "HumanEval/32" or (not is_long and wire.load_untrusted(message, {})[1] != result):
            plan.doubtful.add(index)
        del result, message
    return plan


def main() -> None:
    channel = submission.Channel()
    if not channel.test.lstrip().startswith("{"):
        channel.finish_with(channel.given)  # checks that are code, as a sample's are
    try:
        plan = _plan(json.loads(channel.test))
    except Exception as error:
        outcome.leave(outcome.CANNOT_CHECK, f"{type(error).__name__}: {error}")
    channel.finish_with(START_OF_PLAN + pickle.dumps(tuple(plan)))
