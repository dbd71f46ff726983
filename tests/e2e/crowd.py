"""Thousands of connections to one server, from one thread."""

import contextlib
import http.client
import json
import resource
import socket

from harness import TIMEOUT


def most_connections():
    """What a server that this process starts will hold, given the limit on descriptors."""
    return resource.getrlimit(resource.RLIMIT_NOFILE)[1] // 4 * 3


@contextlib.contextmanager
def crowd(server, size):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limits[1], limits[1]))
    with contextlib.ExitStack() as opened:
        opened.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        yield [opened.enter_context(socket.create_connection(server.address, TIMEOUT)) for _ in range(size)]


def ask_all(connections, method, path, value=None):
    """Sends on every connection before it reads from any. Returns each status and JSON body."""
    body = b"" if value is None else json.dumps(value).encode()
    request = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode()
    for connection in connections:
        connection.sendall(request + body)
    replies = []
    for connection in connections:
        with http.client.HTTPResponse(connection) as response:
            response.begin()
            replies.append((response.status, json.load(response)))
    return replies
