"""Small tasks in the formats of the four benchmarks."""

import base64
import json
import pickle
import zlib

ADD_PROMPT = ('def twice(n):\n    return 2 * n\n\n\n'
              'def add(a, b):\n    """Adds.\n    >>> add(1, 2)\n    3\n    add(2, 2) => 4\n    """\n')
ADD_BODY = "    return a + b\n"
ADD_FUNCTION = "def add(a, b):\n" + ADD_BODY
ADD_METHOD = "class Solution:\n    def add(self, a: int, b: int) -> Optional[int]:\n        return a + b\n"
ADD_PROGRAM = "print(sum(map(int, input().split())))\n"
HIDDEN = "77001"  # is in a hidden test of each task, and nowhere else


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def humaneval(number=0):
    return {"task_id": f"HumanEval/{number}", "prompt": ADD_PROMPT, "entry_point": "add",
            "canonical_solution": ADD_BODY,
            "test": f"def check(candidate):\n    assert candidate({HIDDEN}, {HIDDEN}) == twice({HIDDEN})\n"}


def mbpp(number=11):
    return {"task_id": number, "text": "Add two numbers.", "code": ADD_FUNCTION.replace("\n", "\r\n"),
            "test_setup_code": "three = add(1, 2)\r\n", "challenge_test_list": ["assert False"],
            "test_list": ["assert three == 3", f"assert add({HIDDEN}, 0) == {HIDDEN}"]}


def packed(value, protocol=4):
    return base64.b64encode(zlib.compress(pickle.dumps(value, protocol))).decode()


def livecodebench(name, public, private, function=None, pack=packed):
    def as_json(tests):
        kind = "functional" if function else "stdin"
        return json.dumps([{"input": given, "output": wanted, "testtype": kind} for given, wanted in tests])

    return {"question_id": name, "question_title": "Add", "question_content": "Add two numbers.",
            "starter_code": "", "metadata": json.dumps({"func_name": function} if function else {}),
            "public_test_cases": as_json(public), "private_test_cases": pack(as_json(private))}


def apps(number, tests, function=None):
    cases = {"inputs": [given for given, _ in tests], "outputs": [wanted for _, wanted in tests]}
    return {"problem_id": number, "starter_code": "",
            "question": "Add.\n\n-----Sample Input-----\n1 2\n\n-----Sample Output-----\n3\n",
            "input_output": json.dumps({**cases, "fn_name": function} if function else cases)}


def evalplus(task_id="HumanEval/0", reference=ADD_BODY, base=([1, 2],), plus=([int(HIDDEN), -1],), atol=0):
    return {"task_id": task_id, "prompt": ADD_PROMPT, "entry_point": "add", "canonical_solution": reference,
            "atol": atol, "base_input": base, "plus_input": plus, "contract": "",
            "test": "def check(candidate): pass"}


def codecontests(name, public, private, generated=(), **fields):
    def as_lists(tests):
        return {"input": [given for given, _ in tests], "output": [wanted for _, wanted in tests]}

    return {"name": name, "description": "Add.", "public_tests": as_lists(public),
            "private_tests": as_lists(private), "generated_tests": as_lists(generated), "time_limit": None,
            "memory_limit_bytes": 0, "input_file": "", "output_file": "", **fields}


def codeforces(name, tests, **fields):
    listed = [{"input": given, "output": wanted} for given, wanted in tests]
    return {"id": name, "contest_id": name.split("/")[0], "title": "Add", "description": "Add.",
            "time_limit": 2.0, "memory_limit": 256.0, "input_mode": "stdio", "examples": listed[:1],
            "official_tests": listed, "official_tests_complete": True, "generated_checker": None, **fields}


def taco(tests, function=None):
    row = apps(0, tests, function)
    del row["problem_id"]
    return {**row, "skill_types": "[]", "difficulty": "EASY"}
