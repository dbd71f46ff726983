"""Runs deploy/quickstart from a private checkout against the existing build, in a scratch folder."""

import json
import os
import pwd
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import BIN, REPO, SLOWDOWN, SYSTEM_PATH, TIMEOUT, McpClient


class Quickstart:
    """`user` owns the checkout. With through_sudo, root runs the script as `sudo deploy/quickstart` would."""

    def __init__(self, user, through_sudo=False):
        self.user = pwd.getpwnam(user)
        self._scratch = tempfile.TemporaryDirectory(prefix="e2e-")
        self.root = Path(self._scratch.name).resolve()
        self.root.chmod(0o755)
        self.home = self.root / "home"
        self.checkout = self.home / "the checkout"
        self.env = {"PATH": SYSTEM_PATH, "JUDGE_BIN": str(self.checkout / "bin"), "HOME": str(self.home),
                    "AGENT_WORKSPACE": str(self.home / "work")}
        if through_sudo or user == "root":
            self.folder = self.root / "served"
            self.env["JUDGED_QUICKSTART_DIR"] = str(self.folder)
        else:
            self.folder = self.home / ".local/state/judged-quickstart"
        self._own_ids = {"user": self.user.pw_uid, "group": self.user.pw_gid, "extra_groups": []}
        self.through_sudo = through_sudo
        self._clients = []
        self._check_out()

    def _check_out(self):
        self.home.mkdir(mode=0o700)
        for name in "config", "deploy", "problems", "runtimes":
            shutil.copytree(REPO / name, self.checkout / name)
        shutil.copytree(BIN, self.checkout / "bin")
        shutil.copytree(BIN.parent / "lib/judged", self.checkout / "lib/judged")
        if SLOWDOWN > 1:
            self._raise_time_limits()
        for path in self.home, *self.home.rglob("*"):
            os.chown(path, self.user.pw_uid, self.user.pw_gid)

    def _raise_time_limits(self):
        path = self.checkout / "problems" / "problems.json"
        problems = json.loads(path.read_bytes())
        for fields in (fields for key, fields in problems.items() if not key.startswith("_")):
            fields["time_limit_cpu"] *= SLOWDOWN / 2
            fields["time_limit_wall"] *= SLOWDOWN / 2
        path.write_text(json.dumps(problems))
        (self.checkout / "config" / "judged.yaml").write_text(
            f"locale: en\njudge:\n  compile_cpu_seconds: {int(10 * SLOWDOWN)}\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            for client in self._clients:
                client.discard()
            self.env["JUDGED_QUICKSTART_DIR"] = str(self.folder)  # spares the machine's own quickstart
            self.run("stop")
        finally:
            self._scratch.cleanup()

    def attempt(self, *arguments, wrapper=()):
        ids = {} if self.through_sudo else self._own_ids
        env = {**self.env, "SUDO_USER": self.user.pw_name} if self.through_sudo else self.env
        return subprocess.run([*wrapper, self.checkout / "deploy" / "quickstart", *arguments], env=env,
                              cwd="/", stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                              timeout=TIMEOUT, umask=0o077, **ids)

    def run(self, *arguments):
        """What a successful run printed."""
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def printed_client(self, output):
        """The client that the printed config describes, started as the user."""
        config, _ = json.JSONDecoder().raw_decode(output, output.index('{\n  "mcpServers"'))
        server = config["mcpServers"]["judge"]
        env = {**server["env"], "JUDGED_WAIT": "0"}
        self._clients.append(McpClient(env, server["args"], user=self.user.pw_uid, program=server["command"]))
        return self._clients[-1]

    def daemons_uid(self):
        status = Path(f"/proc/{int((self.folder / 'judged.pid').read_text())}/status").read_text()
        return int(re.search(r"^Uid:\t(\d+)", status, re.MULTILINE)[1])

    def user_can_read(self, path):
        assert path.exists()
        return subprocess.run(["test", "-r", path], **self._own_ids).returncode == 0
