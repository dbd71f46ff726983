"""A redis-server on loopback, nodes that share it, and a link to it that can be cut."""

import contextlib
import re
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from gateway import Gateway
from harness import PYTHON_ONLY, REPO, SLOWDOWN, TIMEOUT, Daemon, wait_until
from http_mock import make_certificate

KEYS = "judged:v1:"
CLAIM_SECONDS = int(2 * SLOWDOWN)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def read_reply(stream):
    line = stream.readline().decode()
    kind, rest = line[:1], line[1:-2]
    if kind in ("", "-"):
        raise ConnectionError(rest)
    if kind == "*":
        return [read_reply(stream) for _ in range(int(rest))]
    if kind == "$":
        return None if rest == "-1" else stream.read(int(rest) + 2)[:-2].decode()
    return int(rest) if kind == ":" else rest


class Redis:
    """Calling it sends a command."""

    def __init__(self, *flags, password=None):
        if not shutil.which("redis-server"):
            pytest.skip("no redis-server: run deploy/install-dependencies test")
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)
        self.port = free_port()
        self.sign_in = [password] if password else []
        self.url = f"redis://127.0.0.1:{self.port}"
        # Without fsync the file still outlasts the process, and a slow disk delays no test.
        self.command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--dir", self.folder,
                        "--save", "", "--appendonly", "yes", "--appendfsync", "no", *flags,
                        *(["--requirepass", password] if password else [])]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._scratch.cleanup()

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)

        def answers():
            assert self.process.poll() is None, "redis-server did not start"
            with contextlib.suppress(ConnectionError):
                return self("DBSIZE") >= 0
        wait_until(answers, "Redis to start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), TIMEOUT)

    def __call__(self, *words):
        with self.connect() as link, link.makefile("rb") as told:
            for command in [("AUTH", *self.sign_in), words] if self.sign_in else [words]:
                parts = [word if isinstance(word, bytes) else str(word).encode() for word in command]
                framed = b"".join(b"$%d\r\n%s\r\n" % (len(part), part) for part in parts)
                link.sendall(b"*%d\r\n" % len(parts) + framed)
                reply = read_reply(told)
            return reply

    def holder(self, job_id):
        state, node = self("HMGET", f"{KEYS}job:{job_id}", "state", "node")
        return node if state == "active" else None


class DocumentedRedis(Redis):
    """Runs the config of docs/cluster.md. Only its port, files and password are filled in."""

    def __init__(self, password, without=""):
        super().__init__()
        self.certificate, key = make_certificate(self.folder)
        manual = (REPO / "docs/cluster.md").read_text()
        config, = re.findall(r"^```\n(appendonly .*?)^```", manual, re.MULTILINE | re.DOTALL)
        for shown, used in {"6379": self.port, "/etc/redis/redis.crt": self.certificate,
                            "/etc/redis/redis.key": key, "PASSWORD": password, without: ""}.items():
            assert shown in config
            config = config.replace(shown, str(used))
        (self.folder / "redis.conf").write_text(config)
        self.command = ["redis-server", self.folder / "redis.conf", "--bind", "127.0.0.1",
                        "--dir", self.folder]
        self.url = f"rediss://judge@127.0.0.1:{self.port}"
        self.sign_in = "judge", password

    def connect(self):
        context = ssl.create_default_context(cafile=self.certificate)
        return context.wrap_socket(super().connect(), server_hostname="127.0.0.1")


class Link(socketserver.ThreadingTCPServer):
    """A proxy. While `up` is clear it holds all bytes back, as a dead switch does."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, redis):
        super().__init__(("127.0.0.1", 0), None)
        self.target = "127.0.0.1", redis.port
        self.url = f"redis://127.0.0.1:{self.server_address[1]}"
        self.up = threading.Event()
        self.up.set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.up.set()
        self.shutdown()
        self.server_close()

    def finish_request(self, near, _):
        with contextlib.suppress(OSError), socket.create_connection(self.target) as far:
            while True:
                source = select.select([near, far], [], [])[0][0]
                data = source.recv(1 << 16)
                self.up.wait()
                if not data:
                    return
                (far if source is near else near).sendall(data)


class Cluster(contextlib.ExitStack):
    def __init__(self, redis):
        super().__init__()
        self.redis = redis

    def daemon(self, workers=1):
        daemon = self.enter_context(Daemon())
        daemon.bank.add("sum")
        return daemon.start(PYTHON_ONLY, workers)

    def node(self, *flags, daemon=None, url=None, claim_seconds=CLAIM_SECONDS, **env):
        node = self.enter_context(Gateway(daemon or self.daemon()))
        node.start("--redis", url or self.redis.url, "--claim-seconds", str(claim_seconds),
                   "--allow-callback", "127.0.0.1", *flags, **env)
        node.name = wait_until(lambda: re.search(r"as the node (\S+)\n", node.stderr), "its name")[1]
        return node
