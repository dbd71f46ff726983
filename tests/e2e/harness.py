"""Drives the built programs from outside, as their users do.

JUDGE_BIN              the folder of the programs (default: build/bin)
JUDGED_TEST_DATA       the folder of data sets that are not part of the repository
JUDGED_TEST_SLOWDOWN   how many times slower than usual this machine is; scales limits and time-outs
JUDGED_TEST_ISOLATION  the level of every daemon whose test names none (default: full)
JUDGED_TEST_HEAVY      1 runs the tests that are marked heavy even on a slowed machine
"""

import atexit
import functools
import json
import os
import queue
import shutil
import socket
import struct
import subprocess
import tempfile
import threading
import time
import zipfile
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("JUDGE_BIN", REPO / "build" / "bin")).resolve()
SLOWDOWN = float(os.environ.get("JUDGED_TEST_SLOWDOWN", "1"))
SKIP_HEAVY = SLOWDOWN > 1 and os.environ.get("JUDGED_TEST_HEAVY") != "1"
TIMEOUT = 90 * SLOWDOWN  # only stops a hung test; nothing is expected to come near it
CGROUP_V2 = Path("/sys/fs/cgroup/cgroup.controllers").exists()
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
# Every program under test gets these; tests/sanitize sets the options.
BASE_ENV = {"PATH": SYSTEM_PATH, **{name: os.environ[name] for name in os.environ if "SAN_OPTIONS" in name}}
SANITIZED = "TSAN_OPTIONS" in BASE_ENV or "ASAN_OPTIONS" in BASE_ENV
if SANITIZED:
    # Without it each mktime reloads the zone, under a lock of glibc's that TSan cannot see.
    BASE_ENV["TZ"] = "UTC0"
MAX_REPLY_BYTES = 10_000
NOBODY = 65534
ORDINARY_USER = 64123  # who starts the daemon below the level `full`
LEVELS = ("full", "user", "landlock")
# A config whose daemon starts quickly, as it has no compiler to try, and whose jobs wait for no packages.
PYTHON_ONLY = {"languages": {"cpp": {"enabled": False}, "python3": {"job_packages": []}}}

# The default problem adds two integers. Its last test overflows 32 bits.
SUM_TESTS = (("1 2\n", "3\n"), ("10 32\n", "42\n"), ("-7 7\n", "0\n"), ("5000000000 1\n", "5000000001\n"))
SUM_SAMPLES = (("2 3\n", "5\n"),)
SUM_PYTHON = "print(sum(map(int, input().split())))\n"
SUM_CPP = ('#include <stdio.h>\n'
           'int main() { long long a, b; scanf("%lld %lld", &a, &b); printf("%lld\\n", a + b); }\n')


def shared_data(name):
    """The folder of a data set; skips the test if it is absent."""
    folder = Path(os.environ.get("JUDGED_TEST_DATA", REPO.parent / "shared" / "data")) / name
    if not folder.parent.exists():
        pytest.skip(f"no folder of data sets: set JUDGED_TEST_DATA to one that holds {name}")
    if not folder.exists():
        pytest.skip(f"no {name} data: set JUDGED_TEST_DATA to the folder that holds it")
    return folder


@functools.cache
def public_programs():
    """The folder of a copy of the programs that any user can run, wherever the checkout is."""
    top = Path(tempfile.mkdtemp(prefix="e2e-programs-"))
    atexit.register(shutil.rmtree, top)
    top.chmod(0o755)
    (top / "bin").mkdir()
    for name in "judged", "judged-launcher", "judgectl", "judge-mcp", "judge-gateway":
        shutil.copy(BIN / name, top / "bin")
    shutil.copytree(BIN.parent / "lib" / "judged", top / "lib" / "judged")
    shutil.copytree(REPO / "runtimes", top / "share" / "judged" / "runtimes")
    return top / "bin"


def as_user(uid):
    """The start of a command that executes the rest as that user."""
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


def wait_until(condition, what):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + TIMEOUT
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def without_none(mapping):
    return {key: value for key, value in mapping.items() if value is not None}


class Refused(Exception):
    """A tool answered with isError, or the socket with an error. str() is the message."""

    def __init__(self, message, code=None):
        super().__init__(message)
        self.code = code


class Bank:
    """Writes a problem bank."""

    def __init__(self, folder):
        self.folder = folder
        self.problems_file = folder / "problems.json"
        self.statement_dir = folder / "statement"
        self.data_dir = folder / "data"
        self.problems = {}
        self.statement_dir.mkdir(parents=True)
        self.data_dir.mkdir()
        self.save()

    def add(self, problem_id, tests=SUM_TESTS, samples=SUM_SAMPLES, statement="Add two integers.\n",
            **fields):
        """Tests and samples are (input, answer) pairs of text or bytes. A field of None is left out.

        The default CPU limit is generous, so that a busy machine changes no verdict.
        """
        prefix = fields.get("file_prefix") or problem_id
        (self.data_dir / problem_id).mkdir(exist_ok=True)
        for number, (given, answer) in enumerate(tests, 1):
            (self.data_dir / problem_id / f"{prefix}{number}.in").write_bytes(as_bytes(given))
            (self.data_dir / problem_id / f"{prefix}{number}.ans").write_bytes(as_bytes(answer))
        with zipfile.ZipFile(self.statement_dir / f"{problem_id}.zip", "w") as archive:
            for number, (given, answer) in enumerate(samples, 1):
                archive.writestr(f"{prefix}{number}.in", given)
                archive.writestr(f"{prefix}{number}.ans", answer)
        (self.statement_dir / f"{problem_id}.md").write_bytes(as_bytes(statement))
        defaults = {"test_point_count": len(tests), "time_limit_cpu": 10 * SLOWDOWN}
        self.problems[problem_id] = without_none({**defaults, **fields})
        self.save()

    def save(self):
        self.problems_file.write_text(json.dumps(self.problems, ensure_ascii=False), "utf-8")


class ToolCaller:
    """What both clients offer on top of their own call(tool, **arguments)."""

    def refusal(self, tool, /, **arguments):
        """The message with which a call is refused."""
        with pytest.raises(Refused) as caught:
            self.call(tool, **arguments)
        return str(caught.value)

    def settle(self, reply):
        """Asks for a submission's result until it is no longer pending."""
        deadline = time.monotonic() + TIMEOUT
        while reply["pending"]:
            assert time.monotonic() < deadline, f"still pending: {reply}"
            reply = self.call("get_result", submission_id=reply["submission_id"])
        return reply

    def submit(self, problem_id, code, lang="python3"):
        return self.settle(self.call("submit_code", problem_id=problem_id, code=code, lang=lang))

    def run_test(self, problem_id, code, lang="python3", **arguments):
        return self.call("run_test", problem_id=problem_id, code=code, lang=lang, **arguments)

    def submits_remaining(self, problem_id):
        return self.call("get_problem", problem_id=problem_id)["submits_remaining"]


class McpClient(ToolCaller):
    """One judge-mcp process, spoken to over stdio. With revision=None there is no handshake."""

    def __init__(self, env, args=(), revision="2025-06-18", user=None, program=None):
        self.notifications = []
        self._last_id = 0
        self._lines = queue.Queue()
        self._stderr = tempfile.TemporaryFile()
        ids = {} if user is None else {"user": user, "group": user, "extra_groups": []}
        self.process = subprocess.Popen([program or BIN / "judge-mcp", *args], env=env, cwd="/", **ids,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr)
        self._reader = threading.Thread(target=self._read_lines, daemon=True)
        self._reader.start()
        if revision:
            self.handshake = self.request("initialize", protocolVersion=revision, capabilities={},
                                          clientInfo={"name": "judged-tests", "version": "1"})
            self.send(method="notifications/initialized")

    def _read_lines(self):
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")

    @property
    def stderr(self):
        return os.pread(self._stderr.fileno(), 1 << 24, 0).decode(errors="replace")

    @property
    def progress(self):
        """The params of every progress notification so far."""
        return [note["params"] for note in self.notifications if note["method"] == "notifications/progress"]

    def send_bytes(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def receive(self):
        """The next message of any kind."""
        line = self._lines.get(timeout=TIMEOUT)
        assert line, f"judge-mcp closed its output: {self.stderr}"
        return json.loads(line.decode())

    def response(self):
        """The next message that is not a notification. Notifications are collected."""
        while "method" in (message := self.receive()):
            self.notifications.append(message)
        return message

    def begin(self, method, /, **params):
        """Sends a request without waiting, and returns its id."""
        self._last_id += 1
        self.send(id=self._last_id, method=method, params=params)
        return self._last_id

    def request(self, method, /, **params):
        request_id = self.begin(method, **params)
        reply = self.response()
        assert reply.get("id") == request_id and "result" in reply, reply
        return reply["result"]

    def call(self, tool, /, progress_token=None, **arguments):
        """A tool's reply, checked for its size. Raises Refused."""
        meta = {} if progress_token is None else {"_meta": {"progressToken": progress_token}}
        result = self.request("tools/call", name=tool, arguments=arguments, **meta)
        text = result["content"][0]["text"]
        assert len(text.encode()) <= 10 * 1024, f"{tool} answered with {len(text.encode())} bytes"
        if result.get("isError"):
            raise Refused(text)
        reply = json.loads(text)
        assert result.get("structuredContent", reply) == reply
        return reply

    def close(self):
        """Ends the input and returns the exit status."""
        self.process.stdin.close()
        return self.process.wait(TIMEOUT)

    def discard(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self._stderr.close()
        try:
            self.process.stdin.close()
        except BrokenPipeError:
            pass  # a test left unsent bytes behind


class SocketClient(ToolCaller):
    """Speaks docs/socket-protocol.md to the daemon, as a model with a shell could."""

    def __init__(self, path, **caller):
        self.caller = {"run_id": "run", "model_name": "model", "mode": "iterative", "token": "", **caller}
        self.progress = []
        self.connection = socket.socket(socket.AF_UNIX)
        self.connection.settimeout(TIMEOUT)
        try:
            self.connection.connect(str(path))
        except OSError:
            self.connection.close()
            raise
        self._input = self.connection.makefile("rb")

    def send_header(self, body_size, attachment_size=0):
        self.connection.sendall(struct.pack(">II", body_size, attachment_size))

    def send_frame(self, body, attachment=b""):
        """The body is bytes, or a value to encode as JSON."""
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.connection.sendall(struct.pack(">II", len(body), len(attachment)) + body + attachment)

    def receive(self):
        """The next frame's body, or None at the end. Its attachment is left in self.attachment."""
        header = self._input.read(8)
        if not header:
            return None
        body_size, attachment_size = struct.unpack(">II", header)
        body = self._input.read(body_size)
        self.body_size, self.attachment = body_size, self._input.read(attachment_size)
        return json.loads(body.decode())

    def result(self):
        """Reads up to the end of a request, collecting its progress. Raises Refused."""
        while (body := self.receive()) is not None and "progress" in body:
            self.progress.append(body["progress"])
        if body is None:
            raise ConnectionError("judged closed the connection without an answer")
        if "error" in body:
            raise Refused(body["error"]["message"], body["error"]["code"])
        return body["result"]

    def begin(self, op, /, attachment=b"", **arguments):
        self.send_frame({"version": 1, "op": op, "caller": self.caller, "arguments": arguments}, attachment)

    def call(self, op, /, **arguments):
        self.begin(op, **arguments)
        return self.result()

    def discard(self):
        self._input.close()
        self.connection.close()


class Daemon:
    """A bank, a state folder, a workspace and a judged process, all in one scratch folder."""

    def __init__(self, parent=None, isolation=os.environ.get("JUDGED_TEST_ISOLATION", "full"), as_root=False):
        """Below the level `full` an ordinary user starts it, unless `as_root`."""
        self.isolation = isolation
        self.user = 0 if as_root or isolation == "full" else ORDINARY_USER
        # Not pytest's tmp_path: a socket's path must be short, and other users must reach it.
        self._scratch = tempfile.TemporaryDirectory(prefix="e2e-", dir=parent)
        self.root = Path(self._scratch.name).resolve()
        self.root.chmod(0o755)
        os.chown(self.root, self.user, self.user)
        self.bank = Bank(self.root / "bank")
        self.state = self.root / "state"
        self.socket = self.root / "judged.sock"
        self.workspace = self.root / "workspace"
        self.workspace.mkdir()
        self.program = (public_programs() if self.user else BIN) / "judged"
        self.process = None
        self._stderr = self.root / "judged.stderr"
        self._clients = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            for client in self._clients:
                client.discard()
            if self.process:
                self.stop()
        finally:
            if self._stderr.exists():
                print(self.stderr[-8000:])  # pytest shows it when the test failed
            self._scratch.cleanup()

    def flags(self, config=None, workers=2, bank=None):
        """The usual command line. Writes the config, a dict, to a file."""
        flags = ["--bank", bank or self.bank.folder, "--state", self.state, "--socket", self.socket,
                 "--workers", str(workers)]
        config = dict(config or {})
        if self.isolation != "full":
            flags += ["--isolation", self.isolation]
        if self.isolation == "landlock":
            config["sandbox"] = {"accept_shared_files": True, **config.get("sandbox", {})}
        if SLOWDOWN > 1:
            config["judge"] = {"compile_cpu_seconds": int(10 * SLOWDOWN),
                               "batch_timeout_seconds": int(45 * SLOWDOWN), **config.get("judge", {})}
        if config:
            (self.root / "config.json").write_text(json.dumps(config))
            flags += ["--config", self.root / "config.json"]
        return flags

    def launch(self, flags, env=None, wrapper=(), pass_fds=()):
        """Runs judged with exactly these flags, and does not wait. A wrapper must end by executing it."""
        assert self.process is None, "judged is already running"
        # On cgroup v2 the daemon must be alone in its cgroup. systemd-run execs it, so the pid is judged's.
        scope = ["systemd-run", "--scope", "--quiet", "-p", "Delegate=yes"] if CGROUP_V2 else []
        user = as_user(self.user) if self.user else []
        with self._stderr.open("wb") as sink:
            self.process = subprocess.Popen(
                [*scope, *user, *wrapper, self.program, *flags], env={**BASE_ENV, **(env or {})}, cwd="/",
                stdin=subprocess.DEVNULL, stdout=sink, stderr=sink, start_new_session=True, pass_fds=pass_fds)

    def _is_ready(self):
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.socket)) == 0

    def wait_for_start_or_exit(self):
        """The exit status, or None if the daemon serves."""
        wait_until(lambda: self.process.poll() is not None or self._is_ready(), "judged to start")
        status = self.process.poll()
        if status is not None:
            self.process = None
        return status

    def start(self, config=None, workers=2, bank=None, env=None, flags=None):
        """Starts judged and waits until self.socket accepts. `flags` replaces the usual ones."""
        self.launch(self.flags(config, workers, bank) if flags is None else flags, env)
        status = self.wait_for_start_or_exit()
        assert status is None, f"judged exited with {status}: {self.stderr}"
        return self

    def failed_start(self, config=None, env=None, flags=None):
        """Expects judged to refuse to start, and returns what it said."""
        self.launch(self.flags(config) if flags is None else flags, env)
        status = self.wait_for_start_or_exit()
        assert status is not None and status > 0, f"exit status {status}: {self.stderr}"
        return self.stderr

    def stop(self):
        """Sends SIGTERM and expects exit status 0, which also shows that the daemon was still alive."""
        process, self.process = self.process, None
        try:
            assert process.poll() is None, f"judged had died with {process.returncode}: {self.stderr[-2000:]}"
            process.terminate()
            assert process.wait(TIMEOUT) == 0, self.stderr[-2000:]
        finally:
            process.kill()
            process.wait()

    def kill(self):
        process, self.process = self.process, None
        process.kill()
        process.wait()

    @property
    def stderr(self):
        """What the latest start has written so far."""
        return self._stderr.read_text(errors="replace")

    def log(self, run_id="run", tool=None):
        """The lines of a run's log, or only those of one tool."""
        path = self.state / "runs" / f"{run_id}.jsonl"
        # What follows the last newline is empty, or a line that is still being written.
        lines = [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []
        return [line for line in lines if tool in (None, line["tool"])]

    def logged_results(self, run_id="run"):
        """The id and verdict of each submission's result in a run's log, re-judges aside."""
        lines = self.log(run_id, "submit_code")
        return [(line["submission_id"], line["verdict"]) for line in lines if line["verdict"]]

    def client_env(self, **env):
        """The environment of a judge-mcp for this daemon. A value of None unsets a variable."""
        return without_none({**BASE_ENV, "JUDGED_SOCKET": str(self.socket),
                             "AGENT_WORKSPACE": str(self.workspace), "MODEL_NAME": "model",
                             "MODE": "iterative", "RUN_ID": "run", **env})

    def client(self, args=(), revision="2025-06-18", user=None, program=None, **env):
        """A judge-mcp, which works before the daemon starts. Upper-case keywords set its variables."""
        self._clients.append(McpClient(self.client_env(**env), args, revision, user, program))
        return self._clients[-1]

    def socket_client(self, **caller):
        self._clients.append(SocketClient(self.socket, **caller))
        return self._clients[-1]
