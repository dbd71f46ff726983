"""`cmake --install`, and the client configs and man pages that it brings."""

import json
import re
import subprocess
import tomllib

import pytest

import harness
from harness import BIN, NOBODY, REPO, SUM_CPP, SUM_PYTHON
from installed import installed_prefix
from judgectl import Judgectl

CLIENTS = REPO / "config" / "clients"


@pytest.fixture(scope="module")
def prefix():
    with installed_prefix() as folder:
        yield folder


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_installed_programs_judge_the_installed_bank(prefix, daemon, monkeypatch):
    monkeypatch.setattr(harness, "BIN", prefix / "bin")
    daemon.start({"user": "nobody", "socket": {"group": str(NOBODY)}}, bank=prefix / "share/judged/problems")
    client = daemon.client(user=NOBODY)
    assert client.submit("sum", SUM_CPP, "cpp")["final_status"] == "AC"
    assert client.submit("sum", SUM_PYTHON)["final_status"] == "AC"
    assert "warning" not in daemon.stderr.replace("warning: there are more workers", "")

    ctl = Judgectl(daemon.root, daemon.socket)
    ctl.program = prefix / "bin" / "judgectl"
    assert [row["ac_rate"] for row in ctl.json("report")["summary"]] == [1]


def test_it_holds_every_built_program_and_library(prefix):
    for built in *BIN.iterdir(), *BIN.parent.glob("lib/judged/*"):
        assert (prefix / built.relative_to(BIN.parent)).is_file()


def test_no_installed_file_leads_back_to_the_checkout(prefix):
    for path in prefix.rglob("*"):
        assert path.resolve().is_relative_to(prefix)
    for program in "judged", "judged-launcher", "judgectl":
        assert str(REPO) not in output_of("readelf", "--dynamic", prefix / "bin" / program)
    assert f'ExecStart="{prefix}/bin/judged"' in (prefix / "lib/systemd/system/judged.service").read_text()


@pytest.mark.parametrize("program", ["judged", "judge-mcp", "judgectl", "judged-migrate", "judge-gateway"])
def test_a_man_page_names_every_option_and_command(prefix, program):
    [page] = prefix.glob(f"share/man/man*/{program}.*")
    words = set(re.findall(r"[\w-]+", page.read_text().replace(r"\-", "-")))
    text = output_of(prefix / "bin" / program, "--help").split("Examples:")[0]
    named = {*re.findall(r"--[a-z0-9-]+", text), *re.findall(r"^  ([a-z]+)   ", text, re.MULTILINE)}
    assert len(named) > 3 and named <= words


@pytest.mark.parametrize("name", sorted(str(path.relative_to(CLIENTS)) for path in CLIENTS.rglob("*.*")))
def test_a_client_config_starts_a_working_server(daemon, name):
    on_windows = name.startswith("windows/")
    (daemon.root / "c").mkdir()
    text = (CLIENTS / name).read_text().replace("/home/model/workspace", str(daemon.workspace))
    text = text.replace("${workspaceFolder}", r"c:\\workspace" if on_windows else str(daemon.workspace))
    config = tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
    key = "mcp_servers" if "codex" in name else "servers" if "vscode" in name else "mcpServers"
    server = config[key]["judge"]
    command = [server["command"], *server["args"]]
    if on_windows:
        assert command[0] == "wsl.exe"
        command = command[command.index("-e") + 1:]
    assert command[0] == "/usr/bin/judge-mcp"

    env = {**dict.fromkeys(["AGENT_WORKSPACE", "MODEL_NAME", "MODE", "RUN_ID"]), **server.get("env", {})}
    client = daemon.start().client(command[1:], WSL_MOUNT_ROOT=str(daemon.root), **env)
    workspace = daemon.root / "c/workspace" if on_windows else daemon.workspace
    assert client.call("init_problem", problem_id="sum")["directory"] == str(workspace / "sum")
    assert daemon.log("trial-1")[0]["model_name"] == "my-model"
