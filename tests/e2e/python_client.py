"""Makes the Python package importable, and plays a gateway that fails on cue."""

import json
import sys

from harness import REPO
from http_mock import Handler, MockServer, Received

PACKAGE = REPO / "clients/python"
sys.path.insert(0, str(PACKAGE))

import judged  # noqa: E402

STREAM = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
HANG_UP = None


def fenced(code, tag="python"):
    return f"```{tag}\n{code}\n```"


def chunk(value):
    """Of bytes as they are, or of a value as a line of JSON."""
    data = value if isinstance(value, bytes) else json.dumps(value).encode() + b"\n"
    return b"%x\r\n%b\r\n" % (len(data), data)


def whole(status, value, headers=""):
    body = value if isinstance(value, bytes) else json.dumps(value).encode()
    return [f"HTTP/1.1 {status} X\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body]


def error(status, message="it failed", **more):
    return {"statusCode": status, "error": "Error", "message": message, **more}


def accepted(job, **more):
    """It bears the job's source, which shows whose result it is."""
    return {"verdict": "AC", "compileOutput": job["source"], "tests": [], "passed": 1, "total": 1, **more}


def healthy(request):
    if request.path.endswith("/v1/run"):
        return whole(200, accepted(request.json))
    lines = [accepted(job, index=index) for index, job in enumerate(request.json["jobs"])]
    return [STREAM, b"".join(map(chunk, [b"\n", *reversed(lines), {"done": True}, b""]))]


class ScriptedGateway(MockServer):
    """Answers with each of `script` in turn, and then healthily.

    An answer is what to write, piece by piece, or a function from the request to that.
    """

    request_queue_size = 1024

    def __init__(self, *script, certificate=None):
        super().__init__(certificate=certificate)
        self.RequestHandlerClass = ScriptedHandler
        self.script = list(script)
        self.connections = []

    def client(self, patience=20, **settings):
        return judged.Client(self.url, patience=patience, **settings)

    def sources(self):
        """Those of each request."""
        return [[job["source"] for job in each.json.get("jobs", [each.json])] for each in self.received]

    def handle_error(self, *_):
        if not isinstance(sys.exc_info()[1], OSError):  # clients hang up on purpose
            raise


class ScriptedHandler(Handler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.connections.append(self.connection)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = Received(self.path, self.headers, body, self.command)
        self.server.received.append(request)
        answer = self.server.script.pop(0) if self.server.script else healthy
        for piece in answer(request) if callable(answer) else answer:
            if piece is HANG_UP:
                self.close_connection = True
                return
            self.wfile.write(piece)
