"""The daemon's flags, variables and config file."""

import json
import subprocess
from pathlib import Path

import pytest

from harness import REPO, SUM_CPP, SUM_PYTHON, Bank


def write_config(daemon, text, name="judged.yaml"):
    path = daemon.root / "etc" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def places(daemon):
    return ["--bank", daemon.bank.folder, "--state", daemon.state, "--socket", daemon.socket]


def listed_ids(daemon):
    return [row["problem_id"] for row in daemon.socket_client().call("list_problems")["problems"]]


def statement_of(client):
    path = Path(client.call("init_problem", problem_id="sum")["statement_file"])
    return path.name, path.read_text("utf-8")


def test_relative_paths_start_at_the_config_file(daemon):
    config = write_config(daemon, "socket: {path: ../judged.sock}\n"
                                  "paths: {bank: ../bank, state: state, runs_dir: logs}\n")
    daemon.start(flags=["--config", config])
    assert listed_ids(daemon) == ["sum"]
    assert (config.parent / "logs" / "run.jsonl").exists() and list((config.parent / "state").iterdir())


@pytest.mark.parametrize("winner", ["flag", "variable", "config"])
def test_a_flag_beats_a_variable_which_beats_the_config(daemon, winner):
    sockets = {source: daemon.root / f"{source}.sock" for source in ("flag", "variable", "config")}
    banks = {source: Bank(daemon.root / source) for source in sockets}
    for source, bank in banks.items():
        bank.add(source)

    def paths(bank):
        return {name: str(getattr(bank, name)) for name in ("problems_file", "statement_dir", "data_dir")}

    config = write_config(daemon, json.dumps({"socket": {"path": str(sockets["config"])},
                                              "paths": paths(banks["config"])}))
    flags, env = ["--state", daemon.state, "--config", config], {}
    if winner != "config":
        env = {f"JUDGE0_{name.upper()}": path for name, path in paths(banks["variable"]).items()}
        env["JUDGED_SOCKET"] = str(sockets["variable"])
    if winner == "flag":
        flags += ["--socket", sockets["flag"], "--bank", banks["flag"].folder]
    daemon.socket = sockets[winner]
    daemon.start(flags=flags, env=env)
    assert listed_ids(daemon) == [winner]
    assert list(daemon.root.glob("*.sock")) == [sockets[winner]]


def test_variables_name_the_config_and_the_logs(daemon):
    config = write_config(daemon, "locale: en\npaths: {state: state, runs_dir: unused}\n")
    env = {"JUDGE0_CONFIG_FILE": str(config), "JUDGE0_RUNS_DIR": str(daemon.root / "logs")}
    flags = ["--bank", daemon.bank.folder, "--socket", daemon.socket]
    assert statement_of(daemon.start(flags=flags, env=env).client())[0] == "statement.md"
    assert list(daemon.root.rglob("run.jsonl")) == [daemon.root / "logs" / "run.jsonl"]


def test_the_bundled_config_loads_without_a_warning_about_its_keys(daemon):
    daemon.start(flags=[*places(daemon), "--config", REPO / "config" / "judged.yaml"])
    assert statement_of(daemon.client())[0] == "statement.md" and "unknown" not in daemon.stderr.lower()


def test_a_judge0_mcp_config_loads_and_unknown_keys_are_named(daemon):
    daemon.start({"judge0": {"base_url": "unused", "max_workers": 64, "batch_timeout_seconds": 30},
                  "languages": {"cpp": {"language_id": 54}}, "colour": "blue"})
    assert all(key in daemon.stderr for key in ("base_url", "language_id", "colour"))
    assert daemon.client().submit("sum", SUM_CPP, "cpp")["score"] == 100


@pytest.mark.parametrize("text, cause", [
    ("judge: {max_workers: many}", "max_workers"),
    ("judge: {max_workers: 0}", "max_workers"),
    ("judge: {batch_timeout_seconds: -1}", "batch_timeout_seconds"),
    ("judge: 5", "judge"),
    ("constraints: {max_submits: {iterative: -1}}", "iterative"),
    ("constraints: {failure_priority: [WA, OOPS]}", "failure_priority"),
    ("constraints: {file_io_pattern: '('}", "file_io_pattern"),
    ("sandbox: {first_uid: 0}", "first_uid"),
    ("locale: fr", "locale"),
    ("user: no-such-user", "no-such-user"),
    ("socket: {group: no-such-group}", "no-such-group"),
    ("judge: [unclosed", "judged.yaml"),
    pytest.param("[" * 100_000, "judged.yaml", id="deep"),
])
def test_a_bad_value_stops_the_start_and_is_named(daemon, text, cause):
    flags = [*places(daemon), "--config", write_config(daemon, text)]
    assert cause in daemon.failed_start(flags=flags)


def test_a_missing_config_file_is_named(daemon):
    assert "absent.yaml" in daemon.failed_start(flags=[*places(daemon), "--config", "/absent.yaml"])


def test_a_missing_toolchain_is_named(daemon):
    daemon.launch(daemon.flags({"languages": {"cpp": {"program": "/usr/bin/absent++"}}}))
    daemon.wait_for_start_or_exit()
    assert "absent++" in daemon.stderr


def test_constraints(daemon):
    daemon.bank.add("mixed", [("crash\n", "x\n"), ("wrong\n", "x\n")])
    client = daemon.start({"constraints": {
        "max_submits": {"iterative": 5, "one-shot": 2}, "run_test_reminder_threshold": 2,
        "failure_priority": ["WA"], "file_io_pattern": r"\bsus+pect\b"}}).client()
    assert client.submits_remaining("sum") == 5
    assert daemon.client(MODE="one-shot", RUN_ID="other").submits_remaining("sum") == 2
    first, second = (client.run_test("sum", code) for code in ("# freopen()", "# susspect"))
    assert not first["warnings"] and "reminder" not in first and second["warnings"] and second["reminder"]
    reply = client.submit("mixed", "assert input() != 'crash'")
    assert (reply["final_status"], reply["first_error_type"]) == ("WA", "RE")


def test_languages(daemon):
    client = daemon.start({"languages": {
        "cpp": {"display": "House C++", "compiler_options": ["-static", "-DANSWER=5"]},
        "python3": {"enabled": False}}}).client()
    code = '#include <stdio.h>\nint main() { printf("%d", ANSWER); }'
    assert client.run_test("sum", code, "cpp")["verdict"] == "AC"
    assert client.call("get_problem", problem_id="sum")["languages"] == ["cpp"]
    assert "cpp" in client.refusal("run_test", problem_id="sum", code=SUM_PYTHON, lang="python3")
    assert all(part in statement_of(client)[1] for part in ("House C++", "-static -DANSWER=5"))


def test_the_header_shows_real_versions_and_limits(daemon):
    daemon.bank.add("sum", time_limit_cpu=2.5, time_limit_wall=17, memory_limit_kb=123 * 1024)
    name, text = statement_of(daemon.start().client())
    versions = [subprocess.check_output(command, text=True).split()[-1]
                for command in (["/usr/bin/g++", "-dumpfullversion"], ["/usr/bin/python3", "-V"])]
    assert name == "题面.md" and text.rstrip().endswith("Add two integers.")
    for part in ("【评测约定】", "-O2 -std=c++14 -static", "2.5", "17", "123", "sample", *versions):
        assert part in text


def test_a_custom_header(daemon):
    daemon.bank.add("sum", time_limit_cpu=2.5, time_limit_wall=17, memory_limit_kb=123 * 1024,
                    compiler_options="-O1 -static")
    header = "{cpu_limit}|{wall_limit}|{memory_mb}|{compile_options}|{unknown}|{languages}"
    text = statement_of(daemon.start({"statement_header": header}).client())[1]
    assert text.startswith("2.5|17|123|-O1 -static|{unknown}|") and "python3" in text


def test_the_server_section_reaches_front_ends(daemon):
    server = {"name": "house-judge", "version": "9.9", "instructions": "请先读题。"}
    assert daemon.start({"server": server}).socket_client().call("hello")["server"] == server
