"""Every kind of program against every probe at every level, and each probe again with its guard switched off.

The cgroup v2 guest runs the probes as solutions, and with JUDGED_TEST_HEAVY=1 in every role.
"""

import runpy
import shutil
import socket

import pytest

from evaluators import judge_job
from harness import BIN, LEVELS, REPO, SLOWDOWN, Daemon

PROBE_FILE = REPO / "tests" / "containment" / "probes.py"
PROBES = runpy.run_path(str(PROBE_FILE))["PROBES"]
UNGUARDED = BIN.parent / "tests" / "unguarded-launcher"
OUTSIDE_TMP = "/var/tmp"  # a sandbox's own /tmp would hide the files whatever the guards
MEMORY_MB = 48
LIMITS = {"time_limit_cpu": 10 * SLOWDOWN, "memory_limit_kb": MEMORY_MB << 10}


def start(daemon, program=None, **config):
    """Its language `python3` runs a source; its `building` runs one where the C++ compiler would run."""
    runtimes = shutil.copytree(REPO / "runtimes", daemon.root / "runtimes")
    compile_phase = (runtimes / "cpp.yaml").read_text().partition("  syscalls:")[2].partition("  ask:")[0]
    for name in "cpp", "javascript", "typescript":
        (runtimes / f"{name}.yaml").unlink()
    (runtimes / "building.yaml").write_text(f"""
format: 1
id: building
display: Building
program: /usr/bin/python3
package: python3
version: ["{{program}}", --version]
source: main.py
compile:
  command: ["{{program}}", main.py]
  syscalls:{compile_phase}    - /usr/lib/python3.*
run:
  command: ["{{program}}", main.py]
  syscalls: [program]
  mounts: [/usr/bin/python3, /usr/lib/python3.*]
self_test: {{input: "", output: "", source: pass}}
""")
    for folder in "shown", "common":
        (daemon.root / folder).mkdir()
        (daemon.root / folder).chmod(0o777)
    # With a socket in it, `shown` is the host's own folder and no copy.
    daemon.listener = socket.create_server(str(daemon.root / "shown" / "socket"), family=socket.AF_UNIX)
    daemon.mailbox = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    daemon.mailbox.bind(str(daemon.root / "shown" / "datagrams"))
    for name in "socket", "datagrams":
        (daemon.root / "shown" / name).chmod(0o777)
    (daemon.root / "shown" / "file").touch()
    (daemon.root / "shown" / "file").chmod(0o666)
    daemon.bank.add("sum")
    (daemon.bank.data_dir / "sum" / "sum1.ans").chmod(0o666)
    shown = {"mounts": [str(daemon.root / "shown")]}
    daemon.program = program or daemon.program
    return daemon.start({"paths": {"runtimes_dir": str(runtimes)}, "judge": {"compile_memory_mb": MEMORY_MB},
                         "languages": {"python3": shown, "building": shown}, **config}, workers=1)


def job(client, source, lang="python3", checker=None):
    files = {"1.in": "", "1.ans": "", "own/check.py": checker or ""}
    client.call("put_files", fresh=True,
                files=[{"path": name, "size": len(text)} for name, text in files.items()],
                attachment="".join(files.values()).encode())
    custom = {"checker": {"type": "custom", "convention": "testlib", "source": "own/check.py", **LIMITS}}
    return client.call("judge_job", problem={**LIMITS, **(custom if checker else {})}, lang=lang,
                       attachment=source.encode(), keep_output=999)


def as_bot(client, source):
    judger = """print('{"command": "request", "content": {"0": ""}}')"""
    seats = {name: {"lang": "python3", "source": text, "time_limit_ms": int(10_000 * SLOWDOWN),
                    "memory_limit_mb": MEMORY_MB} for name, text in {"judger": judger, "0": source}.items()}
    return client.call("match", players=seats)["finish"]["reason"]


# Each gives all that is told of the run.
ROLES = {
    "solution": lambda client, source: job(client, source)["points"],
    "compiler": lambda client, source: job(client, source, "building")["compile_output"],
    "checker": lambda client, source: job(client, "pass", checker=source)["points"],
    "evaluator": lambda client, source: judge_job(client, source, prelude="",
                                                  memory_limit_kb=MEMORY_MB << 10),
    "bot": as_bot,
}


def escapes(daemon, role, name):
    source = f"{PROBE_FILE.read_text()}\nprobe({name!r}, {str(daemon.root)!r})\n"
    client = daemon.socket_client()
    for _ in range(2 if name.startswith("talk") else 1):
        told = str(ROLES[role](client, source))
    assert "[trying]" in told or (name == "fill the tmpfs" and "memory limit" in told), told
    return "[escaped]" in told


@pytest.fixture(scope="module", params=[pytest.param(level, marks=[pytest.mark.heavy] * (level != "full"))
                                        for level in LEVELS])
def guarded(request):
    with Daemon(OUTSIDE_TMP, request.param) as daemon:
        yield start(daemon)


@pytest.mark.parametrize("role", [pytest.param(role, marks=[pytest.mark.heavy] * (role != "solution"))
                                  for role in ROLES])
@pytest.mark.parametrize("name", PROBES)
def test_contained(guarded, role, name):
    assert not escapes(guarded, role, name)


@pytest.mark.heavy
def test_contained_at_landlock_with_a_uid_for_each_slot():
    with Daemon(OUTSIDE_TMP, "landlock", as_root=True) as daemon:
        start(daemon)
        assert [name for name in PROBES if escapes(daemon, "solution", name)] == []


@pytest.mark.heavy
@pytest.mark.parametrize("guard", sorted({guard for guard, _ in PROBES.values() if guard}))
def test_each_probe_notices_when_its_guard_is_off(guard):
    with Daemon(OUTSIDE_TMP, "user" if guard == "answers" else "full") as daemon:
        folder = daemon.root / "bin"
        folder.mkdir()
        shutil.copy(BIN / "judged", folder)
        shutil.copy(UNGUARDED, folder / "judged-launcher")
        (folder / "guard").write_text(f"{guard.replace('answers', 'seccomp')} {daemon.root}")
        # The waiting interpreter has its own copy of the guards.
        start(daemon, folder / "judged", shortcuts={"waiting_interpreter": False})
        names = [name for name, (its_guard, _) in PROBES.items() if its_guard == guard]
        assert [name for name in names if not escapes(daemon, "solution", name)] == []
