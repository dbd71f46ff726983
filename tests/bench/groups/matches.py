"""One turn of a C++ bot that is restarted, over a bare spawn of it."""

import subprocess

from harness import Daemon
from table import Row
from timing import seconds_to_spawn, timed

BOT = '#include <cstdio>\nint main() { while (std::getchar() != EOF) {} std::puts("1"); }\n'
BOTS = 8
# It counts its rounds in `data`, and ends when that reaches the initdata.
JUDGER = r"""#include <cstdio>
#include <cstdlib>
#include <cstring>
char input[1 << 20];
int main() {
  std::fread(input, 1, sizeof input - 1, stdin);
  const int last = std::atoi(std::strchr(input, '[') + 2);
  const int round = std::atoi(std::strstr(input, "\"data\":\"") + 8) + 1;
  std::printf(R"({"command": "%s", "content": {CONTENT}, "data": "%d"})",
              round < last ? "request" : "finish", round);
}
""".replace("CONTENT", ", ".join(f'"{seat}": 1' for seat in range(BOTS)))


def measure(rounds):
    with Daemon() as daemon:
        caller = daemon.start(workers=1).socket_client()
        players = {name: {"lang": "cpp", "source": JUDGER if name == "judger" else BOT}
                   for name in ["judger", *map(str, range(BOTS))]}
        bot = daemon.root / "bot"
        subprocess.run(["g++", "-O2", "-static", "-x", "c++", "-", "-o", bot], input=BOT, text=True,
                       check=True)

        def play(length):
            finish = caller.call("match", players=players, initdata=str(length))["finish"]
            if finish["lastRound"] != length:
                raise RuntimeError(f"the match ended early: {finish}")

        play(2)
        turns = 59 * (BOTS + 1) + 1
        yield Row("A `restart` turn of a C++ bot, over a bare spawn",
                  [timed(play, 60) / turns / seconds_to_spawn([bot], "/dev/null", 300)
                   for _ in range(rounds)])
