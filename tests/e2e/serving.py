"""Starts `judgectl serve`, and calls it with what it prints."""

import json
import os
import select
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import host
from gateway import HttpProgram
from harness import BASE_ENV, BIN, CGROUP_V2, PYTHON_ONLY, TIMEOUT

GATEWAY_ID = 65530
# On cgroup v2 it must be alone in its cgroup, and it leaves none but a login session's.
OWN_SCOPE = ["systemd-run", "--scope", "--quiet", "-p", "Delegate=yes"] if CGROUP_V2 else []


def as_user(uid):
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


def copy_programs(folder):
    """For other users, to whom the build folder may be closed. Returns judgectl."""
    folder.chmod(0o755)
    (folder / "bin").mkdir()
    for name in ("judged", "judged-launcher", "judge-gateway", "judgectl"):
        shutil.copy(BIN / name, folder / "bin")
    shutil.copytree(BIN.parent / "lib/judged", folder / "lib/judged")
    shutil.copytree(Path(__file__).parents[2] / "runtimes", folder / "share/judged/runtimes")
    return folder / "bin/judgectl"


class Serving(HttpProgram):
    """It has no HOME, and a TMPDIR of its own."""

    def __init__(self, program=BIN / "judgectl", wrapper=OWN_SCOPE):
        self._scratch = tempfile.TemporaryDirectory(prefix="e2e-", dir="/tmp")
        self.root = Path(self._scratch.name)
        self.root.chmod(0o755)
        self.temporary = self.root / "tmp"
        self.temporary.mkdir()
        self.temporary.chmod(0o1777)
        super().__init__([*wrapper, program, "serve"], {**BASE_ENV, "TMPDIR": str(self.temporary)})

    def __exit__(self, *_):
        try:
            super().__exit__()
        finally:
            self._scratch.cleanup()

    def quick(self, **config):
        """Flags for a quick start on a free port."""
        config = {**PYTHON_ONLY, "socket": {"service_group": GATEWAY_ID}, **config}
        (self.root / "config.json").write_text(json.dumps(config))
        return ["--listen", "127.0.0.1:0", "--config", self.root / "config.json"]

    def launch(self, *flags, **env):
        with open(self._stderr.name, "wb") as sink:
            self.process = subprocess.Popen([*self.command, *flags], env={**self.env, **env}, cwd="/",
                                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=sink,
                                            start_new_session=True)
        return self

    def await_announcement(self):
        # It is one write. The end of the output would not come while a wrapper holds the pipe.
        with self.process.stdout as output:
            assert select.select([output], [], [], TIMEOUT)[0], self.stderr
            self.output = os.read(output.fileno(), 4096).decode()
        assert self.output, self.stderr
        if self.output.startswith("{"):
            self.told = json.loads(self.output)
        else:
            exports = (word.split("=", 1) for word in shlex.split(self.output, comments=True) if "=" in word)
            self.told = {name.removeprefix("JUDGED_").lower(): value for name, value in exports}
        self.address = urlsplit(self.told["url"]).hostname, urlsplit(self.told["url"]).port
        self.use_token(self.told.get("token"))
        return self

    def start(self, *flags, **env):
        return self.launch(*flags, **env).await_announcement()

    def use_token(self, token):
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def run_code(self, code="print(6 * 7)", language="python", **fields):
        return self.request("POST", "/run_code", {"language": language, "code": code, **fields})

    def answers(self):
        return self.run_code().json["run_result"]["stdout"] == "42\n"

    def pid_of(self, name):
        everyone = [self.process.pid, *host.descendants(self.process.pid)]
        return next((pid for pid in everyone if host.status_of(pid).get("Name") == name), None)

    def traces(self):
        traces = host.Traces()
        traces.note(host.descendants(self.process.pid))
        return traces

    def exit_status(self):
        process, self.process = self.process, None
        try:
            return process.wait(TIMEOUT)
        finally:
            process.kill()
            process.stdout.close()

    def signal_group(self, number):
        """As a terminal does."""
        os.killpg(self.process.pid, number)
