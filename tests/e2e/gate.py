"""Lets a test steer sandboxed programs, so that no outcome depends on timing."""

import os
import select
import tempfile
from pathlib import Path

from harness import PYTHON_ONLY


class Gate:
    """A host folder that `config` mounts into Python sandboxes. With a FIFO in it, it is not copied."""

    def __init__(self):
        # Sandboxes have a /tmp of their own.
        self._scratch = tempfile.TemporaryDirectory(prefix="e2e-gate-", dir="/var/tmp")
        self.folder = Path(self._scratch.name)
        self.folder.chmod(0o755)
        python = {"mounts": [str(self.folder)], "job_packages": []}
        self.config = {"languages": {"python3": python}}
        self.python_only = {"languages": {**PYTHON_ONLY["languages"], "python3": python}}
        self._flag, fifo = self.folder / "open", self.folder / "tickets"
        os.mkfifo(fifo)
        fifo.chmod(0o644)
        self._tickets = os.open(fifo, os.O_RDWR | os.O_NONBLOCK)
        # Python that sleeps until open() is called.
        self.wait = f"import os, time\nwhile not os.path.exists('{self._flag}'): time.sleep(0.02)\n"
        # Python that sets `ticket` to the next byte of add_tickets(), which tells one run from the next.
        self.take_ticket = f"import os\nticket = os.read(os.open('{fifo}', os.O_RDONLY), 1).decode()\n"
        # Python that takes a ticket if there is one, which shows that it has started.
        self.sign_in = f"import os\ntry: os.read(os.open('{fifo}', os.O_NONBLOCK), 1)\nexcept OSError: pass\n"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._tickets)
        self._scratch.cleanup()

    def open(self):
        self._flag.touch()

    def close(self):
        self._flag.unlink()

    def add_tickets(self, letters):
        os.write(self._tickets, letters.encode())

    def is_out_of_tickets(self):
        return not select.select([self._tickets], [], [], 0)[0]

    def take_unused_tickets(self):
        return os.read(self._tickets, 4096).decode()
