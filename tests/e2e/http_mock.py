"""A loopback HTTP server that records what is posted to it."""

import json
import ssl
import subprocess
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import as_bytes, wait_until


@dataclass
class Received:
    path: str
    headers: Message
    body: bytes
    method: str

    @property
    def json(self):
        return json.loads(self.body)


def make_certificate(folder, address="127.0.0.1"):
    """The files of a self-signed certificate and of its key."""
    files = folder / f"{address}.crt", folder / f"{address}.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", f"subjectAltName=IP:{address}", "-out", files[0], "-keyout", files[1]],
                   check=True, capture_output=True)
    return files


class MockServer(ThreadingHTTPServer):
    """`answer` takes a Received and gives a status and a body, and optionally headers."""

    request_queue_size = 256

    def __init__(self, answer=lambda request: (200, "{}"), certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer = answer
        self.received = []
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def at(self, path):
        return [request for request in self.received if request.path == path]

    def wait_for(self, path, count=1):
        wait_until(lambda: len(self.at(path)) >= count, f"{count} requests to {path}")
        return self.at(path)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Received(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"])),
                           self.command)
        self.server.received.append(request)
        status, body, *headers = self.server.answer(request)
        self.send_response(status)
        for name, value in {"Content-Length": len(as_bytes(body)), **dict(*headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(as_bytes(body))

    do_PUT = do_POST

    def log_message(self, *_):
        pass
