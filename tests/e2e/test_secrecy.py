"""What a run on hidden tests shares with the host and with runs whose output its author sees."""

import os
import subprocess
from pathlib import Path

import pytest

import host
from harness import NOBODY, SUM_PYTHON, Daemon, wait_until

# Every file that the program has mapped or could map, by device and inode.
INODES_PYTHON = """
import os
paths = [os.path.join(folder, name) for top in ("/usr", "/etc", "/dev", "/judged")
         for folder, _, names in os.walk(top) for name in names]
paths = sorted(path for path in paths if not os.path.islink(path))
devices = sorted({os.stat(path).st_dev for path in paths})
"""
OWN_IMAGE_CPP = """
#include <stdio.h>
#include <sys/stat.h>
int main() { struct stat s; stat("/proc/self/exe", &s); printf("%lu", s.st_ino); }
"""
WORDS = """
import ctypes, os, time
libc, long = ctypes.CDLL(None), ctypes.c_long
libc.mmap.restype = long
page = libc.mmap(long(0), long(4096), 1, 1, os.open(os.__file__, os.O_RDONLY), long(0))
futex = lambda word, *rest: libc.syscall(long(202), long(page + 4 * word), *rest)
"""
WAIT_ON_THE_INPUT = WORDS + "n = int(input())\nfutex(n, 0, ctypes.c_int.from_address(page + 4 * n), 0)\n"
WAKE_ALL = WORDS + "print(*[word for word in range(1024) if futex(word, 1, 1) > 0])\n"
LOCK_THE_INPUT = """
import fcntl, os, time
files = [open(path) for path in (os.__file__, "/dev/null")]
at = int(input())
for file in files: fcntl.lockf(file, fcntl.LOCK_SH, 1, at)
time.sleep(999)
"""
FIND_LOCKS = """
import fcntl, os, struct
query = struct.pack("hhqqi", fcntl.F_WRLCK, 0, 0, 0, 0)
for path in os.__file__, "/dev/null":
    kind, _, at, *_ = struct.unpack("hhqqi", fcntl.fcntl(open(path), fcntl.F_GETLK, query))
    if kind != fcntl.F_UNLCK: print(at)
"""


def in_shell(code):
    return subprocess.run(["/usr/bin/python3", "-c", code], user=NOBODY, group=NOBODY, extra_groups=[],
                          cwd="/", capture_output=True, text=True, check=True).stdout


def as_job(client, code, lang="python3"):
    client.call("put_files", fresh=True, files=[{"path": "1.in", "size": 0}, {"path": "1.ans", "size": 0}])
    reply = client.call("judge_job", problem={"time_limit_cpu": 60}, lang=lang, attachment=code.encode(),
                        keep_output=999)
    return reply["points"][0]["stdout"]


def sleeping_programs(daemon):
    """Those that have read their test and come to rest."""
    def rests(pid):
        try:
            position = Path(f"/proc/{pid}/fdinfo/0").read_text().split()[1]
            return position == "4" and Path(f"/proc/{pid}/syscall").read_text().split()[0] in ("202", "230")
        except host.GONE:
            return False
    return [pid for pid in host.sandboxed_programs(daemon) if rests(pid)]


@pytest.fixture
def secret(daemon):
    daemon.bank.add("secret", [("777\n", "")], time_limit_wall=600)
    return daemon


@pytest.mark.parametrize("sender, receiver", [(WAIT_ON_THE_INPUT, WAKE_ALL), (LOCK_THE_INPUT, FIND_LOCKS)],
                         ids=["futexes", "locks"])
def test_a_live_hidden_run_signals_to_nobody(secret, sender, receiver):
    secret.start().socket_client().begin("submit_code", problem_id="secret", code=sender, lang="python3")
    wait_until(lambda: sleeping_programs(secret), "the hidden run to wait")
    tried = secret.client(RUN_ID="other").run_test("sum", receiver, stdin="x")
    assert (tried["verdict"], tried["stdout"].strip()) == ("OK", "")
    assert as_job(secret.socket_client(), receiver).strip() == ""
    assert in_shell(receiver).strip() == ""


def test_each_kind_of_run_has_the_same_files_on_a_file_system_of_its_own(secret):
    code = INODES_PYTHON + "print(hash(tuple(paths)), *devices)"
    tried = secret.start().client().run_test("sum", code, stdin="x")["stdout"].split()
    job = as_job(secret.socket_client(), code).split()
    secret.socket_client().begin("submit_code", problem_id="secret", lang="python3",
                                 code="input(); import time; time.sleep(999)")
    [pid] = wait_until(lambda: sleeping_programs(secret), "the hidden run to wait")
    hidden = os.stat(f"/proc/{pid}/root/usr/bin").st_dev
    assert len(tried) == len(job) == 2 and tried[0] == job[0]
    assert len({int(tried[1]), int(job[1]), hidden, os.stat("/usr/bin").st_dev}) == 4


def test_a_cached_program_is_another_file_for_hidden_tests(daemon):
    daemon.bank.add("inode", [("", "")])
    client = daemon.start().client()
    inode = client.run_test("inode", OWN_IMAGE_CPP, "cpp", stdin="x")["stdout"]
    assert client.run_test("inode", OWN_IMAGE_CPP, "cpp", stdin="x")["stdout"] == inode
    (daemon.bank.data_dir / "inode" / "inode1.ans").write_text(inode)
    assert client.submit("inode", OWN_IMAGE_CPP, "cpp")["final_status"] == "WA"


def test_a_runs_trials_wait_for_its_hidden_tests_and_other_runs_do_not(secret):
    secret.start(workers=3).socket_client().begin("submit_code", problem_id="secret", lang="python3",
                                                  code="input(); import time; time.sleep(999)")
    [hidden] = wait_until(lambda: sleeping_programs(secret), "the hidden run to wait")
    own, admin = secret.socket_client(), secret.socket_client()
    own.begin("run_test", problem_id="sum", code=SUM_PYTHON, lang="python3")
    wait_until(lambda: admin.call("status")["waiting_tasks"] == 1, "the trial to be put off")
    assert secret.client(RUN_ID="other").run_test("sum", SUM_PYTHON)["verdict"] == "AC"
    assert admin.call("status")["waiting_tasks"] == 1
    os.kill(hidden, 9)
    assert own.result()["verdict"] == "AC"


def test_sysinfo_tells_only_the_hosts_total(client):
    code = "import os; print(os.sysconf('SC_PHYS_PAGES'), os.sysconf('SC_AVPHYS_PAGES'))"
    assert client.run_test("sum", code, stdin="x")["stdout"].split() == [str(os.sysconf("SC_PHYS_PAGES"))] * 2


def test_a_run_that_has_used_up_its_timers_leaves_its_neighbour_and_root_theirs(secret):
    make = ("import ctypes, time\ntimer = ctypes.byref(ctypes.c_long())\n"
            "made = sum(ctypes.CDLL(None).timer_create(1, None, timer) == 0 for _ in range(2000))\n")
    queued_for_root = int(host.status_of(os.getpid())["SigQ"].split("/")[0])
    secret.start().socket_client().begin("submit_code", problem_id="secret", lang="python3",
                                         code=make + "input(); time.sleep(999)")
    wait_until(lambda: sleeping_programs(secret), "the hidden run to wait")
    assert int(host.status_of(os.getpid())["SigQ"].split("/")[0]) < queued_for_root + 500
    made = secret.client(RUN_ID="other").run_test("sum", make + "print(made)", stdin="x")["stdout"]
    assert 1000 < int(made) <= 1024


def test_a_mount_that_cannot_be_copied_is_named():
    with Daemon("/var/tmp") as daemon:
        daemon.bank.add("sum")
        (daemon.root / "large").mkdir(0o755)
        with open(daemon.root / "large" / "file", "w") as file:
            file.truncate(600 << 20)
        daemon.start({"languages": {"python3": {"mounts": [str(daemon.root / "large")]}}})
        checks = daemon.socket_client().call("doctor")["checks"]
        for told in daemon.stderr, str([check for check in checks if check["level"] == "warning"]):
            assert f"shares {daemon.root}/large with the host" in told and "largest_copy_mb" in told


def test_supervisors_have_a_filter_and_add_no_load(daemon, client):
    assert client.submit("sum", SUM_PYTHON)["score"] == 100
    [launcher, *slots] = host.descendants(daemon.process.pid)

    def supervisors():
        return [status for pid in slots if int((status := host.status_of(pid)).get("CapPrm", "0"), 16)]
    wait_until(lambda: {(status["Seccomp"], status["State"][0]) for status in supervisors()} == {("2", "S")},
               "every keeper and init to rest under a filter")
    assert len(supervisors()) >= 2 and host.status_of(launcher)["Name"] == "judged-launcher"
