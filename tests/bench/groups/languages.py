"""What a submission costs in each further language, over its bare compiler and bare runs."""

import contextlib
import os
import subprocess
import uuid

from harness import Daemon
from language_corpus import program
from table import Row
from timing import COMMENTS, Submitter, seconds_to_spawn, sums, timed

TESTS = 20
# The source's name, how a user compiles it, and how to run that.
BARE = {
    "c": ("main.c", "gcc -O2 -static main.c -o main -lm", "./main"),
    "pypy3": ("main.py", "true", "/usr/bin/pypy3 main.py"),
    "java": ("AnyName.java", "javac -d . AnyName.java", "/usr/bin/java any.where.AnyName"),
    "kotlin": ("Main.kt", "kotlinc Main.kt -include-runtime -d main.jar", "/usr/bin/java -jar main.jar"),
    "go": ("main.go", "go build -o main main.go", "./main"),
    "rust": ("main.rs", "rustc -C opt-level=2 main.rs", "./main"),
    "csharp": ("Main.cs", "mcs -optimize+ Main.cs", "/usr/bin/mono Main.exe"),
    "pascal": ("main.pas", "fpc -O2 main.pas", "./main"),
    "bash": ("main.sh", "true", "/usr/bin/bash main.sh"),
}


def bare_seconds(folder, lang, source):
    """Go's build cache lasts from round to round, as a user's would."""
    name, compiler, command = BARE[lang]
    (folder / name).write_text(source)
    (folder / "in").write_text("1 2\n")
    compiling = timed(subprocess.run, compiler.split(), cwd=folder, check=True, capture_output=True,
                      env={"PATH": "/usr/bin", "HOME": str(folder)})
    with contextlib.chdir(folder):
        return compiling + TESTS * seconds_to_spawn(command.split(), "in", TESTS)


def measure(rounds):
    with Daemon() as daemon:
        daemon.bank.add("sum", sums(TESTS), languages="all")
        judge = Submitter(daemon, workers=len(os.sched_getaffinity(0)))
        for lang in BARE:
            ratios = []
            for _ in range(rounds + 1):
                source = f"{program(lang, 'adds')}\n{COMMENTS[lang]} {uuid.uuid4()}\n"
                ratios.append(judge.seconds("sum", source, lang) / bare_seconds(daemon.workspace, lang,
                                                                                source))
            yield Row(f"A {TESTS}-test submission in `{lang}`, over its bare compiler and runs", ratios[1:])
