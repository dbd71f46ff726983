"""Real programs and the verdicts that they earn. This file also runs in the cgroup v2 guest.

The guest is slow, so it takes only the cases with heavy=False: one for each verdict, and one for each thing
that a cgroup measures or enforces.

Most programs use C headers, which compile many times faster than the C++ ones.
"""

import os
import re
from dataclasses import dataclass, field

import pytest

import host
from harness import LEVELS, SKIP_HEAVY, SLOWDOWN, SUM_PYTHON, Daemon, wait_until

MB = 1024  # replies count memory in KB
IS_X86 = os.uname().machine == "x86_64"

PRELUDE = r"""
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
void spin() { for (volatile unsigned n = 0;; n = n + 1) {} }
void burn(double seconds) {
  for (timespec t{}; t.tv_sec + t.tv_nsec / 1e9 < seconds;) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
}
void touch(volatile char* bytes, size_t size) { for (size_t i = 0; i < size; i += 4096) bytes[i] = 1; }
char* use_kb(size_t kb) { char* bytes = (char*)malloc(kb << 10); touch(bytes, kb << 10); return bytes; }
char* use_mb(size_t mb) { return use_kb(mb << 10); }
void write_mb(int fd, long mb) {
  static char spaces[1 << 16];
  memset(spaces, ' ', sizeof spaces);
  for (long i = 0; i < mb * 16; ++i) write(fd, spaces, sizeof spaces);
}
void write_file(const char* path, long mb) { write_mb(open(path, O_WRONLY | O_CREAT, 0600), mb); }
void in_threads(int count, void* (*job)(void*)) {
  pthread_t threads[16];
  for (int i = 0; i < count; ++i) assert(pthread_create(threads + i, 0, job, 0) == 0);
  for (int i = 0; i < count; ++i) pthread_join(threads[i], 0);
}
"""


@dataclass
class Case:
    """By default the input is `1 2` and the answer `3`."""

    name: str
    verdict: str  # alternatives are joined by "|"
    lang: str
    code: str
    given: object = "1 2\n"
    answer: object = "3\n"
    points: int = 1
    problem: dict = field(default_factory=dict)
    memory: tuple = None  # bounds on the reported figure
    min_time: float = 0
    shows: dict = None  # if set, the case goes through run_test, whose fields must match these patterns
    heavy: bool = True

    @property
    def problem_id(self):
        return re.sub(r"\W+", "_", self.name)


def cpp(name, verdict, body, before="", **more):
    return Case(name, verdict, "cpp", f"{PRELUDE}{before}\nint main() {{\n{body}\n}}\n", **more)


def python(name, verdict, code, **more):
    return Case(name, verdict, "python3", code + "\n", **more)


CHECKED_OUTPUT = [
    cpp("right answer", "AC", 'int a, b; scanf("%d %d", &a, &b); printf("%d\\n", a + b);', heavy=False),
    cpp("wrong answer", "WA", 'puts("4");'),
    python("no output", "WA", "pass", heavy=False),
    python("output that is not UTF-8", "WA", r"import os; os.write(1, b'\xc3\x28\xff\0')",
           shows={"stdout": r"\("}),
]

DIAGNOSTICS_FLOOD = "#define A int = ;\n" + "".join(
    f"#define {outer} {f'{inner} ' * 10}\n" for inner, outer in zip("ABC", "BCD")) + "D D"

COMPILE_ERRORS = [
    cpp("syntax error", "CE", "undeclared_name;", shows={"compile_output": "undeclared_name"}),
    Case("no main", "CE", "cpp", "int f() { return 0; }\n", shows={"compile_output": "main"}),
    Case("the default standard is C++14", "CE", "cpp",
         'static_assert(__cplusplus != 201402, "is fourteen");\nint main() {}\n',
         shows={"compile_output": "is fourteen"}),
    cpp("global out of the code's reach", "CE", "huge[getchar()] = 1;",
        f"volatile char huge[{2 if IS_X86 else 4}ul << 30];"),
    Case("diagnostics flood", "CE", "cpp", DIAGNOSTICS_FLOOD, shows={"compile_output": "error"}),
    Case("diagnostics that are not UTF-8", "CE", "cpp", r'#pragma GCC error "odd \xc3\x28\xff"',
         shows={"compile_output": "odd"}),
    Case("endless include", "CE", "cpp", '#include "/dev/zero"\n'),
    python("Python syntax error", "CE", "print(3", shows={"compile_output": "SyntaxError"}),
    python("Python error after parsing", "CE", "print(3)\nreturn"),
    python("Python source with a null byte", "CE", "print(3)\0"),
    python("SyntaxError at run time", "RE", "eval('(')"),
]

OUTPUT_SIZES = [
    cpp("endless output", "OLE", "for (;;) write_mb(1, 1);", heavy=False),
    cpp("output just under the cap", "AC", 'write_mb(1, 63); puts("3");', memory=(1, 8 * MB)),
    cpp("the cap is twice a large answer", "AC", 'write_mb(1, 79); puts("3");',
        answer=b"3" + b" " * (40 << 20)),
    cpp("OLE outranks RE", "OLE", "signal(SIGPIPE, SIG_IGN); write_mb(1, 300); abort();"),
    cpp("flood on standard error", "AC", 'write_mb(2, 100); puts("3");', memory=(1, 8 * MB)),
    python("a megabyte of tokens", "AC", "print(*range(200000))", answer="\n".join(map(str, range(200000)))),
]

HALF_SECOND = {"time_limit_cpu": 0.5, "time_limit_wall": 30 * SLOWDOWN}
SHORT_WALL = {"time_limit_cpu": 0.5, "time_limit_wall": 0.6}
FOUR_THREADS = 'in_threads(4, [](void*) -> void* { burn(0.2); return 0; }); puts("3");'

TIME = [
    cpp("endless loop", "TLE", "spin();", problem=HALF_SECOND, min_time=0.54, shows={"detail": "CPU"},
        heavy=False),
    cpp("endless sleep", "TLE", "pause();", problem=SHORT_WALL, shows={"detail": "(?i)wall"}, heavy=False),
    cpp("time of threads is reported", "AC", FOUR_THREADS, min_time=0.79, heavy=False),
    cpp("time of threads is limited", "TLE", FOUR_THREADS, problem=HALF_SECOND),
    # Nobody reaps these children, so only the cgroup sees their time.
    cpp("time of children is limited", "TLE",
        "int ends[2]; pipe(ends); for (int i = 0; i < 4; ++i) if (!fork()) { burn(0.2); _exit(0); }\n"
        'close(ends[1]); char byte; read(ends[0], &byte, 1); puts("3");', problem=HALF_SECOND, heavy=False),
    cpp("ignored signals and closed streams", "TLE",
        'puts("3"); fclose(stdout); close(2); for (int n = 1; n < 65; ++n) signal(n, SIG_IGN); spin();',
        problem=HALF_SECOND),
    cpp("TLE outranks RE", "TLE", "burn(0.52); return 1;", problem=HALF_SECOND),
    python("sleep is not CPU time", "AC", f"import time; time.sleep({0.6 * SLOWDOWN ** 0.5}); print(3)",
           problem={"time_limit_cpu": 0.5 * SLOWDOWN ** 0.5, "time_limit_wall": 30 * SLOWDOWN}),
    python("Python endless loop", "TLE", "while True: pass", problem=HALF_SECOND),
]

CRASHES = [
    cpp("right answer then exit 3", "RE", 'puts("3"); return 3;', shows={"exit_code": "^3$"}),
    cpp("exit 137 is no MLE", "RE", "return 137;", shows={"exit_code": "^137$"}),
    cpp("SIGKILL is no MLE", "RE", 'raise(SIGKILL); puts("3");', shows={"signal": "^SIGKILL$"}, heavy=False),
    cpp("null pointer", "RE", "*(volatile int*)0 = 1;", shows={"signal": "^SIGSEGV$"}),
    cpp("failed assertion", "RE", "assert(0);", shows={"signal": "^SIGABRT$", "stderr": "Assertion"}),
    cpp("other exception", "RE", "throw 1;"),
    cpp("forbidden system call", "RE", 'syscall(SYS_ptrace, 0, 0, 0, 0); puts("3");',
        shows={"detail": "ptrace"}, heavy=False),
    cpp("forbidden system call in a thread", "RE",
        'in_threads(1, [](void*) -> void* { syscall(SYS_ptrace, 0, 0, 0, 0); return 0; }); puts("3");'),
    python("Python exception", "RE", "print(3)\n[][0]", shows={"stderr": "IndexError", "exit_code": "^1$"}),
    python("Python exit status", "RE", "print(3)\nraise SystemExit(7)", shows={"exit_code": "^7$"}),
    python("Python recursion error", "RE", "def f(): f()\nf()"),
    python("MemoryError as mere words", "AC", "import sys; print('MemoryError', file=sys.stderr); print(3)"),
]

ENVIRONMENT = [
    cpp("input is a seekable read-only file", "AC", r"""
        struct stat info;
        assert(fstat(0, &info) == 0 && S_ISREG(info.st_mode) && info.st_size == 4);
        assert(write(0, "x", 1) < 0 && open("/dev/stdin", O_WRONLY) < 0);
        char second;
        assert(lseek(0, 2, SEEK_SET) == 2 && read(0, &second, 1) == 1);
        const char* mapped = (char*)mmap(0, 4, PROT_READ, MAP_PRIVATE, 0, 0);
        printf("%d\n", mapped[0] - '0' + second - '0');""", "#include <sys/stat.h>"),
    cpp("socket fails with an error", "AC", 'if (socket(AF_INET, SOCK_STREAM, 0) < 0) puts("3");',
        "#include <sys/socket.h>"),
    cpp("processes are bounded", "AC",
        'for (int n = 0; n < 500; ++n) { int pid = fork(); if (!pid) pause(); if (pid < 0) break;\n'
        '  if (n == 499) return 1; } puts("3");', heavy=False),
    cpp("dynamic linking", "AC", 'std::string text(getauxval(AT_BASE) ? "3" : "static"); puts(text.c_str());',
        "#include <string>\n#include <sys/auxv.h>", problem={"compiler_options": "-O2 -std=c++14"}),
    Case("a problem's options replace the default", "AC", "cpp",
         '#include <stdio.h>\n#ifndef __OPTIMIZE__\nint main() { printf("%ld", __cplusplus); }\n#endif\n',
         answer="201703", problem={"compiler_options": "-std=c++17 -static"}),
    cpp("char is signed", "AC",
        'int n = 0; for (char c; (c = getchar()) != EOF && n < 9;) ++n; printf("%d", n);', answer="4"),
    cpp("a product is rounded before it is added", "AC",
        'volatile double x = 0.1, y = 0.1; double a = x, b = y; printf("%g", a * a - b * b);', answer="0"),
    Case("the whole C++ library", "AC", "cpp",
         "#include <bits/stdc++.h>\nint main() { int a, b; std::cin >> a >> b; std::random_device{}();\n"
         "  std::cout << std::async(std::launch::async, [=] { return a + b; }).get() << std::endl; }\n"),
    python("Python is __main__ and has exit", "AC", "if __name__ == '__main__': print(3)\nexit()\nprint(4)"),
    python("Python opens its input", "AC",
           "print(int(open('/dev/stdin').read().split()[0]) + int(open(0).read().split()[1]))", heavy=False),
    python("Python opens its output", "AC", "with open('/dev/stdout', 'w') as out: out.write('3')"),
    python("Python's standard library", "AC",
           "import array, bisect, collections, dataclasses, datetime, decimal, fractions, functools\n"
           "import hashlib, heapq, itertools, json, math, random, re, statistics, string, typing, zlib\n"
           "random.seed(); datetime.datetime.now(); hashlib.sha256(b''); print(decimal.Decimal(9).sqrt())"),
    python("Python ends in order", "AC",
           "import atexit, threading, time\n"
           "class Last:\n    def __del__(self): print('finaliser')\n"
           "last = Last()\natexit.register(print, 'atexit')\n"
           "threading.Thread(target=lambda: (time.sleep(0.1), print('thread'))).start()",
           answer="thread atexit finaliser"),
    python("Python flushes files left open", "AC", "out = open(1, 'w', closefd=False)\nout.write('3')"),
    python("Python streams are UTF-8", "AC", "word = input()\nprint(len(word), word[::-1])",
           given="评测é\n", answer="3 é测评\n"),
    python("Python integers of any length", "AC", "print(int(input()) + 1)",
           given="9" * 10000, answer="1" + "0" * 10000),
    python("Python recursion on a thread's large stack", "AC",
           "import sys, threading\nsys.setrecursionlimit(10 ** 6)\nthreading.stack_size(1 << 29)\n"
           "def depth(n): return depth(n - 1) + 1 if n else 0\n"
           "threading.Thread(target=lambda: print(depth(100000))).start()", answer="100000"),
    python("no file passes between points", "AC",
           "for path in ('left', '/tmp/left', '/dev/shm/left'): open(path, 'x').close()\nprint(3)", points=5),
]

SHOW_INPUT = "import sys; print(sys.stdin.buffer.read().hex())"
WINDOWS_TEXT = b"\xef\xbb\xbfa b\r\n\r\nc\r\n"
PRINT_WINDOWS_TEXT = f"import os; os.write(1, {WINDOWS_TEXT!r})"

TEST_DATA = [
    python("input is normalised", "AC", SHOW_INPUT, given=WINDOWS_TEXT, answer=b"a b\n\nc\n".hex()),
    python("a sample is normalised", "AC", SHOW_INPUT, given=WINDOWS_TEXT, answer=b"a b\n\nc\n".hex(),
           shows={}),
    python("the answer is normalised", "AC", r"print('a b\n\nc')", answer=WINDOWS_TEXT,
           problem={"checker": "exact"}),
    python("CRLF at every buffer boundary", "AC", r"import sys; print(sys.stdin.buffer.read().count(b'\r'))",
           given=b"x\r\n" * 300000, answer="0"),
    python("binary input is untouched", "AC", SHOW_INPUT, given=WINDOWS_TEXT + b"\0\xff",
           answer=WINDOWS_TEXT.hex() + "00ff", problem={"binary": True}),
    python("a binary answer is untouched", "AC", PRINT_WINDOWS_TEXT, answer=WINDOWS_TEXT,
           problem={"binary": True, "checker": "exact"}),
    python("empty input and answer", "AC", "import sys; sys.stdout.write(sys.stdin.read())",
           given="", answer=""),
]


def limited(case):
    """Gives a case 32 MB, which is quick to fill."""
    case.problem = {"memory_limit_kb": 32 * MB, **case.problem}
    return case


RECURSE = ("int depth(int n) { volatile char frame[200]; frame[0] = 1;\n"
           "  if (!n) return 0;\n  int below = depth(n - 1); return below + frame[0]; }")
SMALL = (1, 8 * MB)

FILED = {"answer": "", "problem": {"io_mode": "file", "output_file": "a.out"}}
MEMORY = [limited(case) for case in [
    cpp("just under the limit", "AC", 'use_mb(29); usleep(200000); puts("3");', memory=(29 * MB, 32 * MB),
        heavy=False),
    cpp("just over the limit", "MLE", 'use_kb(32 * 1024 + 128); puts("3");', heavy=False),
    cpp("far over the limit", "MLE", "for (;;) use_mb(1);", shows={"detail": "(?i)memory"}),
    cpp("over the limit and then freed", "MLE", 'free(use_kb(32 * 1024 + 128)); puts("3");'),
    cpp("memory of threads is summed", "MLE",
        'in_threads(4, [](void*) -> void* { return use_mb(12); }); puts("3");'),
    cpp("memory of children is summed", "MLE",
        "for (int i = 0; i < 4; ++i) {\n"
        "  int ends[2]; pipe(ends); if (!fork()) { use_mb(12); close(ends[1]); pause(); }\n"
        '  close(ends[1]); char byte; read(ends[0], &byte, 1); }\nputs("3");', heavy=False),
    cpp("MLE outranks TLE", "MLE", "if (!fork()) use_mb(64); wait(0); spin();",
        problem={"time_limit_cpu": 0.5 * SLOWDOWN ** 0.5, "time_limit_wall": 30 * SLOWDOWN}),
    cpp("files count", "MLE",
        'write_file("a", 9); write_file("/tmp/b", 9); write_file("/dev/shm/c", 9); use_mb(9); puts("3");',
        heavy=False),
    cpp("an output file does not count", "AC", 'use_mb(20); write_file("a.out", 30); usleep(50000);', **FILED,
        memory=(20 * MB, 24 * MB), heavy=False),
    cpp("an output file hides no earlier peak", "MLE",
        'char* bytes = use_mb(40); usleep(50000); free(bytes); write_file("a.out", 30);',
        **FILED, heavy=False),
    cpp("a hole in an output file hides nothing", "MLE",
        'ftruncate(creat("a.out", 0600), 30 << 20); use_mb(40); usleep(50000);', **FILED),
    cpp("an output file is no scratch space", "MLE",
        'write_file("a.out", 40); usleep(50000); truncate("a.out", 0);', **FILED),
    cpp("reserved space does not count", "AC",
        'touch(global, 1); touch((char*)malloc(512 << 20), 1); puts("3");', "char global[600 << 20];",
        memory=SMALL),
    cpp("global far over the limit", "MLE", "touch(global, sizeof global);", "char global[1500 << 20];"),
    # Linked dynamically: the static C library cannot address the end of such an image.
    cpp("image too large to load", "MLE", "touch(global, sizeof global);", "char global[1ul << 44];",
        problem={"compiler_options": "-O2 -mcmodel=" + ("medium" if IS_X86 else "large -fno-pie -no-pie")}),
    cpp("bad_alloc", "MLE", "touch(new char[1ul << 46], 1ul << 46);"),
    cpp("input does not count", "AC",
        'static char block[1 << 16]; long total = 0, n;\n'
        'while ((n = read(0, block, sizeof block)) > 0) total += n;\nprintf("%ld", total >> 20);',
        given=b"1234567\n" * (5 << 20), answer="40", memory=SMALL, heavy=False),
    cpp("the stack grows to the limit", "AC", 'printf("%d", depth(110000));', RECURSE, answer="110000",
        memory=(20 * MB, 32 * MB)),
    cpp("the stack cannot pass the limit", "MLE|RE", 'printf("%d", depth(1000000));', RECURSE,
        answer="1000000"),
    python("Python's files do not count", "AC", "import decimal, json; print(3)", memory=(1, 12 * MB),
           heavy=False),
    python("Python over the limit", "MLE", "text = 'x' * (64 << 20)", heavy=False),
    python("MemoryError", "MLE", "numbers = [0] * (1 << 43)"),
]]

CASES = CHECKED_OUTPUT + COMPILE_ERRORS + OUTPUT_SIZES + TIME + CRASHES + ENVIRONMENT + TEST_DATA
# Those that depend on how a run is confined and counted.
LEVEL_CASES = [case for case in CASES if not case.heavy or case in ENVIRONMENT] + MEMORY

# For each checker, rows of (output, answer, verdict).
CHECKERS = {
    "default": (None, [
        (b" 1\t\r\n2\v3\f\n\n", b"1 2 3", "AC"), (b"yes", b"YES", "WA"), (b"1 2", b"1 2 3", "WA"),
        (b"1 2 3", b"1 2", "WA"), (b"12", b"1 2", "WA"), (b"1.0", b"1", "WA"), (b"1\0", b"1", "WA"),
        (b"\xff\xfd", b"\xff\xfd\n", "AC"), (b"\xff", b"\xfe", "WA"), (b"\n", b"", "AC")]),
    "tokens": ("tokens", [(b"1\n2", b"1 2\n", "AC"), (b"a", b"A", "WA")]),
    "lines": ("lines", [
        (b"1 2 \t\r\n3\n\n\n", b"1 2\n3\n", "AC"), (b"1", b"1  \n\n", "AC"), (b"1\n2\n", b"1 2\n", "WA"),
        (b"1  2\n", b"1 2\n", "WA"), (b" 1\n", b"1\n", "WA"), (b"1\n\n2\n", b"1\n2\n", "WA")]),
    "exact": ("exact", [(b"1 2\n", b"1 2\n", "AC"), (b"1 2", b"1 2\n", "WA"), (b"1 2\n\n", b"1 2\n", "WA")]),
    "ignore_case": ({"type": "tokens", "ignore_case": True}, [
        (b"yEs", b"YES", "AC"), (b"yet", b"YES", "WA"), ("é".encode(), "É".encode(), "WA")]),
    "absolute": ({"type": "tokens", "absolute": 1e-3}, [
        (b"1.0009", b"1", "AC"), (b"1.0011", b"1", "WA"), (b"+1e3", b"1000.0", "AC"),
        (b"1000.5", b"1000", "WA"), (b"nan", b"1.0", "WA"), (b"0x1", b"1.0", "WA"), (b"1.0x", b"1.0", "WA"),
        (b"x 0.5", b"x 0.5001", "AC"), (b"X 0.5", b"x 0.5", "WA")]),
    "relative": ({"type": "tokens", "relative": 1e-3}, [
        (b"-1000.9", b"-1000", "AC"), (b"1001.1", b"1000", "WA"), (b"0.0001", b"0", "WA"),
        (b"inf", b"1e308", "WA")]),
    "either": ({"type": "tokens", "absolute": 1e-3, "relative": 1e-3}, [
        (b"0.0009 1000.9", b"0 1000", "AC"), (b"0.002", b"0", "WA")]),
}


def add_cases(bank, cases):
    for case in cases:
        if not (case.heavy and SKIP_HEAVY):
            tests = [(case.given, case.answer)] * case.points
            samples = {} if case.shows is None else {"samples": tests}
            bank.add(case.problem_id, tests, **samples, **case.problem)
    bank.add("big_then_small", [("24", "24")] * 2 + [("0", "0")] * 4)


def table(cases):
    return pytest.mark.parametrize("case", [
        pytest.param(case, id=case.problem_id, marks=[pytest.mark.heavy] * case.heavy) for case in cases])


@pytest.fixture(scope="module")
def judge():
    with Daemon() as daemon:
        add_cases(daemon.bank, CASES)
        for name, (checker, rows) in CHECKERS.items():
            daemon.bank.add(name, [(output.hex() + "\n", answer) for output, answer, _ in rows],
                            checker=checker)
        daemon.bank.add("sum")
        daemon.bank.add("short_wall", **SHORT_WALL)
        daemon.bank.add("vanishing")
        yield daemon.start()


@pytest.fixture(scope="module")
def client(judge):
    return judge.client()


@pytest.fixture(scope="module", params=[True, False], ids=["memory_peak", "no_memory_peak"])
def memory_client(request):
    with Daemon() as daemon:
        add_cases(daemon.bank, MEMORY)
        yield daemon.start({"sandbox": {"use_memory_peak": request.param}}).client()


@pytest.fixture(scope="module", params=LEVELS[1:])
def client_without_root(request):
    with Daemon(isolation=request.param) as daemon:
        add_cases(daemon.bank, LEVEL_CASES)
        yield daemon.start().client()


def check(client, case):
    if case.shows is None:
        reply = client.submit(case.problem_id, case.code, case.lang)
        verdict, runs = reply.get("final_status"), reply.get("points")
    else:
        reply = client.run_test(case.problem_id, case.code, case.lang, sample_no=1)
        verdict, runs = reply["verdict"], [reply]
    assert verdict in case.verdict.split("|"), reply
    for name, pattern in (case.shows or {}).items():
        assert re.search(pattern, str(reply[name])), reply
    if verdict == "CE":
        assert reply["compile_output"].strip()
    if case.memory:
        assert case.memory[0] <= runs[0]["memory"] <= case.memory[1]
    if case.min_time:
        assert runs[0]["time"] >= case.min_time


@table(CASES)
def test_verdict(client, case):
    check(client, case)


@table(MEMORY)
def test_memory(memory_client, case):
    check(memory_client, case)


@pytest.mark.heavy
@table(LEVEL_CASES)
def test_verdict_without_root(client_without_root, case):
    check(client_without_root, case)


def test_a_small_run_does_not_inherit_a_big_one(memory_client):
    # It lingers, so that a sample finds its peak.
    code = cpp("", "", 'int mb; scanf("%d", &mb); use_mb(mb); usleep(200000); printf("%d", mb);').code
    reply = memory_client.submit("big_then_small", code, "cpp")
    memory = [point["memory"] for point in reply["points"]]
    assert reply["final_status"] == "AC" and min(memory[:2]) >= 24 * MB and max(memory[2:]) <= 8 * MB, reply


@pytest.mark.heavy
@pytest.mark.parametrize("name", CHECKERS)
def test_checker(client, name):
    rows = CHECKERS[name][1]
    points = client.submit(name, "import os; os.write(1, bytes.fromhex(input()))")["points"]
    assert [(*row[:2], point["status"]) for row, point in zip(rows, points)] == rows


@pytest.mark.heavy
def test_python_hashes_are_the_same_in_every_run(client):
    first, second = (client.run_test("sum", "print(hash('text'))", stdin="x")["stdout"] for _ in range(2))
    assert int(first) == int(second)


def test_children_do_not_outlive_the_run(judge, client):
    code = cpp("", "", 'for (int i = 0; i < 5; ++i) if (!fork()) { fork(); pause(); }\nputs("5");').code
    assert client.run_test("sum", code, "cpp")["verdict"] == "AC"
    wait_until(lambda: not host.sandboxed_programs(judge), "the children to die")


@pytest.mark.heavy
@pytest.mark.parametrize("call", ["kill(0, SIGSTOP)", "kill(-1, SIGKILL); kill(1, SIGKILL); pause()"])
def test_signalling_everyone_earns_a_verdict_and_harms_no_later_run(client, call):
    assert client.run_test("short_wall", cpp("", "", f"{call};").code, "cpp")["verdict"] in ("TLE", "RE")
    assert client.run_test("sum", SUM_PYTHON)["verdict"] == "AC"


def test_missing_data_is_not_the_programs_fault(judge, client):
    (judge.bank.data_dir / "vanishing" / "vanishing2.ans").unlink()
    reply = client.submit("vanishing", SUM_PYTHON)
    assert (reply["machine_failure"], reply["ie_points"]) == (True, [2])


@pytest.mark.heavy
def test_a_borderline_run_is_repeated_once_and_the_faster_counts(daemon, gate):
    limit = SLOWDOWN ** 0.5
    daemon.bank.add("close", time_limit_cpu=limit, time_limit_wall=30 * SLOWDOWN)
    client = daemon.start(gate.config).client()
    code = gate.take_ticket + ("import time\n"
                               f"while ticket == 's' and time.process_time() < {1.03 * limit}: pass\n"
                               "os.write(1, b'5'); os._exit(0)\n")
    gate.add_tickets("sf-")
    reply = client.run_test("close", code)
    assert (reply["verdict"], gate.take_unused_tickets()) == ("AC", "-") and reply["time"] < limit
    gate.add_tickets("ssf")
    assert (client.run_test("close", code)["verdict"], gate.take_unused_tickets()) == ("TLE", "f")


def endless_macro(text):
    """A source that repeats text 10**14 times."""
    levels = "".join(f"#define M{n + 1} {f'M{n} ' * 10}\n" for n in range(14))
    return f"#define M0 {text}\n{levels}M14\n"


@pytest.mark.parametrize("limit, code, word", [
    pytest.param({"compile_cpu_seconds": SLOWDOWN}, endless_macro(""), "time|CPU", id="time",
                 marks=pytest.mark.heavy),
    pytest.param({"compile_memory_mb": 64}, endless_macro("; " * 100), "memory", id="memory"),
    pytest.param({"compile_binary_mb": 2}, "char data[4 << 20] = {1};\nint main() { return data[1]; }\n",
                 "size|large|MB|MiB", id="binary", marks=pytest.mark.heavy),
])
def test_a_compiler_past_its_limit_is_a_compile_error(daemon, limit, code, word):
    reply = daemon.start({"judge": limit}).client().submit("sum", code, "cpp")
    assert reply["final_status"] == "CE" and re.search(word, reply["compile_output"], re.IGNORECASE), reply
