"""The Python package and its examples against the real gateway."""

import asyncio
import importlib.util
import inspect
import json
import logging
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gateway import Gateway
from harness import REPO, TIMEOUT, Daemon, wait_until
from http_mock import make_certificate
from python_client import PACKAGE, fenced, judged

TOKEN = "a-token-for-the-python-package"
CONFIG = {"languages": {"python3": {"job_packages": []}}}  # which would take seconds to load
DOUBLE = "print(int(input()) * 2)"
TESTS = [("2", "4"), ("3", "6")]
TRUTH = {"inputs": ["2", "3"], "outputs": ["4", "6"]}
REPLIES = [fenced(DOUBLE), fenced("print(4)"), "No idea."]


@pytest.fixture(scope="module")
def daemon():
    with Daemon() as shared:
        shared.bank.add("sum")
        yield shared.start(CONFIG)


@pytest.fixture(scope="module")
def gateway(daemon):
    (daemon.root / "tokens").write_text(TOKEN)
    with Gateway(daemon) as shared, pytest.MonkeyPatch.context() as patch:
        shared.start("--token-file", daemon.root / "tokens")
        patch.setenv("JUDGED_URL", shared.url)
        patch.setenv("JUDGED_TOKEN", TOKEN)
        yield shared


pytestmark = pytest.mark.usefixtures("gateway")


def test_a_run_takes_files_and_arguments_and_gives_all_output():
    source = "import sys, helper\nprint(helper.x * 300_000, sys.argv[1:], input())\nsys.exit('é')"
    result = judged.run(source, stdin="in", args=("a b",), files={"helper.py": "x = 'ü'"})
    assert (result.verdict, result.exit_code, result.signal) == (judged.Verdict.RE, 1, None)
    assert (result.stdout, result.stderr) == ("ü" * 300_000 + " ['a b'] in\n", "é\n")


def test_limits_and_compiler_options_arrive():
    assert asyncio.run(judged.run_async("while True: pass", time_limit_ms=50)).verdict == "TLE"
    assert judged.run("x = b'x' * (200 << 20)", memory_limit_mb=64).verdict == "MLE"
    result = judged.run("#warning mind\nint main() { return N; }", language="cpp", compiler_options=["-DN=7"])
    assert result.exit_code == 7 and "mind" in result.compile_output
    result = judged.run("\n")
    assert (result.verdict, result.compile_output) == ("CE", "The source is empty.")


def test_judging_options_arrive():
    def verdicts(source, **options):
        result = judged.judge(source, TESTS, **options)
        assert result == pickle.loads(pickle.dumps(result))
        return [test.verdict for test in result.tests]

    assert verdicts("print(6)") == ["WA", "AC"]
    assert verdicts("print(6)", stop_at_first_failure=True) == ["WA", "SKIPPED"]
    assert verdicts("print('4.0')", comparison="decimal_lines") == ["AC", "WA"]
    assert verdicts("print(prod([2, int(input())]))", harness="script") == ["AC", "AC"]
    at_least = "import sys\nsys.exit(int(open(sys.argv[2]).read()) < int(open(sys.argv[3]).read()))"
    assert verdicts("print(5)", checker=judged.Checker(at_least)) == ["AC", "WA"]


def test_what_the_gateway_refuses_raises(gateway):
    good = judged.Job(DOUBLE, TESTS)
    with pytest.raises(judged.Refused, match=r"jobs\[2\].*language"):
        judged.judge_many([judged.Job("", TESTS), good, judged.Job(DOUBLE, TESTS, language="cobol")])
    with pytest.raises(judged.Refused, match=r"jobs\[1\]") as raised:
        judged.judge_many([good, judged.Job(DOUBLE, TESTS, checker=judged.Checker("def"))])
    assert raised.value.status == 422
    with pytest.raises(judged.Refused, match="401"):
        judged.Client(token="wrong").judge("#" * (8 << 20), TESTS)
    with pytest.raises(judged.Refused, match="without a route"):
        judged.Client(f"{gateway.url}/run_code").run(DOUBLE)


def test_results_come_as_they_end():
    async def order():
        jobs = [judged.Job(f"import time\ntime.sleep(1.2)\n{DOUBLE}", TESTS[:1]), judged.Job(DOUBLE, TESTS)]
        return {index: result.accepted async for index, result in judged.judge_each_async(jobs)}
    assert list(asyncio.run(order()).items()) == [(1, True), (0, True)]


def test_nothing_that_a_model_writes_raises_or_spoils_its_batch():
    bad = [f"{DOUBLE} # \ud800", f"{DOUBLE} # \0", f"{DOUBLE} #{'x' * (16 << 20)}", f"#{chr(1) * (3 << 20)}",
           "", " ", "def", "\ufeff\uffff\x7f", "# coding: nonsense", "(" * 100_000, "import os; os.abort()",
           "import sys; sys.stdout.buffer.write(b'\\xff\\0' * 9999); sys.stderr.buffer.write(b'\\xed\\xa0')"]
    replies = [*map(fenced, bad), "`" * 1_000_000, "``` " * 100_000, "<think>" * 100_000, None,
               f"\ud800\0\n{fenced(DOUBLE)}", fenced(f"{DOUBLE} #{'x' * (2 << 20)}")]
    assert judged.Reward().scores(replies, [TRUTH] * len(replies)) == [0] * (len(replies) - 2) + [1, 1]


class Array:
    """Stands for numpy's, which a Parquet file gives for a list."""

    def __init__(self, *items):
        self.items = items

    def tolist(self):
        return list(self.items)


ADD = "def add(a, b):\n    print('noise')\n    return a + b"
SHAPES = {
    "lists of lines": ({"inputs": [["2"], 3], "outputs": [["4"], 7]}, DOUBLE),
    "nulls and arrays": ({"inputs": Array("2", "3"), "outputs": Array("4", "7"), "fn_name": None,
                          "assert_case": None, "other": None}, DOUBLE),
    "open-r1": ({"language": "python", "test_cases": [
        {"input": "2", "output": text, "type": "stdin_stdout", "fn_name": None} for text in "47"]}, DOUBLE),
    "a list of cases": (json.dumps([{"input": "2", "output": output} for output in "47"]), DOUBLE),
    "calls as text": ({"fn_name": "add", "inputs": ["[1]\n[2]", '"a"\n"b"', "1\n2", "1\n2"],
                       "outputs": ["[1,2]", "ab", "4", "[3]"]}, ADD),
    "calls as values": (json.dumps({"fn_name": "add", "inputs": [[1, 2], ["1", "2"], [1, 2], [1, 2]],
                                    "outputs": [[3], "12", "3", None]}), ADD),
    "keys stay text": ({"fn_name": "f", "inputs": ['{"1": 2}'] * 2, "outputs": ["2", "3"]},
                       "class Solution:\n    def f(self, d: Dict[str, int]):\n        return d['1']"),
    "cases that call": ([{"fn_name": "add", "input": Array(1, 2), "output": output, "type": "function_call"}
                         for output in (3, 4)], ADD),
    "asserts": ({"fn_name": "add", "assert_case": ["assert add(1, 2) == 3", "assert add(1, 2) == 4"],
                 "inputs": ["", ""], "outputs": [None, None]}, ADD),
    "guarded asserts": ({"assert_case": [f"def f():\n assert add(1, 2) == {n}\nif __name__ == '__main__': f()"
                                         for n in (3, 4)]}, ADD),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_of_ground_truth_is_judged(shape):
    """Half of each one's tests are wrong on purpose."""
    truth, code = SHAPES[shape]
    replies = [fenced(code), fenced("print('passed')\nraise SystemExit")]
    assert judged.Reward(share_passed=True).scores(replies, [truth] * 2) == [0.5, 0]


def test_the_ground_truths_language_chooses_the_code():
    code = 'extern "C" int puts(const char*);\nint main() { puts("4"); }'
    reply = f"{fenced(code, 'cpp')}\n{fenced(DOUBLE)}"
    reward = judged.Reward(share_passed=True, harness="script")
    assert reward.scores([reply] * 2, [{**TRUTH, "language": "C++"}, TRUTH]) == [0.5, 1]


def test_verls_ways_of_calling(gateway, monkeypatch):
    by_name = importlib.import_module("judged.verl")
    spec = importlib.util.spec_from_file_location("custom_module", by_name.__file__)
    by_path = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(by_path)
    sample = {"data_source": "apps", "solution_str": REPLIES[1], "ground_truth": json.dumps(TRUTH),
              "extra_info": {}}

    assert by_path.compute_score(**sample, reward_router_address="x", reward_model_tokenizer=None) == 0
    assert pickle.loads(pickle.dumps(by_name.compute_score))("apps", REPLIES[0], TRUTH, None) == 1
    assert inspect.iscoroutinefunction(by_name.compute_score_async)
    assert asyncio.run(by_name.compute_score_async(**sample, share_passed=True)) == 0.5
    with pytest.raises(TypeError, match="share_pased"):
        by_name.compute_score(**sample, share_pased=True)

    monkeypatch.setenv("JUDGED_TOKEN", "wrong")
    batch = {"data_sources": ["apps"] * 3, "solution_strs": REPLIES, "ground_truths": [TRUTH] * 3,
             "extra_infos": [{}] * 3}
    assert by_name.compute_score_batch(**batch, token=TOKEN, share_passed=True) == [1, 0.5, 0]


def test_trls_ways_of_calling():
    reward = pickle.loads(pickle.dumps(judged.Reward(name="tests")))
    columns = {"prompts": [""] * 3, "completion_ids": [[1]] * 3, "trainer_state": object(),
               "language": ["English"] * 3, "ground_truth": [TRUTH] * 3}
    chats = [[{"role": "assistant", "content": reply}] for reply in REPLIES]

    assert reward.__name__ == "tests"
    assert reward(completions=REPLIES, **columns) == [1, 0, 0]
    assert inspect.iscoroutinefunction(reward.call_async)
    assert asyncio.run(reward.call_async(completions=chats, **columns)) == [1, 0, 0]


EXAMPLES = {"run": "OK HELLO", "judge": "WA 1/2 AC WA", "judge_many": "AC WA RE", "judge_async": "WA AC WA",
            "verl_reward": "1.00 0.55 0.00", "trl_reward": "[1.0, 0.5]"}


@pytest.mark.parametrize("script", sorted((REPO / "examples/python").glob("*.py")), ids=lambda it: it.stem)
def test_example(gateway, script):
    done = subprocess.run([sys.executable, "-S", "-W", "error", script], capture_output=True, text=True,
                          timeout=TIMEOUT, env={"PYTHONPATH": str(PACKAGE),
                                                "JUDGED_URL": gateway.url.replace("//", f"//x:{TOKEN}@")})
    assert (done.stdout.split(), done.stderr) == (EXAMPLES[script.stem].split(), "")


def test_a_batch_over_https_outlasts_a_crash_of_the_gateway_and_a_restart_of_the_daemon(daemon, caplog):
    certificate, key = make_certificate(daemon.root)
    flags = ["--tls-cert", certificate, "--tls-key", key, "--state", daemon.root / "second"]
    jobs = [judged.Job(f"import time\ntime.sleep(0.05)\nprint({n})", [("", str(n - n % 2))])
            for n in range(24)]
    results = []
    caplog.set_level(logging.WARNING, "judged")
    with Gateway(daemon) as secure, ThreadPoolExecutor(1) as thread:
        client = judged.Client(secure.start(*flags).url, ca_file=str(certificate), patience=TIMEOUT)
        judging = thread.submit(results.extend, client.judge_each(jobs))
        wait_until(lambda: results, "a first result")
        secure.kill()
        wait_until(lambda: caplog.records, "the client to notice")
        secure.command[-1] = "{}:{}".format(*secure.address)
        count = len(results)
        secure.start(*flags)
        wait_until(lambda: len(results) > count, "the batch to go on")
        daemon.stop()
        daemon.start(CONFIG)
        judging.result(TIMEOUT)
    assert sorted((index, str(result.verdict), result.tests[0].stdout) for index, result in results) == [
        (n, "WA" if n % 2 else "AC", f"{n}\n") for n in range(24)]


def test_checks_cannot_be_cheated():
    checks = ["assert near(add(1, 2), 3)", "assert add(2, 2) == 4"]
    prompt = "def near(a, b):\n    return abs(a - b) < 1e-6\n"
    assert judged.check("def add(a, b): return a + b", checks, prompt=prompt).accepted
    cheat = "from unittest.mock import ANY\ndef add(a, b): return ANY\ndef near(a, b): return True"
    assert asyncio.run(judged.check_async(cheat, checks, prompt=prompt)).passed == 0
    assert judged.Reward().scores([fenced(cheat)], [{"assert_case": checks[1:]}]) == [0]
    assert "got: 0 | expected: 4" in judged.check("def add(a, b): return 0", checks[1]).tests[0].stderr
    with pytest.raises(judged.Refused, match="the package absent"):
        judged.check("x = 1", "import absent\nassert x")
