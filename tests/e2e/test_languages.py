"""The further languages give the same verdicts for the same deeds, and are contained as the first are."""

import contextlib
import re
import socket
import threading

import pytest

import host
from harness import PYTHON_ONLY, SLOWDOWN, SUM_PYTHON, Daemon
from language_corpus import LANGUAGES, VERDICTS, program
from packages import write

pytestmark = pytest.mark.heavy
TALK = "import os\nos.write(1, b'1 2\\n'); os.close(1); exit(42 if input().strip() == '3' else 43)"
ONE_TEST = [("1 2\n", "3\n")]
MANY_SUBMITS = {"constraints": {"max_submits": {"iterative": 1000}}}
OWN_MOUNTS = ("/tmp", "/workspace", "/dev/shm", "/proc", "/dev/null", "/dev/zero", "/dev/random",
              "/dev/urandom")
DEEDS = [(lang, deed) for lang, language in LANGUAGES.items() for deed in VERDICTS
         if deed in language.deeds or deed == "is no code"]


@pytest.fixture(scope="module")
def judge():
    # Outside /tmp, which a sandbox's own would hide whatever the guards.
    with Daemon("/var/tmp") as daemon:
        daemon.bank.add("sum", ONE_TEST, languages="all", memory_limit_kb=256 << 10)
        daemon.bank.add("brief", ONE_TEST, languages="all", time_limit_cpu=0.3 * SLOWDOWN)
        daemon.bank.add("talk", ONE_TEST, languages="all",
                        interactor={"convention": "icpc", "source": "own/talk.py"})
        write(daemon.bank.data_dir / "talk", {"own/talk.py": TALK})
        daemon.bank.add("usual", ONE_TEST)
        daemon.bank.add("secret", [("1 2\n", "hiddenword\n")], languages="all")
        daemon.bank.add("own_rules", ONE_TEST, languages=["c", "C++", "py"], compiler_options="-DFOR_CPP",
                        time_limit_cpu=0.2 * SLOWDOWN, memory_limit_kb=32 << 10, language_rules={
                            "gcc": {"compiler_options": "-DTHREE=3"},
                            "python": {"time_factor": 20, "memory_factor": 4}})
        yield daemon.start({**MANY_SUBMITS, "languages": {"python3": {"job_packages": []}}})


@pytest.fixture
def client(judge):
    return judge.socket_client()


@pytest.mark.parametrize("lang, deed", DEEDS)
def test_the_same_deed_gets_the_same_verdict(client, lang, deed):
    problem = "brief" if deed == "spins" else "sum"
    reply = client.submit(problem, program(lang, deed), lang)
    assert reply["final_status"] == VERDICTS[deed], client.run_test(problem, program(lang, deed), lang)
    if deed == "is no code":
        assert reply["compile_output"].strip()


@pytest.mark.parametrize("lang", LANGUAGES)
def test_each_reads_from_an_interactors_pipe(client, lang):
    assert client.submit("talk", program(lang, "adds"), lang)["final_status"] == "AC"


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_program_reaches_nothing_of_the_hosts(judge, client, lang):
    answer = judge.bank.data_dir / "secret" / "secret1.ans"
    answer.chmod(0o666)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        def filled_in(deed):
            return (program(lang, deed).replace("ANSWER", str(answer)).replace("OUTSIDE", "/etc/written")
                    .replace("PORT", str(listener.getsockname()[1])))
        reply = client.run_test("secret", filled_in("probes"), lang, stdin="x")
        assert (reply["verdict"], reply["stdout"]) == ("OK", "tried\n"), reply
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        if "includes" in LANGUAGES[lang].deeds:
            reply = client.run_test("secret", filled_in("includes"), lang, stdin="x")
            assert reply["verdict"] == "CE" and "hiddenword" not in str(reply)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_hidden_run_shares_no_file_with_an_open_one_or_the_host(judge, lang):
    if judge.isolation == "landlock":
        pytest.skip("landlock makes no copies")

    def device_of_root(tool, **arguments):
        call = threading.Thread(target=judge.socket_client(run_id=f"{tool}-{lang}").call, args=[tool],
                                kwargs={
            "problem_id": "brief", "code": program(lang, "spins"), "lang": lang, **arguments})
        call.start()
        devices = []
        while call.join(0.05) or call.is_alive():
            for pid in host.sandboxed_programs(judge):
                with contextlib.suppress(OSError):
                    devices.append({line.split()[2] for line in open(f"/proc/{pid}/mountinfo")
                                    if line.split()[4] not in OWN_MOUNTS} or devices[-1])
        return devices[-1]  # the compiler's comes first

    hidden, public = device_of_root("submit_code"), device_of_root("run_test", stdin="x")
    assert len(hidden) == len(public) == 1 and hidden != public
    assert f"{lang} shares" not in judge.stderr


def test_kotlins_main_may_lie_in_an_object(client):
    code = "object Start { @JvmStatic fun main(arguments: Array<String>) = print(3) }"
    assert client.submit("sum", code, "kotlin")["final_status"] == "AC"


def test_a_problem_that_names_no_languages_keeps_the_first_two_and_an_admin_may_use_any(judge, client):
    assert client.call("get_problem", problem_id="usual")["languages"] == ["cpp", "python3"]
    assert "cpp, python3" in client.refusal("submit_code", problem_id="usual", code="x", lang="c")
    reply = client.call("judge", problem_id="usual", file_name="a.c",
                        attachment=program("c", "adds").encode())
    assert (reply["lang"], reply["final_status"]) == ("c", "AC")
    assert {*LANGUAGES} < {*client.call("get_problem", problem_id="sum")["languages"]}
    assert "scripts" in client.refusal("submit_code", problem_id="sum", code="x", lang="scripts")


@pytest.mark.parametrize("name, lang", [("py", "python3"), (" Python", "python3"), ("golang", "go"),
                                        ("C#", "csharp"), ("rs", "rust")])
def test_lang_takes_the_usual_other_names(client, name, lang):
    code = SUM_PYTHON if lang == "python3" else program(lang, "adds")
    assert client.run_test("sum", code, name)["verdict"] == "AC"


def test_a_problem_gives_a_language_its_own_options_and_factors(client):
    problem = client.call("get_problem", problem_id="own_rules")
    assert (problem["languages"], problem["time_factors"], problem["memory_factors"]) == (
        ["c", "cpp", "python3"], {"python3": 20}, {"python3": 4})
    three = '#include <stdio.h>\n#ifdef FOR_CPP\n#define THREE 4\n#endif\nint main() { printf("%d", THREE); }'
    assert [client.submit("own_rules", three, lang)["final_status"] for lang in ("c", "c++")] == ["AC", "WA"]
    large_and_slow = "import time\nkept = b'x' * (64 << 20)\nwhile time.process_time() < 0.5: pass\nprint(3)"
    assert client.submit("own_rules", large_and_slow)["final_status"] == "AC"


@pytest.mark.parametrize("lang, code, files", [
    ("cpp", '#include <cstdio>\n#include "lib/three.h"\nint main() { printf("%d", three()); }',
     {"lib/three.h": "int three();", "lib/three.cpp": "int three() { return 3; }"}),
    ("python3", "from three import THREE\nprint(THREE)", {"three.py": "THREE = 3"}),
    ("java", "public class Three { static int value = 3; }",
     {"Go.java": "class Go { public static void main(String[] a) { System.out.print(Three.value); } }"}),
    ("rust", 'mod three; fn main() { print!("{}", three::VALUE) }', {"three.rs": "pub const VALUE: u8 = 3;"}),
    ("go", 'package main\nimport "fmt"\nfunc main() { fmt.Print(three) }',
     {"three.go": "package main\nconst three = 3"})])
def test_a_submission_may_have_several_files(client, lang, code, files):
    listed = [{"path": path, "content": content} for path, content in files.items()]
    reply = client.call("submit_code", problem_id="sum", code=code, lang=lang, files=listed)
    assert reply["final_status"] == "AC", reply
    assert client.call("show", submission_id=reply["submission_id"])["files"] == listed


def test_further_files_are_checked_stored_and_rejudged(daemon, ctl):
    client = daemon.start(PYTHON_ONLY).client()

    def arguments(path, content):
        return {"problem_id": "sum", "code": "import adder", "lang": "py",
                "files": [{"path": path, "content": content}]}
    for path, words in ("../adder.py", "relative"), ("main.py", "runtime uses"):
        assert words in client.refusal("submit_code", **arguments(path, ""))
    assert "1 MiB" in client.refusal("submit_code", **arguments("adder.py", "#" * (1 << 20)))
    assert client.call("run_test", **arguments("adder.py", SUM_PYTHON))["verdict"] == "AC"
    assert client.call("submit_code", **arguments("adder.py", "print(0)"))["final_status"] == "WA"
    assert client.call("submit_code", **arguments("adder.py", SUM_PYTHON))["final_status"] == "AC"
    assert "duplicate" in client.refusal("submit_code", **arguments("adder.py", SUM_PYTHON))
    rejudged = ctl.json("rejudge", "--problem", "sum")
    assert (rejudged["rejudged"], rejudged["changed"]) == (2, [])
    (daemon.root / "main.py").write_text("import adder")
    (daemon.root / "adder.py").write_text(SUM_PYTHON)
    assert ctl.json("judge", "sum", daemon.root / "main.py", "--with",
                    daemon.root / "adder.py")["score"] == 100


def test_a_language_starts_nothing_until_it_is_used(daemon):
    daemon.start(PYTHON_ONLY)
    versions = {each["id"]: each["version"] for each in daemon.socket_client().call("status")["languages"]}
    assert all(any(map(str.isdigit, versions[lang])) for lang in LANGUAGES), versions
    assert re.findall(r"(\S+) has started", daemon.stderr) == []
    daemon.socket_client().call("judge", problem_id="sum", lang="bash", attachment=b"true")
    assert re.findall(r"(\S+) has started", daemon.stderr) == ["bash"]
