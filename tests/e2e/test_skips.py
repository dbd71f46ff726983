"""In CI a test or a stage cannot go missing in silence."""

import shutil
import subprocess
import sys

import pytest

from harness import REPO

SKIPS = {
    "in a test": "def test(): pytest.skip(REASON)",
    "by a mark": "@pytest.mark.skipif(True, reason=REASON)\ndef test(): pass",
    "in a fixture": "@pytest.fixture\ndef tool(): pytest.skip(REASON)\ndef test(tool): pass",
    "of a module": "pytest.skip(REASON, allow_module_level=True)",
    "as an expected failure": "@pytest.mark.xfail(reason=REASON)\ndef test(): assert False",
}


def run(command, strict, folder):
    return subprocess.run(command, env={"JUDGED_TEST_STRICT": str(int(strict))}, cwd=folder,
                          capture_output=True, text=True)


def run_pytest(folder, source, reason, strict):
    shutil.copy(REPO / "tests" / "conftest.py", folder)
    (folder / "test_passing.py").write_text("def test(): pass\n")
    (folder / "test_skipping.py").write_text(f"import pytest\nREASON = {reason!r}\n{source}\n")
    return run([sys.executable, "-B", "-m", "pytest"], strict, folder)


@pytest.mark.parametrize("way", SKIPS)
def test_an_unexpected_skip_fails_a_strict_run(tmp_path, way):
    done = run_pytest(tmp_path, SKIPS[way], "no chromium", strict=True)
    assert done.returncode != 0 and "Unexpected skip" in done.stdout and "no chromium" in done.stdout


@pytest.mark.parametrize("reason, strict", [("no chromium", False), ("no neuro-oj-problems data: x", True)])
def test_other_skips_are_only_printed(tmp_path, reason, strict):
    done = run_pytest(tmp_path, SKIPS["in a test"], reason, strict)
    assert done.returncode == 0 and "1 passed, 1 skipped" in done.stdout


@pytest.mark.parametrize("strict", [False, True])
def test_a_skipped_stage_fails_a_strict_run(strict):
    script = "source tests/stages.sh; skip_stage guest why; summarise_stages"
    done = run(["/bin/bash", "-c", script], strict, REPO)
    assert done.returncode == strict and "SKIPPED: why" in done.stdout
