"""Has the programs in JUDGE_BIN write one of everything that users store. See released/README.md.

As a program: released_state.py FOLDER
"""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from evaluators import add_to_bank
from gateway import Gateway, oj_job
from harness import SUM_CPP, SUM_PYTHON, SUM_TESTS, Daemon, wait_until
from http_mock import MockServer
from judgectl import Judgectl
from test_gateway_matches import COUNTER, match, program

CONFIG = {"constraints": {"max_submits": {"iterative": 20}}}
OVERFLOWS = "print(sum(map(int, input().split())) % 2**32)\n"
# Its exit status is the number that the program printed.
CHECKER = "import sys\nsys.exit(int(open(sys.argv[2]).read()))\n"
EVALUATOR = """
    right = attempt("double", 2) == 4
    cases = [{"status": "Accepted", "hidden": False, "case_id": "样例", "input": "2"},
             {"status": "Accepted" if right else "WrongAnswer", "hidden": True}]
    (result.accept if right else result.wrong_answer)(100 if right else 12.5, details={"cases": cases})
"""
SUBMISSIONS = [
    ("sum", SUM_PYTHON + "# 加法\r\n"), ("sum", OVERFLOWS), ("sum", "1 / 0"), ("sum", "def"),
    ("sum", SUM_CPP, "cpp"), ("sum", "int main() { return x; }", "cpp"),
    ("tight", "while True: pass"), ("tight", "x = b'x' * (200 << 20)"),
    ("tight", "while True: print('x' * 99999)"),
    ("grouped", SUM_PYTHON), ("grouped", OVERFLOWS), ("checked", "print(2)"), ("checked", "print(3)"),
    ("called", "def double(x): return 2 * x"), ("called", "def double(x): return 0"), ("mended", SUM_PYTHON)]
TASK = {"task_id": "HumanEval/0", "prompt": "def double(x):\n", "entry_point": "double",
        "canonical_solution": "    return 2 * x\n", "test": "def check(f):\n    assert f(2) == 4\n"}
COMPLETIONS = ["    return x + x\n", "    return 0\n", "    return (\n"]


def toolchain_versions():
    return {lang: subprocess.check_output([f"/usr/bin/{name}", "--version"], text=True).splitlines()[0]
            for lang, name in (("python3", "python3"), ("cpp", "g++"))}


def wait_for_unfinished_work(ctl):
    def is_done():
        status = ctl.json("status")
        return status["pending_submissions"] == status["waiting_rejudges"] == 0
    wait_until(is_done, "the unfinished work to end")


def ask_about_state(daemon, ctl, token):
    """What a daemon tells of the runs named kept-*, which have no unfinished work."""
    listed = ctl.json("submissions", "--run", "kept-*", "--archived")["submissions"]
    admin = daemon.socket_client()
    answers = {"submissions": listed, "listing": ctl.text("submissions", "--run", "kept-*"),
               "wrong": ctl.json("submissions", "--run", "kept-*", "--status", "WA"),
               "runs": ctl.json("run", "list"),
               "shown": [[admin.call("show", submission_id=each["submission_id"]), admin.attachment.decode()]
                         for each in listed],
               "report": ctl.json("report", "--run", "kept-*"), "text": ctl.text("report", "--run", "kept-*")}
    client = daemon.socket_client(run_id="kept-main", model_name="alpha", token=token)
    answers["run of the token"] = client.call("which_run")
    answers["problems"] = [client.call("get_problem", problem_id=each["problem_id"])
                           for each in client.call("list_problems")["problems"]]
    answers["results"] = [client.call("get_result", submission_id=each["submission_id"])
                          for each in listed if each["run_id"] == "kept-main"]
    answers["duplicate"] = client.refusal("submit_code", problem_id="sum", code=OVERFLOWS, lang="python3")
    answers["run_test_count"] = client.run_test("sum", SUM_PYTHON)["run_test_count"]
    return answers


def write_bank(bank):
    bank.add("sum", name="两数之和")
    bank.add("tight", SUM_TESTS[:1], time_limit_cpu=0.5, memory_limit_kb=65536, total_score=7.5)
    bank.add("grouped", overrides=[{"tests": "1", "time_limit_cpu": 9.5}], groups=[
        {"name": "small", "tests": "1-2", "score": 30, "scoring": "all"},
        {"name": "large", "tests": "3-4", "score": 70, "depends_on": ["small"],
         "stop_at_first_failure": True}])
    bank.add("checked", SUM_TESTS[:1],
             checker={"type": "custom", "convention": "testlib", "source": "checker/check.py"})
    (bank.data_dir / "checked" / "checker").mkdir()
    (bank.data_dir / "checked" / "checker" / "check.py").write_text(CHECKER)
    add_to_bank(bank, "called", EVALUATOR, [("", "")])
    bank.add("mended", [("1 2\n", "4\n")])


def write_finished_work(daemon, ctl):
    """Returns the token of the run kept-main."""
    wanted = [{"run_id": "kept-main", "model_name": "alpha", "mode": "iterative"}]
    token = daemon.socket_client().call("run_create", runs=wanted)["runs"][0]["token"]
    client = daemon.socket_client(run_id="kept-main", model_name="alpha", token=token)
    client.call("init_done", problem_id="sum", directory="sum", other_files=["old.py"])
    client.run_test("sum", SUM_PYTHON)
    client.refusal("get_problem", problem_id="absent")
    for submission in SUBMISSIONS:
        client.submit(*submission)
    test = daemon.bank.data_dir / "tight" / "tight1.in"
    test.rename(daemon.root / "aside")
    assert client.submit("tight", SUM_PYTHON)["machine_failure"]
    (daemon.root / "aside").rename(test)
    (daemon.bank.data_dir / "mended" / "mended1.ans").write_text("3\n")
    ctl.run("rejudge", "--stale")

    daemon.socket_client(run_id="kept-once", model_name="beta", mode="one-shot").submit("sum", OVERFLOWS)
    client = daemon.socket_client(run_id="kept-reset", model_name="beta")
    client.submit("sum", OVERFLOWS)
    client.submit("grouped", SUM_PYTHON)
    ctl.run("run", "reset", "kept-reset", "--problem", "sum")
    client.submit("sum", SUM_PYTHON)
    return token


def crash_with_unfinished_work(daemon, ctl):
    """Leaves an owed log line, a pending submission and a wanted re-judge, each in a run of that name."""
    (daemon.state / "runs" / "owed.jsonl").mkdir()
    daemon.socket_client(run_id="owed").submit("sum", SUM_PYTHON)
    daemon.socket_client(run_id="rejudged").submit("sum", SUM_PYTHON)
    slow = "import time\ntime.sleep(0.3)\n" + SUM_PYTHON
    daemon.socket_client(run_id="pending").begin("submit_code", problem_id="sum", code=slow, lang="python3")
    wait_until(lambda: ctl.json("status")["pending_submissions"], "the submission to be stored")
    daemon.socket_client().begin("rejudge", run="rejudged")
    wait_until(lambda: ctl.json("status")["waiting_rejudges"], "the re-judge to be stored")
    daemon.kill()
    (daemon.state / "runs" / "owed.jsonl").rmdir()


def write_evaluation(ctl, folder):
    folder.mkdir()
    (folder / "tasks.jsonl").write_text(json.dumps(TASK) + "\n")
    (folder / "samples.jsonl").write_text(
        "".join(json.dumps({"task_id": TASK["task_id"], "completion": code}) + "\n" for code in COMPLETIONS))
    return ctl.json("eval", folder / "tasks.jsonl", folder / "samples.jsonl", "--k", "1,2",
                    "--out", folder / "results.jsonl")


def write_jobs(daemon, folder):
    """Stops the daemon, so that the last jobs wait."""
    with MockServer(lambda request: (503, "")) as site, Gateway(daemon) as gateway:
        gateway.start("--state", folder, "--allow-callback", "127.0.0.1")
        owed = gateway.submit(oj_job(callback={"finish": site.url + "/owed"}), {"X-Request-ID": "first"})
        finished = [owed, *map(gateway.submit, [oj_job("print(4)"), oj_job("def"), match(program(COUNTER))])]
        for job_id in finished:
            gateway.result(job_id)
        site.wait_for("/owed")
        daemon.stop()
        jobs = {"site": site.url, "owed": owed, "finished": {each: gateway.status(each) for each in finished},
                "waiting": gateway.submit(oj_job(callback={"finish": site.url + "/waiting"})),
                "waiting match": gateway.submit(match(program(COUNTER)))}
        gateway.kill()
    return jobs


def without_owner(member):
    member.uname = member.gname = ""
    return member


def unpack(folder, daemon):
    """Gives the daemon the stored bank and state folder. The rest lands beside them."""
    shutil.rmtree(daemon.bank.folder)
    subprocess.run(["tar", "-xf", folder / "stored.tar.xz", "-C", daemon.root], check=True)


def record(folder):
    folder.mkdir()
    with Daemon() as daemon:
        ctl = Judgectl(daemon.root, daemon.socket)
        write_bank(daemon.bank)
        daemon.start(CONFIG)
        answers = {"toolchains": toolchain_versions(), "token": write_finished_work(daemon, ctl),
                   "eval": write_evaluation(ctl, daemon.root / "eval")}
        ctl.run("pack", daemon.root / "bank.zip")
        answers["jobs"] = write_jobs(daemon, daemon.root / "gateway")
        crash_with_unfinished_work(daemon.start(CONFIG, workers=1), ctl)
        with tarfile.open(folder / "stored.tar.xz", "w:xz") as archive:
            for name in ("bank", "bank.zip", "state", "eval", "gateway"):
                archive.add(daemon.root / name, name, filter=without_owner)
    with Daemon() as daemon:
        ctl = Judgectl(daemon.root, daemon.socket)
        unpack(folder, daemon)
        daemon.start(CONFIG)
        wait_for_unfinished_work(ctl)
        answers["state"] = ask_about_state(daemon, ctl, answers["token"])
    (folder / "answers.json").write_text(json.dumps(answers, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
