"""How fast a large output is compared with its answer."""

import shutil

from harness import Daemon
from table import Row
from timing import Submitter, seconds_to_spawn

# It prints its input over and over, so that nearly all of the time is the pipe's and the judge's.
REPEATS = """#include <stdio.h>
char block[1 << 20];
int main() {
  int count = 0;
  size_t size = scanf("%d ", &count) ? fread(block, 1, sizeof block, stdin) : 0;
  while (count-- > 0) fwrite(block, 1, size, stdout);
}
"""
BLOCK = "".join(f"{n * 7919 % 10 ** (1 + n % 9)}{' ' if n % 10 else chr(10)}" for n in range(1, 100_001))
COUNT = 100_000_000 // len(BLOCK) + 1


def measure(rounds):
    with Daemon() as daemon:
        daemon.bank.add("nothing", [(f"0\n{BLOCK}", "")])
        daemon.bank.add("same", [(f"{COUNT}\n{BLOCK}", BLOCK * COUNT)])
        daemon.bank.add("respaced", [(f"{COUNT}\n" + BLOCK.replace("\n", " \n"), BLOCK * COUNT)])
        judge = Submitter(daemon)

        def ratio(problem):
            checking = judge.seconds(problem, REPEATS, "cpp") - judge.seconds("nothing", REPEATS, "cpp")
            answer = daemon.bank.data_dir / problem / f"{problem}1.ans"
            return checking / seconds_to_spawn([shutil.which("wc"), "-w"], answer)

        for problem, title in {"same": "Checking 100 MB of output, over `wc -w` on it",
                               "respaced": "The same, with a space added to each line"}.items():
            judge.submit(problem, REPEATS, "cpp")  # the first hashes the problem's data
            yield Row(title, [ratio(problem) for _ in range(rounds)])
