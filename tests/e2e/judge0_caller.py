"""Calls a gateway as Judge0's clients do."""

import base64
import json
import socket

from harness import SLOWDOWN, SUM_PYTHON, TIMEOUT, wait_until, without_none

CPP, PYTHON = 54, 71


def without_packages(config=None):
    """Offering them would cost each daemon seconds."""
    languages = (config or {}).get("languages", {})
    return {"languages": {**languages, "python3": {**languages.get("python3", {}), "job_packages": []}}}


def b64(content):
    return base64.b64encode(content if isinstance(content, bytes) else content.encode()).decode()


def submission(source=SUM_PYTHON, language=PYTHON, **attributes):
    """An attribute of None is left out."""
    return without_none({"source_code": source, "language_id": language, "stdin": "1 2\n",
                         "wall_time_limit": min(60, 30 * SLOWDOWN), **attributes})


class Judge0:
    def __init__(self, gateway):
        self.gateway = gateway

    def __call__(self, method, path, body=None, status=200, **headers):
        reply = self.gateway.request(method, path, body, {name.replace("_", "-"): value
                                                          for name, value in headers.items()})
        assert reply.status == status, reply.text
        return reply.json if reply.text else None

    def run(self, *arguments, query="fields=*", **attributes):
        return self("POST", "/submissions?wait=true&" + query, submission(*arguments, **attributes), 201)

    def faults(self, *arguments, query="", **attributes):
        return self("POST", "/submissions?" + query, submission(*arguments, **attributes), 422)

    def submit(self, *arguments, **attributes):
        return self("POST", "/submissions", submission(*arguments, **attributes), 201)["token"]

    def status_id(self, token):
        return self("GET", f"/submissions/{token}?fields=status_id")["status_id"]

    def result(self, token):
        wait_until(lambda: self.status_id(token) > 2, "the submission to end")
        return self("GET", f"/submissions/{token}?fields=*")

    def begin_waiting(self, *arguments, **attributes):
        """The socket of a call with wait=true, whose reply nobody has read."""
        body = json.dumps(submission(*arguments, **attributes)).encode()
        connection = socket.create_connection(self.gateway.address, TIMEOUT)
        connection.sendall(b"POST /submissions?wait=true HTTP/1.1\r\nHost: localhost\r\n"
                           b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        return connection
