"""Scripted models behind a chat endpoint on loopback, which holds requests to the API's rules."""

import json
import re

from harness import SUM_PYTHON
from http_mock import MockServer

WRONG = "a, b = map(int, input().split())\nprint((a + b) % 2**32)\n"  # fails the last test of `sum`


def says(text, finish_reason="stop"):
    return {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}


def calls(*pairs):
    """Each pair is a tool and its arguments: a dict, or their text."""
    made = [{"id": f"call-{number}", "type": "function",
             "function": {"name": tool, "arguments": given if isinstance(given, str) else json.dumps(given)}}
            for number, (tool, given) in enumerate(pairs)]
    message = {"role": "assistant", "content": None, "tool_calls": made}
    return {"message": message, "finish_reason": "tool_calls"}


def submits(problem, code=SUM_PYTHON):
    return calls(("submit_code", {"problem_id": problem, "lang": "python3", "code": code}))


def fault(status, message="overloaded", **headers):
    return status, json.dumps({"error": {"message": message}}), headers


def broken_rule(messages):
    """Each call has JSON arguments and is answered at once, and nothing else is."""
    awaited = []
    for message in messages:
        if (message["role"] == "tool") != bool(awaited):
            return "a call and its answer do not match"
        if awaited and awaited.pop(0) != message["tool_call_id"]:
            return "an answer has the wrong id"
        for call in message.get("tool_calls", []):
            json.loads(call["function"]["arguments"])
            awaited.append(call["id"])
    return "the model has the last word" if awaited or messages[-1]["role"] == "assistant" else None


class ChatServer(MockServer):
    """`script(model, problem, turn)` gives a choice, or a tuple that is the HTTP response."""

    def __init__(self, script):
        super().__init__(self.complete)
        self.script = script

    def complete(self, received):
        request = received.json
        if received.path != "/v1/chat/completions":
            return fault(404, "no such route")
        if rule := broken_rule(request["messages"]):
            return fault(400, rule)
        problem = re.match(r"Solve the problem (\S+)\. ", request["messages"][1]["content"])[1]
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        choice = self.script(request["model"], problem, turn)
        if isinstance(choice, tuple):
            return choice
        usage = {"prompt_tokens": 100 * (turn + 1), "completion_tokens": 10}
        return 200, json.dumps({"choices": [choice], "usage": usage})

    def told(self, request=-1):
        """What the model was told after its task, by then."""
        messages = self.received[request].json["messages"][2:]
        return [message["content"] for message in messages if message["role"] != "assistant"]


def in_turn(*choices):
    return lambda model, problem, turn: choices[turn] if turn < len(choices) else says("I give up.")


def strong_and_weak(model, problem, turn):
    """`strong` solves each problem at its second attempt, and `weak` only p0."""
    if model == "strong":
        return submits(problem, SUM_PYTHON if turn else WRONG)
    program = SUM_PYTHON if problem == "p0" else WRONG
    return says("I give up." if turn else f"Here:\n```python\n{program}```")
