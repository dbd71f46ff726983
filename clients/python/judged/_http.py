"""HTTP/1.1 POSTs over connections that a process's clients share. Any fault of the wire is an OSError."""

from __future__ import annotations

import atexit
import errno
import functools
import os
import re
import socket
import ssl
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Callable, TypeVar
from urllib.parse import quote, unquote, urlsplit

from ._steps import Ready, Resolve, Steps

T = TypeVar("T")

MOST_CONNECTIONS = 256
_BLOCK_BYTES = 1 << 18


@dataclass(frozen=True)
class Endpoint:
    url: str  # without credentials, so fit for messages
    host: str
    port: int
    ca_file: str | None
    silence: float
    token: str = field(repr=False)

    @staticmethod
    def parse(url: str, token: str | None, ca_file: str | None, silence: float) -> Endpoint:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
            raise ValueError("The gateway's URL must be like http://HOST:PORT or https://x:TOKEN@HOST:PORT.")
        token = token or unquote(parts.password or parts.username or "") or os.environ.get("JUDGED_TOKEN", "")
        if not re.fullmatch("[ -~]*", token.strip()):
            raise ValueError("The token must be one line of ASCII.")
        path = quote(parts.path.rstrip("/"), safe="/%")
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return Endpoint(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}", parts.hostname, port,
                        ca_file, silence, token.strip())

    def head(self, route: str, length: int) -> bytes:
        parts = urlsplit(self.url)
        authorization = f"Authorization: Bearer {self.token}\r\n" if self.token else ""
        return (f"POST {parts.path}{route} HTTP/1.1\r\nHost: {parts.netloc}\r\n{authorization}"
                f"Content-Type: application/json\r\nContent-Length: {length}\r\n\r\n").encode()


# A deque's pop and append are atomic, so there is no lock that a fork could leave held.
_idle: dict[tuple[str, str | None], deque[socket.socket]] = {}


def _close_idle() -> None:
    """Sends nothing, so after a fork the parent's connections stay whole."""
    while _idle:
        for each in list(_idle.popitem()[1]):
            each.close()


atexit.register(_close_idle)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_idle)


@functools.lru_cache(maxsize=None)
def _tls_context(ca_file: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise ValueError(f"The certificates in {ca_file} cannot be read: {error}") from error


def _still_open(idle: socket.socket) -> bool:
    try:
        idle.recv(1)
    except OSError as error:
        return isinstance(error, (BlockingIOError, ssl.SSLWantReadError))
    return False


class Call:
    """One request and its reply. Leaving it before the reply's end drops the connection, and so the work."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.status = 0
        self.headers: dict[str, str] = {}
        self._endpoint = endpoint
        self._pool = _idle.setdefault((endpoint.url, endpoint.ca_file), deque())
        self._process = os.getpid()
        self._socket: socket.socket
        self._received = bytearray()
        self._lasting = False
        self._chunked = False
        self._left: int | None = None  # of the body or its chunk; None if the body ends with the connection
        self._ended = False

    def __enter__(self) -> Call:
        return self

    def __exit__(self, *_: object) -> None:
        if not hasattr(self, "_socket"):
            return
        if self._process == os.getpid():
            if self._ended and self._lasting and not self._received and len(self._pool) < MOST_CONNECTIONS:
                self._pool.append(self._socket)
                return
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)  # a forked child may hold a copy
        self._socket.close()

    def post(self, route: str, body: bytes) -> Steps[None]:
        """Ends when the reply's headers are there."""
        if not self._take_idle():
            yield from self._connect()
        sent = True
        try:
            yield from self._send(self._endpoint.head(route, len(body)) + body[:_BLOCK_BYTES])
            yield from self._send(memoryview(body)[_BLOCK_BYTES:])
        except (ConnectionError, ssl.SSLError):
            sent = False  # a refusal may have come before the whole body was read
        while self.status < 200:
            yield from self._read_head()
        self._lasting &= sent

    def read_some(self) -> Steps[bytes]:
        """The next part of the body, which is empty only at its end."""
        if self._chunked and not self._left and not self._ended:
            yield from self._begin_chunk()
        if self._ended or self._left == 0:
            self._ended = True
            return b""
        if not self._received:
            yield from self._receive(may_end=self._left is None)
        part = bytes(self._received[:self._left])
        del self._received[:len(part)]
        if self._left is not None:
            self._left -= len(part)
        return part

    def read_all(self) -> Steps[bytes]:
        parts = []
        while part := (yield from self.read_some()):
            parts.append(part)
        return b"".join(parts)

    def _take_idle(self) -> bool:
        with suppress(IndexError):
            while not _still_open(idle := self._pool.pop()):
                idle.close()
            self._socket = idle
            return True
        return False

    def _connect(self) -> Steps[None]:
        addresses = yield Resolve(self._endpoint.host, self._endpoint.port)
        if isinstance(addresses, OSError):
            raise addresses
        for number, (family, _, _, _, address) in enumerate(addresses, 1):
            try:
                yield from self._connect_to(family, address)
                break
            except OSError:
                if number == len(addresses):
                    raise
        if self._endpoint.url.startswith("https:"):
            self._socket = secured = _tls_context(self._endpoint.ca_file).wrap_socket(
                self._socket, server_hostname=self._endpoint.host, do_handshake_on_connect=False)
            yield from self._when_ready(secured.do_handshake, to_write=False)

    def _connect_to(self, family: int, address: tuple[object, ...]) -> Steps[None]:
        self._socket = socket.socket(family)
        try:
            self._socket.setblocking(False)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with suppress(BlockingIOError):
                self._socket.connect(address)
            yield from self._wait(to_write=True)
            if code := self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                raise OSError(code, os.strerror(code))
        except OSError:
            self._socket.close()
            raise

    def _wait(self, to_write: bool) -> Steps[None]:
        if not (yield Ready(self._socket.fileno(), to_write, self._endpoint.silence)):
            raise OSError(errno.ETIMEDOUT, f"it was silent for {self._endpoint.silence:g} s")

    def _when_ready(self, operation: Callable[[], T], to_write: bool) -> Steps[T]:
        while True:
            try:
                return operation()
            except BlockingIOError:
                wants_to_write = to_write
            except (ssl.SSLWantReadError, ssl.SSLWantWriteError) as error:
                wants_to_write = isinstance(error, ssl.SSLWantWriteError)
            yield from self._wait(wants_to_write)

    def _send(self, data: bytes | memoryview) -> Steps[None]:
        while data:
            count = yield from self._when_ready(lambda: self._socket.send(data[:_BLOCK_BYTES]), to_write=True)
            data = data[count:]

    def _receive(self, may_end: bool = False) -> Steps[None]:
        part = yield from self._when_ready(lambda: self._socket.recv(_BLOCK_BYTES), to_write=False)
        if not part and not may_end:
            raise ConnectionError("the connection was closed before the reply's end")
        self._received += part

    def _read_line(self) -> Steps[str]:
        while (end := self._received.find(b"\n")) < 0:
            if len(self._received) > _BLOCK_BYTES:
                raise ConnectionError("the reply is not HTTP")
            yield from self._receive()
        line = self._received[:end].decode("latin-1").strip()
        del self._received[:end + 1]
        return line

    def _read_head(self) -> Steps[None]:
        start = _matched(r"HTTP/1\.([01]) ([0-9]{3})( .*)?", (yield from self._read_line()))
        self.status, self.headers = int(start[2]), {}
        while line := (yield from self._read_line()):
            name, _, value = line.lower().partition(":")
            self.headers[name] = value.strip()
        self._chunked = "chunked" in self.headers.get("transfer-encoding", "")
        if not self._chunked and "content-length" in self.headers:
            self._left = int(_matched("[0-9]{1,18}", self.headers["content-length"])[0])
        self._lasting = (start[1] == "1" and "close" not in self.headers.get("connection", "")
                         and (self._chunked or self._left is not None))

    def _begin_chunk(self) -> Steps[None]:
        if self._left == 0:
            _matched("", (yield from self._read_line()))
        self._left = int(_matched("([0-9a-fA-F]{1,15})( *;.*)?", (yield from self._read_line()))[1], 16)
        if self._left == 0:
            while (yield from self._read_line()):
                pass  # trailers
            self._ended = True


def _matched(pattern: str, text: str) -> re.Match[str]:
    if match := re.fullmatch(pattern, text):
        return match
    raise ConnectionError(f"the reply is not HTTP: {text[:80]!r}")
