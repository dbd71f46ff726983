"""Serves scripted models through the Chat Completions API, to try `judgectl solve` without a real one.

scripted_models.py PORT NAME=FILE...   Each model answers every problem with the Python program in its file.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PROGRAMS = {name: Path(file).read_text() for name, file in (word.split("=") for word in sys.argv[2:])}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_first_turn = len(request["messages"]) == 2
        text = f"```python\n{PROGRAMS[request['model']]}```" if is_first_turn else "That is my best."
        body = json.dumps({
            "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 500, "completion_tokens": 20},
        }).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
