"""Programs that would notice a careless shortcut. Each runs on the input INPUT."""

from typing import NamedTuple

INPUT = "2 3\n"
BLOCK = "#include <cstdio>\n#include <cassert>\n"  # the includes that get a precompiled header
EMPTY_MAIN = "int main() {}\n"


class Case(NamedTuple):
    source: str
    verdict: str | None = "OK"  # None if it depends on the toolchain
    shows: str = ""  # in the output, the errors or the diagnostics, so that two equal failures cannot pass


# These start with BLOCK, so the header must serve them.
WITH_HEADER = {
    "missing include": Case(BLOCK + "int main() { std::vector<int> v; }", "CE", "vector"),
    "position macros": Case(
        "// one\n\n" + BLOCK + 'int main() { printf("%d %d %s %s %d", __LINE__, __COUNTER__, __FILE__, '
        "__BASE_FILE__, __INCLUDE_LEVEL__); }", shows="5 0 main.cpp main.cpp 0"),
    "BOM and CRLF": Case("\ufeff" + BLOCK.replace("\n", "\r\n") + 'int main() { printf("%d", __LINE__); }',
                         shows="3"),
    "failed assertion": Case(BLOCK + "int main() { assert(1 > 2); }", "RE", "main.cpp:3"),
    "later macro": Case(BLOCK + "#define NDEBUG\n#include <cassert>\nint main() { assert(1 > 2); }"),
    "warning": Case(BLOCK + "int f() {}\n" + EMPTY_MAIN, shows="main.cpp:3:10: warning"),
    "warning about a header": Case("\n\n" + BLOCK + "#define EOF 3\n" + EMPTY_MAIN, shows="from main.cpp:3"),
    "error about a header": Case(BLOCK + "int puts;\n" + EMPTY_MAIN, "CE", "from main.cpp:1"),
    "the header's name": Case(BLOCK + '#include "header.h"\n' + EMPTY_MAIN, "CE", "No such file"),
    "the header's descriptor": Case(BLOCK + '#include "/proc/self/fd/100"\n' + EMPTY_MAIN, "CE", "No such"),
}

# These only look as if they did.
WITHOUT_HEADER = {
    "earlier macro": Case("#define NDEBUG\n" + BLOCK + "int main() { assert(1 > 2); }"),
    "earlier macro that breaks a header": Case("#define FILE 1\n" + BLOCK + EMPTY_MAIN, "CE", "FILE"),
    "earlier pragma": Case("#pragma GCC poison puts\n" + BLOCK + EMPTY_MAIN, "CE", "poisoned"),
    "include in a continued comment": Case("// \\\n" + BLOCK + 'int main() { puts(""); }', "CE", "puts"),
    "shorter block": Case("#include <cstdio>\nint main() { assert(1); }", "CE", "assert"),
}

STDIO = 'extern "C" int printf(const char*, ...), scanf(const char*, ...);\n'


def with_array(size):
    return STDIO + f'char a[{size}]; int main() {{ int n; scanf("%d", &n); a[n] = 7; printf("%d", a[2]); }}'


LINKED = {
    "undefined function": Case("int f(); int main() { return f(); }", "CE", "undefined reference to `f()'"),
    "no main": Case("int x;", "CE", "undefined reference to `main'"),
    "clash with libc": Case("int free;\n" + EMPTY_MAIN, "CE", "multiple definition"),
    "names that libc and linkers define weakly": Case(
        STDIO + 'int end, etext, y1, link; int main() { scanf("%d", &end); printf("%d", end + y1); }',
        shows="2"),
    "array of 1.5 GB": Case(with_array(1_500_000_000), shows="7"),
    "array at the edge of 2 GiB": Case(with_array(2_146_750_000), None),
    "thread-local arrays of 6 GB": Case("thread_local char b[3000000000], c[3000000000];\n"
                                        "int main(int n, char**) { return b[n]++ + c[n]++; }",
                                        "CE", "relocation"),
    "array of 40 GB": Case(with_array(40_000_000_000), "CE", "relocation"),
    "order of initialisation": Case(STDIO + """
        struct Says { char c; Says(char c) : c(c) { printf("%c", c); } ~Says() { printf("%c", c - 32); } };
        Says c('c');
        Says b __attribute__((init_priority(300))) ('b');
        __attribute__((constructor(200))) void first() { printf("a"); }
        thread_local Says e('e');
        int main() { static Says d('d'); try { throw e.c; } catch (char) { printf("!"); } }
        """, shows="abcde!EDCB"),
    "old-style constructor": Case(
        STDIO + 'void f() { printf("ran"); } __attribute__((section(".ctors"), used)) void (*p)() = f;\n'
        + EMPTY_MAIN, shows="ran"),
}

PYTHON = {
    "main module": Case("print(__name__, __file__, __spec__, __package__, sorted(globals()))",
                        shows="__main__ /workspace/main.py None"),
    "interpreter state": Case(
        "import sys\nprint(sorted(sys.modules), sys.argv, sys.path, sys.flags, sys.executable)\n"
        "import gc, os\n"
        "print(dict(os.environ), os.getcwd(), gc.isenabled(), gc.get_freeze_count(), hash('a'))",
        shows="['main.py'] ['/workspace'"),
    "streams": Case(
        "import sys\nfor s in sys.stdin, sys.stdout, sys.stderr:\n"
        "    print(s.seekable(), s.isatty(), s.encoding, s.errors, s.line_buffering)\n"
        "first = sys.stdin.read()\nsys.stdin.seek(0)\nprint(first == sys.stdin.read() == '2 3\\n', 'again')",
        shows="True again"),
    "atexit": Case("import atexit\natexit.register(print, 'last')\nprint('first')", shows="first\nlast"),
    "thread that outlives the script": Case(
        "import threading\n"
        "threading.Thread(target=lambda: (threading.main_thread().join(), print('late'))).start()",
        shows="late"),
    "signal to the main thread": Case(
        "import signal, threading\nsignal.signal(signal.SIGUSR1, lambda *_: print('heard'))\n"
        "t = threading.Thread(target=signal.pthread_kill, args=(threading.get_ident(), signal.SIGUSR1))\n"
        "t.start()\nt.join()", shows="heard"),
    "finaliser": Case("class A:\n    def __del__(self): print('gone')\na = A()\na.me = a", shows="gone"),
    "finaliser of an old object": Case(
        "class A:\n    def __del__(self): print('gone')\na = A()\nimport gc\ngc.collect(1)", shows="gone"),
    "finaliser of a frozen object": Case(
        "import gc\nout = open(1, 'w', closefd=False)\nout.write('kept')\ngc.freeze()", shows="kept"),
    "finaliser in an inherited module": Case(
        "import os\nclass A:\n    __slots__ = ()\n    def __del__(self, say=os.write): say(1, b'gone')\n"
        "os.a = A()", shows="gone"),
    "order of finalisers": Case(
        "import gc\ngc.disable()\n"
        "A = type('A', (str,), {'__del__': eval('lambda a: print(a, end=a)', {})})\n"
        "b = None\na = A('a')\nb = A('b')", shows="bbaa"),
    "open input and a generator": Case("f = open(0)\nprint(next(g := (c for c in f.read())))", shows="2"),
    "generator that holds a file": Case(
        "g = (f.write('held') for f in [open(1, 'w')] * 2)\nnext(g)", shows="held"),
    "unfinished generator": Case(
        "def g():\n    try: yield\n    finally: print('closed')\nnext(held := g())", shows="closed"),
    "weak reference": Case(
        "import _weakref, sys\nclass A: pass\na = A()\n"
        "sys.held = _weakref.ref(a, eval('lambda _: print(7)', {}))", shows="7"),
    "stream of the program's own": Case(
        "import os, sys\nclass Out(list):\n    write = list.append\n"
        "    def flush(self): os.write(1, b'flushed')\nsys.stdout = Out()", shows="flushedflushed"),
    "output from an exit handler": Case("import atexit\natexit.register(print, end='last')", shows="last"),
    "closed descriptor": Case("import atexit, os\natexit.register(print, 'lost')\nos.close(1)", "RE", "120"),
    "tracer left on": Case(
        "import sys\nsys.settrace(lambda frame, *_: 'judged' in frame.f_code.co_filename and print('seen'))"),
    "metaclass": Case("class M(type):\n    def __hash__(self): return print('hashed') or 0\n"
                      "class A(metaclass=M): pass"),
    "replaced builtin": Case("import builtins\nbuiltins.any = builtins.id = print"),
    "exit status": Case("import sys\nprint(end='kept')\nsys.exit(3)", "RE", "kept"),
    "exit status without globals": Case("globals().clear()\nraise SystemExit(3)", "RE"),
    "unflushed file": Case("out = open(1, 'w', closefd=False)\nout.write('kept')", shows="kept"),
    "unflushed C stream": Case("import ctypes\nctypes.CDLL(None).printf(b'kept')", shows="kept"),
    "exit without flushing": Case("import os\nprint('lost')\nos._exit(3)", "RE"),
    "exit with a message": Case("raise SystemExit('why')", "RE", "why"),
    "traceback": Case("def f():\n    return 1 / 0\nf()", "RE", 'main.py", line 2, in f\n    return 1 / 0'),
    "syntax error": Case("print(", "CE", "SyntaxError"),
    "interrupt": Case("import os, time\nos.kill(os.getpid(), 2)\ntime.sleep(5)", "RE", "KeyboardInterrupt"),
    "abort": Case("import os\nos.abort()", "RE"),
    "seeded random": Case("import random\nrandom.seed(1)\nprint(random.random())", shows="0.134364"),
    "recursion limit": Case(
        "def f(n):\n    try: return f(n + 1)\n    except RecursionError: return n\nprint(f(0))", shows="99"),
    "deep recursion through C": Case(
        "import functools, sys\nsys.setrecursionlimit(10**6)\n"
        "f = functools.lru_cache(None)(lambda n: n and f(n - 1) + 1)\nprint(f(50000))", shows="50000"),
    "multiprocessing": Case(
        "import multiprocessing\nif __name__ == '__main__':\n    for way in 'fork', 'spawn':\n"
        "        with multiprocessing.get_context(way).Pool(1) as pool: print(way, pool.map(abs, [-1]))",
        shows="fork [1]\nspawn [1]"),
    "too much memory": Case("a = b'x' * (400 << 20)", "MLE"),
    "forbidden call": Case("import os\nos.chroot('.')", "RE"),
    "limits and privileges": Case(
        "import os\nprint(open('/proc/self/limits').read(), os.umask(0), os.getgroups())\n"
        "kept = ('Uid', 'Gid', 'Cap', 'NoNew', 'Seccomp', 'SigBlk', 'SigIgn', 'SigCgt', 'Threads')\n"
        "print(*(line for line in open('/proc/self/status') if line.startswith(kept)))",
        shows="CapPrm:\t0000000000000000"),
    "descriptors and processes": Case(
        "import os\nprint(os.listdir('/proc/self/fd'), [p for p in os.listdir('/proc') if p.isdigit()])\n"
        "print(os.getpid(), os.getppid(), os.getsid(0))", shows="['0', '1', '2', '3'] ['2']"),
    "reaching for the supervisor": Case(
        "import os\n"
        "for reach in (lambda: os.kill(1, 0), lambda: os.kill(3, 0), lambda: open('/proc/1/mem'),\n"
        "              lambda: os.listdir('/proc/1/fd')):\n"
        "    try: reach(); raise SystemExit('reached')\n"
        "    except OSError as error: print(error.errno)"),
}
