"""The host on the checks' side, for a Plan that evalplus_reference.py has made."""

import functools
import pickle
from typing import Any

from judged_harness import submission

from . import asserts, outcome, wire
from . import evalplus_rules as rules
from .evalplus_reference import LONGEST_KEPT, START_OF_PLAN, Plan, digest, reference_function
from .explain import brief, call_text, text_of
from .remote import Solution

KEEPS_SEED = True


class Run:
    def __init__(self, plan: Plan, solution: Solution) -> None:
        self._plan, self._solution = plan, solution
        self.index: int | None = None  # of the input whose result is awaited

    @functools.cached_property
    def _inputs(self) -> Any:
        return pickle.loads(self._plan.inputs)

    @functools.cached_property
    def _reference(self) -> tuple[Any, Any]:
        """With inputs of its own, which it may change."""
        plan = self._plan
        return reference_function(plan.task_id, plan.reference, plan.entry_point), pickle.loads(plan.inputs)

    def where(self) -> str:
        if self.index is None:
            return "while the solution was loaded"
        call = call_text(self._plan.entry_point, self._inputs[self.index])
        return f"input {self.index + 1} of {len(self._plan.answers)} | call: {call}"

    def first_fault(self) -> str | None:
        plan, solution = self._plan, self._solution
        solution.ask("limit_digits", rules.DIGITS)
        solution.ask("load", "", [])
        as_sets = rules.mbpp_number(plan.task_id) in rules.AS_SETS
        solution.send("call_each", plan.entry_point, plan.inputs, plan.seconds, as_sets)
        solution.is_muted = True  # it is busy with the further inputs
        for self.index, answer in enumerate(plan.answers):
            message = solution.receive()
            is_same = (digest(message) if len(message) > LONGEST_KEPT else message) == answer
            if (not is_same or self.index in plan.doubtful) and (fault := self._fault(self.index, message)):
                return fault
        return None

    def _fault(self, index: int, message: bytes) -> str | None:
        plan = self._plan
        got = self._solution.value_of(message)
        if plan.is_digest[index]:
            function, inputs = self._reference
            wanted = function(*inputs[index])
        else:
            wanted = wire.load_untrusted(plan.answers[index], {})[1]
        try:
            if rules.is_right(plan.task_id, lambda: self._inputs[index], got, wanted, plan.tolerances[index]):
                return None
        except Exception:
            pass  # it cannot be compared
        return f"Wrong value: {self.where()} | got: {brief(got)} | expected: {brief(wanted)}"


def main() -> None:
    channel = submission.Channel()
    if not channel.given.startswith(START_OF_PLAN):
        return asserts.run(channel)
    solution = outcome.connect(channel, lambda: run.where())
    run = Run(Plan(*pickle.loads(memoryview(channel.given)[len(START_OF_PLAN):])), solution)
    try:
        fault = run.first_fault()
    except Exception as error:
        outcome.leave(outcome.RAISED, f"{type(error).__name__}: {text_of(error)} | {run.where()}")
    if fault:
        channel.fail(fault)
    channel.finish("passed")
