"""How the Python package reads a model's reply and a data set's tests, and how it installs."""

import shutil
import subprocess
import sys

import pytest

from harness import REPO, SYSTEM_PATH, TIMEOUT
from python_client import PACKAGE, ScriptedGateway, fenced, judged

A, B = fenced("a"), fenced("b")
QUOTING = "def f():\n    '''\n    ```\n    '''\nx = '```'"


@pytest.mark.parametrize("reply, code", [
    (f"First:\n{A}\nBetter:\n{B}\nDone.", "b\n"),
    (f"{A}\nIt prints:\n{fenced('3', '')}\n{fenced('ls', 'bash')}", "a\n"),
    (f"{fenced('a', '')}\n{fenced('b', '')}\n{fenced('int x;', 'cpp')}", "b\n"),
    (f"{A}\n{fenced('b', 'Py')}", "b\n"),
    (fenced("a", " python3 title=main.py"), "a\n"),
    (f"<think>{A}</think>{B}", "b\n"),
    (f"{A}\n</think>\nI cannot.", ""),
    (f"<think>\n{A}\nBut wait", ""),
    (f"<think>\n```python\nunclosed\n</think>\n{B}", "b\n"),
    ("```python\r\nif a:\r\n    b\r\n```\r\n", "if a:\n    b\n"),
    (f"{A}\n```python\nb\n", "b\n"),
    (f"{A}\n```", "a\n"),
    (f"{A}\n{fenced('')}", "a\n"),
    (f"```python\na\n{B}", "b\n"),
    (f"<answer>{A}</answer>\nBye.", "a\n"),
    ("Here: ```python\nif a:\n    b```\nBye.", "if a:\n    b\n"),
    (f"Use ```python``` or ```\n{A}", "a\n"),
    ("1. Run:\n   ```python\n   if a:\n       b\n   ```\n2. Rest.", "if a:\n    b\n"),
    ("1. ```python\n   if a:\n       b\n   ```", "if a:\n    b\n"),
    ("<answer>```python\na```</answer>", "a\n"),
    (fenced(QUOTING), f"{QUOTING}\n"),
    (f"````python\n'''\n{A}\n'''\n````", f"'''\n{A}\n'''\n"),
    (fenced("x = '\f\u2028'"), "x = '\f\u2028'\n"),
    ("print(1)", ""), ("", ""), (None, ""), ([], ""),
    ({"role": "assistant", "content": A}, "a\n"),
    ([{"role": "assistant", "content": A}, {"role": "assistant", "content": B},
      {"role": "tool", "content": A}], "b\n"),
    ([{"role": "user", "content": A}], ""),
    ([{"role": "assistant", "content": None, "reasoning_content": A, "tool_calls": []}], ""),
    ([{"role": "assistant", "content": [{"type": "thinking", "thinking": B}, {"type": "text", "text": A}]}],
     "a\n"),
])
def test_code_is_taken_out_of_a_reply(reply, code):
    assert judged.extract_code(reply) == code


def test_the_language_chooses_the_block():
    assert judged.extract_code(f"{fenced('int x;', 'C++')}\n{A}", "cpp") == "int x;\n"


@pytest.fixture(scope="module")
def unused():
    """A client that must not be called."""
    with ScriptedGateway() as gateway:
        yield gateway.client()
        assert not gateway.received


STREAMS = {"inputs": ["1"], "outputs": ["2"]}
CASE = {"input": "1", "output": "2"}


@pytest.mark.parametrize("truth, message", [
    (None, "must be an object"), ("", "JSON"), ("42", "must be an object"), ("{", "JSON"),
    ({}, "no tests"), ([], "no tests"), ({"inputs": [], "outputs": []}, "no tests"),
    ({"assert_case": []}, "no tests"), ({"test_cases": [], "language": "python"}, "no tests"),
    ({"inputs": ["1", "2"], "outputs": ["1"]}, "2 inputs but 1 outputs"),
    ({"inputs": ["1"]}, "1 inputs but 0 outputs"),
    ({"inputs": "1", "outputs": "1"}, "must be a list"),
    ({"inputs": ["1"], "outputs": [None]}, "Output 0 must be text"),
    ({"inputs": [[[1, 2]]], "outputs": ["3"]}, "fn_name missing"),
    ({**STREAMS, "private_tests": [CASE]}, "'private_tests'"),
    ({**STREAMS, "test_cases": [CASE]}, "both"),
    ({**STREAMS, "assert_case": ["assert f()"]}, "both"),
    ({"assert_case": ["assert f()", ""]}, "assert_case 1 checks nothing"),
    ({"assert_case": ["def test_f():\n    assert f()"]}, "checks nothing"),
    ({"assert_case": ["NOTES = dict()\nprint()\ndef check(f):\n    assert f()"]}, "checks nothing"),
    ({"assert_case": ["import unittest\nclass T(unittest.TestCase): pass\nunittest.main()"]}, "unittest"),
    ({"inputs": ["1"] * 30_001, "outputs": ["1"] * 30_001}, "at most 30,000"),
    ({"assert_case": ["assert f("]}, "not Python"),
    ({"assert_case": ["assert f('\ud800')"]}, "not Python"),
    ({"assert_case": ["assert f()"], "language": "cpp"}, "for Python"),
    ({**STREAMS, "fn_name": "f\ng"}, "name of a function"),
    ({"inputs": ["1, 2"], "outputs": ["3"], "fn_name": "f"}, "JSON value on each line"),
    ({"inputs": [[{1}]], "outputs": [3], "fn_name": "f"}, "no JSON value"),
    ([CASE, {"input": "1"}], "Test 1 needs"),
    ([CASE, {**CASE, "type": "pytest"}], "Test 1 has the type 'pytest'"),
    ([{**CASE, "testtype": "functional"}], "with a fn_name"),
    ([CASE, {**CASE, "fn_name": "f"}], "another fn_name"),
    ({"inputs": ["\ud800"], "outputs": ["1"]}, "surrogate"),
])
def test_a_data_sets_fault_raises_even_if_the_reply_has_no_code(unused, truth, message):
    with pytest.raises(judged.BadTests, match=message):
        judged.Reward(client=unused).scores(["", ""], [STREAMS, truth])


@pytest.mark.parametrize("tests", [[], [CASE], ["12"], [("1", 2)], [("1", "2", "3")]])
def test_tests_must_be_pairs_of_strings(unused, tests):
    with pytest.raises(judged.BadTests):
        unused.judge("a", tests)


def test_the_column_of_tests_is_never_guessed():
    with ScriptedGateway() as gateway:
        client = gateway.client()
        for columns in ({"answer": [STREAMS]}, {"ground_truth": [STREAMS], "test_cases": [STREAMS]}):
            with pytest.raises(judged.BadTests, match="column="):
                judged.Reward(client=client)(completions=[A], **columns)
        with pytest.raises(judged.BadTests, match="2 replies but 1"):
            judged.Reward(client=client)(completions=[A, B], ground_truth=[STREAMS])
        assert judged.Reward(column="answer", client=client)([A], answer=[STREAMS], ground_truth=["x"]) == [1]


def command(*words, **env):
    done = subprocess.run(words, env={"PATH": SYSTEM_PATH, **env}, capture_output=True, text=True, cwd="/",
                          timeout=TIMEOUT)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_installs_with_pip(tmp_path, origin):
    checkout, target = tmp_path / "checkout", tmp_path / "installed"
    shutil.copytree(PACKAGE, checkout / "clients/python", ignore=shutil.ignore_patterns("build", "*-info"))
    pip = sys.executable, "-m", "pip", "--isolated", "--no-cache-dir"
    offline = "--no-index", "--no-build-isolation"
    if origin == "wheel":
        command(*pip, "wheel", *offline, "--wheel-dir", tmp_path, checkout / "clients/python")
        [wanted] = tmp_path.glob("judged-*-py3-none-any.whl")
    else:
        for words in ("init", "add .", "-c user.name=x -c user.email=x@x commit -m x"):
            command("git", "-C", checkout, *words.split())
        wanted = f"git+{checkout.as_uri()}#subdirectory=clients/python"
    command(*pip, "install", *offline, "--no-compile", "--target", target, wanted)

    assert (target / "judged/py.typed").exists()
    # -S leaves only the standard library.
    version = command(sys.executable, "-S", "-c", "import judged.verl, importlib.metadata as m\n"
                      "print(m.version('judged'))", PYTHONPATH=str(target)).strip()
    assert f"project(judged VERSION {version} " in (REPO / "CMakeLists.txt").read_text()
