"""Finds other projects' own clients, which are not in the repository. docs/development.md lists them."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import SYSTEM_PATH, TIMEOUT


def client_path(name):
    """A file or folder in JUDGED_TEST_CLIENTS. Skips the test if that variable is not set."""
    folder = os.environ.get("JUDGED_TEST_CLIENTS")
    if not folder:
        pytest.skip("no folder of clients: set JUDGED_TEST_CLIENTS")
    path = Path(folder) / name
    assert path.exists(), f"{path} is missing: see docs/development.md"
    return path


def run_client(script, *import_folders, **env):
    """What a script prints in the clients' Python. It inherits no variable, so it finds no key or proxy."""
    env = {"PATH": SYSTEM_PATH, "PYTHONDONTWRITEBYTECODE": "1",
           "PYTHONPATH": ":".join(str(client_path(folder)) for folder in import_folders), **env}
    done = subprocess.run([client_path("env/bin/python"), "-c", script], env=env, cwd="/",
                          capture_output=True, text=True, timeout=TIMEOUT)
    assert done.returncode == 0, done.stderr
    return done.stdout
