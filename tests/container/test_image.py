"""The image under the rights that containers commonly get. tests/container/run builds it and starts this."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

import host
from harness import SLOWDOWN, TIMEOUT, wait_until

CONFIG = Path("/etc/slow-machine.json")
OTHER_SECCOMP = "/etc/other-seccomp.json"
RESTRICTED = ["--user", "12345:12345", "--cap-drop", "ALL", "--security-opt", "no-new-privileges",
              "--read-only", "--read-only-tmpfs=false", "--tmpfs", "/tmp", "--cpus", "1.5"]
# Podman's flags, the level that the image must choose, and the gateway's user.
RIGHTS = {
    "default": ([], "landlock", 65530),
    "privileged": (["--privileged"], "full", 65530),
    "user": (["--user", "12345"], "landlock", 12345),
    "no-capabilities": (["--cap-drop", "ALL"], "landlock", 0),
    "read-only": (["--read-only", "--read-only-tmpfs=false", "--tmpfs", "/tmp:noexec"], "landlock", 65530),
    "restricted": (RESTRICTED, "landlock", 12345),
}
if os.path.exists(OTHER_SECCOMP):
    PROFILE = ["--security-opt", f"seccomp={OTHER_SECCOMP}"]
    # Docker also grants these three by default.
    RIGHTS["other-seccomp"] = ([*PROFILE, "--cap-add", "AUDIT_WRITE,MKNOD,NET_RAW"], "landlock", 65530)
    RIGHTS["other-seccomp-restricted"] = ([*PROFILE, *RESTRICTED], "landlock", 12345)
PROGRAMS = {
    "python": {"right": "print(int(input()) * 2)", "hog": "hog = b'x' * (300 << 20)",
               "spin": "while True: pass"},
    "cpp": {"right": '#include <stdio.h>\nint main() { int n; scanf("%d", &n); printf("%d\\n", n * 2); }',
            "hog": "int main() { volatile char* hog = new char[300 << 20];\n"
                   "  for (int i = 0; i < 300 << 20; i += 4096) hog[i] = 1; }",
            "spin": "int main() { for (volatile int n = 0;;) n = 1; }"},
}


def podman(*words):
    done = subprocess.run(["podman", *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          timeout=TIMEOUT)
    assert done.returncode == 0, done.stdout
    return done.stdout.strip()


class Container:
    def __init__(self, name):
        self.name = name

    def state(self):
        return json.loads(podman("inspect", "--format", "{{json .State}}", self.name))

    @property
    def log(self):
        return podman("logs", self.name)

    def await_start(self):
        self.pid = self.state()["Pid"]
        log = Path(podman("inspect", "--format", "{{.HostConfig.LogConfig.Path}}", self.name))
        wait_until(lambda: "JUDGED_SOCKET=" in log.read_text() or not host.status_of(self.pid), "its start")
        assert host.status_of(self.pid), self.log
        self.token = "".join(re.findall(r"JUDGED_TOKEN=(\w+)", self.log))
        return self

    def post(self, path, **body):
        command = ["nsenter", "--target", str(self.pid), "--net", "curl", "--silent", "--data-binary", "@-",
                   "--header", f"Authorization: Bearer {self.token}", f"http://127.0.0.1:3001{path}"]
        return json.loads(subprocess.check_output(command, input=json.dumps(body).encode(), timeout=TIMEOUT))


@contextmanager
def started(flags, *arguments, packages=()):
    if os.environ.get("JUDGED_TEST_GUEST") != "1":
        pytest.skip("this test needs the image; run it with tests/container/run")
    # Under emulation the compiler's self-test would pass its default limit.
    CONFIG.write_text(json.dumps({"judge": {"compile_cpu_seconds": 10 * SLOWDOWN},
                                  "socket": {"service_group": 65530},
                                  "languages": {"python3": {"job_packages": packages}}}))
    container = Container(f"judged-test-{os.urandom(4).hex()}")
    podman("create", "--name", container.name, "--pull=never", "--network=none", "--log-driver=k8s-file",
           f"--volume={CONFIG}:{CONFIG}:ro", f"--env=JUDGE0_CONFIG_FILE={CONFIG}", *flags,
           "localhost/judged", *arguments)
    container.flags = flags
    try:
        podman("start", container.name)
        yield container
        podman("stop", "--time", "60", container.name)
    finally:
        print(container.log)  # pytest shows it when the test failed
        container.exit_status = container.state()["ExitCode"]
        podman("rm", "--force", container.name)


@pytest.fixture(scope="module", params=RIGHTS)
def container(request):
    flags, level, gateway_user = RIGHTS[request.param]
    with started(flags) as running:
        running.level, running.gateway_user = level, gateway_user
        yield running.await_start()
    assert running.exit_status == 0


def test_it_says_which_level_it_chose(container):
    assert f"The isolation level is {container.level}," in container.log
    status = json.loads(podman("exec", container.name, "judgectl", "status", "--json"))
    assert status["isolation"] == container.level
    assert status["workers"] == (1 if "--cpus" in container.flags else os.cpu_count())


def test_the_gateway_has_no_privilege(container):
    [status] = [status for status in map(host.status_of, host.descendants(container.pid))
                if status.get("Name") == "judge-gateway"]
    assert status["Uid"].split() == [str(container.gateway_user)] * 4 and int(status["CapPrm"], 16) == 0


@pytest.mark.parametrize("language", PROGRAMS)
def test_run_code_answers_and_keeps_the_limits(container, language):
    def run(name):
        reply = container.post("/run_code", language=language, code=PROGRAMS[language][name], stdin="21\n",
                               memory_limit_MB=128, compile_timeout=10 * SLOWDOWN,
                               run_timeout=1 if name == "spin" else 10 * SLOWDOWN)
        assert reply.get("run_result"), reply
        return reply["status"], reply["run_result"]

    status, ran = run("right")
    assert (status, ran["stdout"]) == ("Success", "42\n")
    status, ran = run("hog")
    assert status == "Failed" and "memory limit" in ran["stderr"].lower()
    status, ran = run("spin")
    assert (status, ran["status"]) == ("Failed", "TimeLimitExceeded")


@pytest.mark.parametrize("by_config", [False, True])
def test_a_level_that_was_asked_for_is_never_weakened(tmp_path, by_config):
    (tmp_path / "judged.yaml").write_text("sandbox:\n  isolation: full\n")
    arguments = ["--config", "/config/judged.yaml"] if by_config else ["--isolation=full"]
    with started(["--volume", f"{tmp_path}:/config:ro"], *arguments) as refused:
        assert podman("wait", refused.name) == "2" and "judged did not start" in refused.log


def test_it_takes_a_token_from_the_environment_and_has_numpy():
    with started(["--env", "JUDGED_TOKEN=opensesame"], packages=["numpy"]) as container:
        assert "run_result" not in container.await_start().post("/run_code", language="python", code="")
        assert "opensesame" not in container.log
        container.token = "opensesame"
        reply = container.post("/run_code", language="python", run_timeout=10 * SLOWDOWN,
                               code="import numpy\nprint(numpy.arange(4).sum())")
        assert reply["run_result"]["stdout"] == "6\n"
