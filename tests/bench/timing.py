"""Times submissions and plain commands."""

import collections
import os
import time
import uuid

COMMENTS = collections.defaultdict(lambda: "//", python3="#", pypy3="#", bash="#")


def timed(function, *arguments, **keywords):
    start = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - start


def seconds_to_spawn(command, stdin, count=1):
    """The mean time of a command, given by its full path, with nothing around it."""
    streams = [(os.POSIX_SPAWN_OPEN, 0, str(stdin), os.O_RDONLY, 0),
               (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    words = [str(word) for word in command]
    start = time.perf_counter()
    for _ in range(count):
        if os.waitpid(os.posix_spawn(words[0], words, {}, file_actions=streams), 0)[1] != 0:
            raise RuntimeError(f"{' '.join(words)} failed")
    return (time.perf_counter() - start) / count


class Submitter:
    """Starts a daemon, and submits through judge-mcp sources that it has not seen."""

    def __init__(self, daemon, workers=1):
        daemon.start({"constraints": {"max_submits": {"iterative": 1000}}}, workers)
        self.client = daemon.client()
        self._admin = daemon.socket_client()

    def submit(self, problem, source, lang):
        reply = self.client.submit(problem, f"{source}\n{COMMENTS[lang]} {uuid.uuid4()}\n", lang)
        if reply["final_status"] != "AC":
            raise RuntimeError(f"a right solution of {problem} was not accepted: {reply}")
        return reply

    def seconds(self, problem, source, lang):
        return timed(self.submit, problem, source, lang)

    def caches(self):
        return self._admin.call("status")["caches"]


def sums(count):
    return [(f"{n} {n}\n", f"{2 * n}\n") for n in range(count)]
