"""The levels of isolation: choosing one, living without root, and what must be the same at each.

test_verdicts.py and test_containment.py also run at every level.
"""

import contextlib
import itertools
import os
import signal
import stat
import subprocess
import threading

import pytest

import host
from harness import (BASE_ENV, LEVELS, NOBODY, ORDINARY_USER, PYTHON_ONLY, SLOWDOWN, SUM_PYTHON, Daemon,
                     as_user, public_programs, wait_until)
from small_disk import SmallDisk

LOWER_LEVELS = LEVELS[1:]
SMALL = {"memory_limit_kb": 64 << 10, "time_limit_cpu": SLOWDOWN, "time_limit_wall": 6 * SLOWDOWN}
MANY_SUBMITS = {"constraints": {"max_submits": {"iterative": 1000}}}


@pytest.fixture(scope="module")
def judges():
    with contextlib.ExitStack() as stack:
        daemons = {level: stack.enter_context(Daemon(isolation=level)) for level in LEVELS}
        for daemon in daemons.values():
            daemon.bank.add("sum", **SMALL)
            daemon.bank.add("one", [("1 2\n", "3\n")], **SMALL)
            daemon.start({**PYTHON_ONLY, **MANY_SUBMITS})
        yield daemons


def run(daemon, code, **caller):
    return daemon.socket_client(**caller).run_test("sum", code, stdin="1 2\n")


@pytest.mark.parametrize("level", LEVELS)
def test_status_names_the_level(judges, level, ctl):
    ctl.env["JUDGED_SOCKET"] = str(judges[level].socket)
    status = ctl.json("status")
    assert (status["isolation"], status["uses_own_uids"]) == (level, level == "full")
    assert any(line.split()[:2] in (["Isolation", level], ["Isolation", level + ","])
               for line in ctl.text("status").splitlines())


def test_without_root_the_defaults_are_the_users_own():
    with Daemon(isolation="user") as daemon:
        home, runtime = daemon.root, daemon.root / "run"
        runtime.mkdir()
        os.chown(runtime, ORDINARY_USER, ORDINARY_USER)
        daemon.bank.add("sum")
        (home / "data/judged").mkdir(parents=True)
        daemon.bank.folder.rename(home / "data/judged/bank")
        daemon.socket = runtime / "judged/judged.sock"
        variables = {"HOME": str(home), "XDG_RUNTIME_DIR": str(runtime), "XDG_DATA_HOME": str(home / "data")}
        daemon.start(flags=[], env=variables)
        status = subprocess.check_output([*as_user(ORDINARY_USER), public_programs() / "judgectl", "status"],
                                         env={**BASE_ENV, **variables}, text=True)
        assert f"{home}/.local/state/judged/state" in status and "user" in status
        assert stat.S_IMODE(daemon.socket.stat().st_mode) == 0o600
        assert stat.S_IMODE((home / ".local/state/judged/state").stat().st_mode) == 0o700
        client = daemon.client(user=ORDINARY_USER, program=public_programs() / "judge-mcp", **variables,
                               JUDGED_SOCKET=None)
        assert client.submit("sum", SUM_PYTHON)["score"] == 100
        daemon.socket.chmod(0o666)
        stranger = daemon.client(user=NOBODY, program=public_programs() / "judge-mcp")
        assert "group" in stranger.refusal("list_problems")


def refusal_of(daemon, flags, wrapper=(), env=None):
    daemon.launch(flags, env, wrapper)
    assert daemon.wait_for_start_or_exit() == 2
    return daemon.stderr


def test_a_level_that_cannot_be_had_says_why_and_names_the_next():
    # In a user namespace of the test's own, which may have no other in it.
    no_namespaces = ["unshare", "--map-root-user", "sh", "-c",
                     'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"', "-"]
    with Daemon(isolation="user") as daemon:
        flags = daemon.flags(PYTHON_ONLY)
        level = flags.index("--isolation") + 1
        message = refusal_of(daemon, flags, no_namespaces)
        assert "max_user_namespaces" in message and "--isolation landlock" in message
        flags[level] = "full"
        message = refusal_of(daemon, flags)
        assert "sudo " in message and "--isolation user" in message
        flags[level] = "landlock"
        message = refusal_of(daemon, flags, env={"TMPDIR": "/usr/sbin"})
        assert "TMPDIR" in message and "no weaker level" in message
        flags[level] = "none"
        assert "landlock" in refusal_of(daemon, flags)
        assert "HOME" in refusal_of(daemon, [])


def test_the_config_names_a_level_and_root_gives_each_slot_a_uid_at_landlock(daemon):
    daemon.start({**PYTHON_ONLY, "sandbox": {"isolation": "Landlock", "accept_shared_files": True}})
    assert daemon.socket_client().call("status")["isolation"] == "landlock"
    name, uid = run(daemon, "import os, pwd; print(*pwd.getpwuid(os.getuid())[0:3:2])")["stdout"].split()
    assert name == "judged" and int(uid) >= 1_900_000_000


def test_root_may_hand_the_level_user_to_a_service_user():
    with Daemon(isolation="user", as_root=True) as daemon:
        daemon.program = public_programs() / "judged"
        daemon.bank.add("sum")
        daemon.start({**PYTHON_ONLY, "user": "nobody"})
        assert daemon.client().submit("sum", SUM_PYTHON)["score"] == 100
        owners = {host.status_of(pid).get("Uid", f"{NOBODY}").split()[0]
                  for pid in host.descendants(daemon.process.pid)}
        assert owners == {str(NOBODY)}


def test_at_landlock_run_test_is_refused_until_the_config_accepts_shared_files():
    with Daemon(isolation="landlock") as daemon:
        daemon.bank.add("sum")
        client = daemon.start({**PYTHON_ONLY, "sandbox": {"accept_shared_files": False}}).client()
        refusal = client.refusal("run_test", problem_id="sum", code=SUM_PYTHON, lang="python3")
        assert "accept_shared_files" in refusal
        assert client.submit("sum", SUM_PYTHON)["score"] == 100


# Each is the body of a function, whose value or error must be the same at every level.
DEEDS = {
    "files in each folder": """
        return [(Path(top, 'a').write_text('xy'), Path(top, 'a').read_text(), os.listdir(top).count('a'))
                for top in ('.', '/tmp', '/dev/shm')], open('/workspace/a').read()""",
    "a tree": """
        os.makedirs('/tmp/a/b/c'); Path('/tmp/a/b/f').write_text('1'); shutil.copytree('/tmp/a', 'copy')
        os.rename('copy/b', '/workspace/moved'); shutil.rmtree('/tmp/a')
        return sorted(map(str, Path('.').rglob('*'))), os.listdir('/tmp')""",
    "links": """
        Path('/tmp/f').write_text('1'); os.symlink('/tmp/f', 'soft'); os.link('/tmp/f', '/tmp/hard')
        os.symlink('../tmp', 'up'); os.symlink('loop', 'loop')
        return (open('soft').read(), os.readlink('soft'), os.stat('up/hard').st_nlink, os.path.islink('up'),
                errno_of(open, 'loop'), errno_of(os.open, 'soft', os.O_NOFOLLOW))""",
    "modes, times and sizes": """
        Path('f').write_text('1234'); os.chmod('f', 0o640); os.utime('f', (1, 2)); before = os.stat('f')
        os.truncate('f', 1); os.fchmod(os.open('f', 0), 0o600)
        with open('f', 'a') as file: file.write('x')
        return before.st_mode, before.st_mtime, os.stat('f').st_mode, open('f').read()""",
    "errors": """
        Path('f').touch()
        return [errno_of(*call) for call in [
            (os.mkdir, '/tmp'), (os.mkdir, '/new'), (open, '/etc/passwd', 'w'), (open, '/etc/shadow'),
            (os.stat, 'f/x'), (os.stat, 'f/'), (open, 'f', 'x'), (os.stat, ''), (os.stat, 'x' * 5000),
            (os.rmdir, 'none'), (os.fstat, 77), (os.chmod, '/etc/passwd', 0o777), (os.fchmod, 0, 0o777)]]""",
    "the root": "return [sorted(os.listdir(top)) for top in ('/', '/etc', '/usr/bin', '/dev')]",
    "what is left out": "return [not importlib.util.find_spec(name) for name in ('test', 'pytest', 'json')]",
    "temporary files": """
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
            os.chdir(folder); file.write(b'1'); file.seek(0); Path('here').touch()
            return file.read(), os.listdir(os.path.realpath(folder, strict=True))""",
    "temporary files that are gone take no room": """
        for _ in range(8):
            with tempfile.TemporaryFile() as file: file.write(bytes(10 << 20)); time.sleep(0.01)""",
    "its own process": """
        return (open('/dev/stdin').read(), 'VmRSS' in open('/proc/self/status').read(),
                len(os.listdir('/proc/self/task')), open('/dev/null', 'w').write('x'))""",
    "its user": "import grp, pwd; return pwd.getpwuid(os.getuid())[0], grp.getgrgid(os.getgid())[0]",
    "a database": """
        import sqlite3
        with sqlite3.connect('/tmp/db') as db: db.execute('create table t as select 1')
        return list(db.execute('select * from t'))""",
    "worker processes": """
        import multiprocessing
        with multiprocessing.Pool(3) as pool, multiprocessing.Manager() as manager:
            return pool.map(abs, [-1, -2]), manager.list([1])[0]""",
    "forks share their memory": """
        held = b'x' * (24 << 20)
        children = [os.fork() or (time.sleep(0.1), os._exit(0)) for _ in range(4)]
        return [os.waitpid(child, 0)[1] for child in children]""",
    "a second program does not double the first": """
        held = b'x' * (36 << 20)
        return {subprocess.run([sys.executable, '-S', '-c', 'print(1)'], capture_output=True).stdout
                for _ in range(5)}""",
    "signals among its own": """
        child = subprocess.Popen([sys.executable, '-S', '-c', 'input()'], stdin=-1, start_new_session=True)
        os.killpg(child.pid, 15)
        return child.wait(), errno_of(os.kill, os.getpid(), 0)""",
    "a group whose leader has gone": """
        child = subprocess.Popen([sys.executable, '-S', '-c', 'import os, time; os.fork() or time.sleep(9)'],
                                 start_new_session=True)
        return child.wait(), errno_of(os.killpg, child.pid, 9)""",
    "socket pairs that are closed take no room": """
        import socket
        for _ in range(2200): [end.close() for end in socket.socketpair()]""",
    "forks share a mapping": """
        import mmap
        shared = mmap.mmap(-1, 200 << 20); [shared.write(bytes(1 << 20)) for _ in range(20)]
        children = [os.fork() or (shared.find(b'x', 0, 20 << 20), time.sleep(0.1), os._exit(0))
                    for _ in range(4)]
        return [os.waitpid(child, 0)[1] for child in children]""",
    "asyncio and many threads in turn": """
        import asyncio, threading
        for _ in range(300):
            thread = threading.Thread(); thread.start(); thread.join()
        return asyncio.run(asyncio.sleep(0, 1))""",
}


@pytest.mark.parametrize("name", DEEDS)
def test_a_program_finds_the_same_at_every_level(judges, name):
    code = ("import importlib.util, os, shutil, subprocess, sys, tempfile, time\nfrom pathlib import Path\n"
            "def errno_of(call, *arguments):\n    try: call(*arguments)\n"
            "    except OSError as error: return error.errno\n"
            f"def deed():\n        {DEEDS[name].strip()}\nprint(deed())\n")
    replies = {level: run(daemon, code) for level, daemon in judges.items()}
    for level, reply in replies.items():
        assert (level, reply["verdict"], reply["stdout"]) == (level, "OK", replies["full"]["stdout"]), reply


@pytest.mark.parametrize("level", LOWER_LEVELS)
def test_the_waiting_interpreter_serves_every_level(judges, level):
    # A fork has its interpreter's addresses, and a fresh start has new ones.
    addresses = [run(judges[level], "print(id(object()), id(print))")["stdout"] for _ in range(8)]
    assert len(set(addresses)) < len(addresses)


BOMBS = {
    "forks": ("import os\nwhile True:\n    try: os.fork(); os.setsid()\n    except OSError: pass", "TLE MLE"),
    "threads": ("import _thread, time\nwhile True: _thread.start_new_thread(time.sleep, (9,))", "RE"),
    "memory": ("held = []\nwhile True: held.append(b'x' * (1 << 20))", "MLE"),
    "memory of forks": ("import os\nfor _ in range(3): os.fork()\nheld = b'x' * (30 << 20)\nwhile True: pass",
                        "MLE"),
    "memory of a thread whose leader has gone": (
        "import _thread, ctypes, time\n"
        "def hog(): time.sleep(0.1); held = b'x' * (200 << 20); time.sleep(9)\n"
        "_thread.start_new_thread(hog, ())\nctypes.CDLL(None).pthread_exit(0)", "MLE"),
    "shared memory that it drops": (
        "import mmap\nheld = []\nfor _ in range(100):\n    held.append(mmap.mmap(-1, 16 << 20))\n"
        "    held[-1].write(bytes(1 << 20)); held[-1].madvise(mmap.MADV_DONTNEED)", "MLE"),
    "memory of a fork, after a vfork": (
        "import os, subprocess, sys, time\nsubprocess.run([sys.executable, '-S', '-c', ''])\nos.fork()\n"
        "held = b'x' * (40 << 20); time.sleep(0.3)", "MLE"),
    "descriptors in flight": (
        "import socket, time\nends = socket.socketpair()\n"
        "for _ in range(6): socket.send_fds(ends[0], [b'x'], [0] * 200)\ntime.sleep(1.5)", "OK RE"),
    "a file": ("file = open('/tmp/big', 'wb')\nwhile True: file.write(bytes(1 << 20))", "MLE"),
    "deleted files": ("import os\nfor n in range(99):\n    file = os.open('f', os.O_WRONLY | os.O_CREAT)\n"
                      "    os.unlink('f'); os.write(file, bytes(4 << 20))", "MLE"),
    "deep folders that it locks": (
        "import os\nfor _ in range(200): os.mkdir('d'); os.chdir('d')\n"
        "for _ in range(200): os.chdir('..'); os.chmod('d', 0)\nraise SystemExit(1)", "RE"),
    "children that nobody waits for": (
        "import os, signal, time\nsignal.signal(signal.SIGCHLD, signal.SIG_IGN)\nwhile True:\n"
        "    end, held = os.pipe()\n    if not os.fork():\n        while time.process_time() < 0.1: pass\n"
        "        os._exit(0)\n    os.close(held); os.read(end, 1)", "TLE"),
}


@pytest.mark.parametrize("level", LOWER_LEVELS)
@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_gets_its_verdict_and_changes_no_neighbours(judges, level, name):
    daemon, (code, verdicts), replies = judges[level], BOMBS[name], []
    bomb = threading.Thread(target=lambda: replies.append(run(daemon, code, run_id="bomb")))
    bomb.start()
    neighbour = daemon.socket_client()
    needs_all = "import os\nopen('/tmp/f', 'w'); held = b'x' * (20 << 20); os.fork() or os._exit(0)\n"
    for turn in itertools.count():
        assert neighbour.submit("one", f"{needs_all}{SUM_PYTHON}# {name} {turn}")["final_status"] == "AC"
        bomb.join(0.3)
        if not bomb.is_alive():
            break
    assert replies[0]["verdict"] in verdicts.split(), replies
    # The time in which init refuses a fork is not the program's.
    assert name == "forks" or "wall" not in replies[0].get("detail", ""), replies
    wait_until(lambda: not host.sandboxed_programs(daemon), "the bomb's processes to die")


@pytest.mark.parametrize("level", LOWER_LEVELS)
def test_a_mapping_that_is_filled_at_once_is_stopped_early(judges, level):
    code = ("import _thread, mmap, os, time\nos.fork() or time.sleep(5)\n"
            "def churn():\n    while True: mmap.mmap(-1, 4096, mmap.MAP_PRIVATE).close()\n"
            "_thread.start_new_thread(churn, ()); time.sleep(0.05)\n"
            "mmap.mmap(-1, 1500 << 20, mmap.MAP_PRIVATE | mmap.MAP_POPULATE); print('filled', flush=True)")
    reply = run(judges[level], code)
    assert (reply["verdict"], reply["stdout"]) == ("MLE", "")


@pytest.mark.parametrize("level", LOWER_LEVELS)
def test_a_hard_limit_on_the_stack_must_leave_a_gibibyte(level):
    with Daemon(isolation=level) as daemon:
        daemon.bank.add("sum")
        flags = daemon.flags(PYTHON_ONLY)
        assert "1 GiB" in refusal_of(daemon, flags, ["prlimit", f"--stack={64 << 20}"])
        daemon.launch(flags, None, ["prlimit", f"--stack={8 << 20}:{1 << 30}"])
        assert daemon.wait_for_start_or_exit() is None
        assert daemon.client().submit("sum", SUM_PYTHON)["score"] == 100


def test_at_landlock_a_full_disk_is_no_programs_verdict():
    with Daemon(isolation="landlock") as daemon, SmallDisk(daemon.root / "scratch") as disk:
        (daemon.root / "scratch").chmod(0o1777)
        daemon.bank.add("sum")
        client = daemon.start(PYTHON_ONLY, env={"TMPDIR": str(daemon.root / "scratch")}).client()
        writer = "open('/tmp/f', 'w').write('x' * (1 << 20))\n" + SUM_PYTHON
        assert client.submit("sum", writer)["score"] == 100
        disk.fill(but_pages=8)
        assert client.submit("sum", writer + "# full")["machine_failure"]
        disk.free()
        assert client.submit("sum", writer + "# free")["score"] == 100


@pytest.mark.parametrize("victim", ["daemon", "launcher", "keepers"])
def test_at_landlock_nothing_outlives_a_killed_supervisor(victim):
    with Daemon(isolation="landlock") as daemon:
        daemon.bank.add("sum", time_limit_wall=300)
        scratch = daemon.root / "scratch"
        scratch.mkdir()
        scratch.chmod(0o1777)
        daemon.start(PYTHON_ONLY, env={"TMPDIR": str(scratch)})
        code = "import os, time\nos.fork(); os.fork() or os.setsid(); time.sleep(300)"
        daemon.socket_client().begin("run_test", problem_id="sum", code=code, lang="python3", stdin="x")
        wait_until(lambda: len(host.sandboxed_programs(daemon)) == 4, "the forks")
        traces = host.Traces()
        traces.note(host.sandboxed_programs(daemon))
        [launcher] = host.children(daemon.process.pid)
        keepers = host.children(launcher)
        for pid in {"daemon": [daemon.process.pid], "launcher": [launcher], "keepers": keepers}[victim]:
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not traces.live_processes(), "the programs to die")
        traces.note([launcher, *keepers])
        daemon.kill()
        wait_until(lambda: not traces.live_processes(), "the supervisors to die")
        daemon.start(PYTHON_ONLY, env={"TMPDIR": str(scratch)}).stop()
        assert list(scratch.iterdir()) == []
