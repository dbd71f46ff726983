"""Judge0's official Python SDK, unmodified."""

import json

import pytest

from gateway import Gateway
from harness import SUM_CPP, SUM_PYTHON
from real_clients import client_path, run_client

SCRIPT = f"""
import json, judge0
from judge0 import File, Filesystem

default = judge0.run(source_code="import numpy; print(open('a/b').read(), numpy.ones(2).sum())",
                     additional_files=Filesystem(content=File(name="a/b", content="é")))
cases = [(f"{{number}} 1", str(number + 1 + number % 2)) for number in range(25)]
batch = judge0.run(source_code={SUM_PYTHON!r}, language=judge0.PYTHON, test_cases=cases)
compiled = judge0.run(source_code={SUM_CPP!r}, language=judge0.CPP, stdin="20 22", cpu_time_limit=2)
failed = judge0.run(source_code="raise SystemExit(3)", language=judge0.PYTHON)
clients = [judge0.get_client(flavor) for flavor in judge0.Flavor]
print(json.dumps({{
    "default": default.stdout, "batch": [each.status for each in batch],
    "compiled": [compiled.stdout, compiled.cpu_time_limit, compiled.finished_at >= compiled.created_at],
    "failed": [failed.status, failed.exit_code],
    "servers": [[client.endpoint, client.version, len(client.get_statuses())] for client in clients],
    "source_file": clients[0].get_language(71).source_file}}))
"""


@pytest.fixture
def gateway(daemon, tmp_path):
    client_path("judge0-python")
    (tmp_path / "tokens").write_text("caller\n")
    with Gateway(daemon.start()) as fresh:
        yield fresh.start("--token-file", tmp_path / "tokens")


def test_the_sdk_needs_only_its_variables(gateway):
    # Without all four it would call a public service.
    headers = json.dumps({"X-Auth-Token": "caller"})
    told = run_client(SCRIPT, "judge0-python/src",
                      JUDGE0_CE_ENDPOINT=gateway.url, JUDGE0_CE_AUTH_HEADERS=headers,
                      JUDGE0_EXTRA_CE_ENDPOINT=gateway.url + "/extra", JUDGE0_EXTRA_CE_AUTH_HEADERS=headers)
    assert json.loads(told) == {
        "default": "é 2.0\n", "batch": [3 + number % 2 for number in range(25)],
        "compiled": ["42\n", 2.0, True], "failed": [11, 3], "source_file": "script.py",
        "servers": [[gateway.url, "1.13.1", 14], [gateway.url + "/extra", "1.13.1-extra", 14]]}
