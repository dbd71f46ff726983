"""Runs and judges programs on a judged gateway. The manual is docs/python.md."""

from ._client import Client
from ._errors import BadTests, JudgeError, Refused, Unavailable
from ._extraction import extract_code
from ._ground_truth import Problem, read_problem
from ._jobs import Checker, Execution, Job, Judgement, RunResult, Verdict
from ._reward import Reward

__all__ = [
    "BadTests", "Checker", "Client", "Execution", "Job", "JudgeError", "Judgement", "Problem", "Refused",
    "Reward", "RunResult", "Unavailable", "Verdict", "check", "check_async", "extract_code", "judge",
    "judge_async", "judge_each", "judge_each_async", "judge_many", "judge_many_async", "read_problem", "run",
    "run_async",
]

_from_environment = Client()
run = _from_environment.run
run_async = _from_environment.run_async
judge = _from_environment.judge
judge_async = _from_environment.judge_async
check = _from_environment.check
check_async = _from_environment.check_async
judge_many = _from_environment.judge_many
judge_many_async = _from_environment.judge_many_async
judge_each = _from_environment.judge_each
judge_each_async = _from_environment.judge_each_async
