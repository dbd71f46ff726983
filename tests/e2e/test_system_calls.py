"""The table of system calls, and ordinary programs that depend on it."""

import re
import subprocess
from collections import Counter

import pytest

from harness import REPO, SLOWDOWN, Daemon

TABLE = re.sub(r"#.*", "", (REPO / "runtimes" / "syscalls" / "program.yaml").read_text())
MACROS = subprocess.check_output(["g++", "-E", "-dM", "-x", "c", "-"],
                                 input="#include <asm/unistd.h>", text=True)
NUMBERS = {name: int(number) for name, number in re.findall(r"#define __NR_(\w+) (\d+)\n", MACROS)}


def listed_under(key):
    return re.findall(r"\b[a-z_][a-z0-9_]*", re.search(rf"^{key}:(.*?)^\w", TABLE, re.M | re.S)[1])


@pytest.fixture(scope="module")
def client():
    with Daemon() as daemon:
        daemon.bank.add("sum", time_limit_wall=60 * SLOWDOWN)
        yield daemon.start().client()


def output_of(client, code, lang="python3", stdin="x"):
    reply = client.run_test("sum", code, lang, stdin=stdin)
    assert reply["verdict"] == "OK", reply
    return reply["stdout"].strip()


def test_every_call_of_the_kernel_is_decided_once():
    decided = Counter(name for key in ("allow", "fail", "attack") for name in listed_under(key))
    decided.update(set(re.findall(r"call: (\w+)", TABLE)))
    assert len(NUMBERS) > 300 and {name: decided[name] for name in NUMBERS if decided[name] != 1} == {}


def test_no_harmless_call_ends_a_run(client):
    """Calls that the kernel has yet to get are among them, and arguments that no rule names."""
    failing = [NUMBERS[name] for name in listed_under("fail") if name in NUMBERS] + list(range(470, 500))
    odd = [(NUMBERS["fcntl"], 0, 1026), (NUMBERS["unshare"], 0x400, 0), (NUMBERS["prlimit64"], 0, 99)]
    code = (f"import ctypes\ncalls = [(number, 0, 0) for number in {failing}] + {odd}\n"
            "print([call for call in calls if ctypes.CDLL(None).syscall(*call, 0, 0, 0) != -1])")
    assert output_of(client, code) == "[]"


@pytest.mark.parametrize("name", [name for name in listed_under("attack") if name in NUMBERS][::4])
def test_an_attack_ends_the_run_by_name(client, name):
    code = f"import ctypes; ctypes.CDLL(None).syscall({NUMBERS[name]}, -1, 0, 0, 0, 0)"
    reply = client.run_test("sum", code, stdin="x")
    assert reply["verdict"] == "RE" and f"Forbidden system call: {name}" in str(reply)


PYTHON_PROGRAMS = {
    "passwd": "import getpass, grp, os, pwd\ngrp.getgrgid(os.getgid())\n"
              "assert pwd.getpwuid(os.getuid()).pw_dir == os.getcwd() and getpass.getuser()\nprint(3)",
    "forkserver": "import multiprocessing\nif __name__ == '__main__':\n"
                  "    print(multiprocessing.get_context('forkserver').Pool(1).apply(abs, [-3]))",
    "manager": "import multiprocessing\nif __name__ == '__main__':\n"
               "    print(multiprocessing.Manager().list([3])[0])",
    "sqlite": "import sqlite3\nbase = sqlite3.connect('a.db')\nbase.execute('pragma journal_mode=wal')\n"
              "base.execute('create table t as select 3')\n"
              "print(*base.execute('select * from t').fetchone())",
    "flock": "import fcntl\nfcntl.flock(first := open('a', 'w'), fcntl.LOCK_EX)\n"
             "try: fcntl.flock(open('a'), fcntl.LOCK_EX | fcntl.LOCK_NB)\nexcept BlockingIOError: print(3)",
    "datagrams": "import socket\na, b = socket.socketpair(type=socket.SOCK_DGRAM)\n"
                 "a.send(b'3')\nprint(int(b.recv(1)))",
    "libraries by name": "import ctypes\nfor name in 'stdc++.so.6', 'util.so.1', 'm.so.6':\n"
                         "    ctypes.CDLL('lib' + name)\nprint(3)",
    "a copied module": "import os, shutil\nopen(shutil.copy(os.__file__, 'mine.py'), 'a')\nprint(3)",
    "zones": "import datetime as d, time, zoneinfo\nassert time.timezone == 0\n"
             "print(zoneinfo.ZoneInfo('Asia/Qatar').utcoffset(d.datetime(2020, 1, 1)).seconds // 3600)",
    "compiled files": "import importlib.util as u, json, os\ncached = open(json.__cached__, 'rb').read(12)\n"
                      "assert int.from_bytes(cached[8:], 'little') == int(os.stat(json.__file__).st_mtime)\n"
                      "print(3)",
}


@pytest.mark.parametrize("name", PYTHON_PROGRAMS)
def test_an_ordinary_python_program_works(client, name):
    assert output_of(client, PYTHON_PROGRAMS[name]) == "3"


def test_cpp_has_a_locale_a_user_and_iconv(client):
    code = r"""
#include <iconv.h>
#include <locale.h>
#include <pwd.h>
#include <unistd.h>
#include <wchar.h>
int main() {
  wchar_t word[9] = {};
  setlocale(LC_ALL, "");
  wscanf(L"%8ls", word);
  wprintf(L"%zu %s %d", wcslen(word), getpwuid(getuid())->pw_name, iconv_open("GBK", "UTF-8") != (iconv_t)-1);
}"""
    assert output_of(client, code, "cpp", stdin="你好") == "2 judged 1"


@pytest.mark.heavy
def test_an_initialised_array_may_fill_the_memory_limit(client):
    code = '#include <stdio.h>\nint a[40000000] = {3};\nint main() { printf("%d", a[getchar() - 120]); }'
    assert output_of(client, code, "cpp") == "3"
