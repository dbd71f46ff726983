"""import --replace, and the names of plain tests."""

import json
import shutil

import pytest

from packages import ICPC, pairs, under, write, zipped


def import_again(ctl, files):
    write(ctl.cwd / "p", files)
    [problem] = ctl.json("import", "p", "--bank", "own", "--replace")["imported"]
    return problem, json.loads((ctl.cwd / "own/problems.json").read_text())["p"]


def set_by_hand(ctl, **fields):
    path = ctl.cwd / "own/problems.json"
    path.write_text(json.dumps({"p": json.loads(path.read_text())["p"] | fields}))


def test_fields_that_were_set_by_hand_stay(ctl):
    import_again(ctl, ICPC)
    checker = {"type": "custom", "source": "mine/check.py", "convention": "icpc"}
    set_by_hand(ctl, time_limit_cpu=7, languages=["cpp"], checker=checker)
    write(ctl.cwd / "own", {"data/p/mine/check.py": "exit(42)", "statement/p.md": "In my words."})
    for changed in True, False:
        problem, entry = import_again(ctl, {"problem.yaml": "name: Sum\nlimits: {memory: 64}",
                                            "data/secret/a.ans": "12\n"} | pairs("data/secret", c=(0, 0)))
        assert problem["kept"] == ["checker", "languages", "time_limit_cpu", "the statement", "mine/check.py"]
        assert (entry["time_limit_cpu"], entry["checker"], entry["memory_limit_kb"]) == (7, checker, 65536)
        assert ("memory_limit_kb was 2097152, and is now 65536" in problem["changes"]) == changed
        assert ("these tests changed: secret/a" in problem["changes"]) == changed
    assert (ctl.cwd / "own/data/p/mine/check.py").exists()
    assert (ctl.cwd / "own/statement/p.md").read_text() == "In my words."
    text = ctl.text("import", "p", "--bank", "own", "--replace")
    assert "Kept as set by hand: checker" in text and "with no change" in text


def test_groups_that_were_set_by_hand_do_not_outlast_their_tests(ctl):
    import_again(ctl, ICPC)
    set_by_hand(ctl, groups=[{"name": "all", "tests": "1-3", "score": 10}])
    assert import_again(ctl, {})[0]["kept"] == ["groups"]
    write(ctl.cwd / "p", pairs("data/secret", c=(0, 0)))
    assert "set by hand" in ctl.error("import", "p", "--bank", "own", "--replace")[1]


def test_a_bank_without_a_record_keeps_what_no_package_sets(ctl):
    import_again(ctl, ICPC)
    shutil.rmtree(ctl.cwd / "own/data/p/.import")
    set_by_hand(ctl, languages=["cpp"], time_limit_cpu=7)
    problem, entry = import_again(ctl, {})
    assert (problem["kept"], entry["languages"]) == (["languages"], ["cpp"])
    assert problem["changes"] == ["time_limit_cpu was 7, and is now 2.0"]


def two_tests(inputs, answers):
    return {inputs % 1: "1 1", answers % 1: "2", inputs % 10: "5 5", answers % 10: "10"}


@pytest.mark.parametrize("given, files", [
    ("circle", under("circle", two_tests("input%d.txt", "output%d.txt"))),
    ("circle", under("circle", two_tests("INPUT/Input_%d.TXT", "OUTPUT/output_%d.txt"))),
    ("circle", under("circle", two_tests("in/%d.txt", "out/%d.txt"))),
    ("circle", under("circle", two_tests("INPUT/%d.in", "INPUT/%d.out"))),
    ("circle/tests", under("circle/tests", two_tests("in%d", "out%d"))),
    ("circle", under("circle", two_tests("%d_in.txt", "%d_out.txt"))),
    ("circle", under("circle", two_tests("%02d", "%02d.a"))),
    ("1.circle", under("1.circle", two_tests("%d.in.txt", "%d.out.txt"))),
    ("circle.zip", {"circle.zip": zipped(two_tests("INPUT/%d.in", "OUTPUT/%d.out"))})])
def test_a_plain_folder_gets_its_pairs_and_a_sensible_id(ctl, given, files):
    write(ctl.cwd, files)
    [problem] = ctl.json("import", given, "--bank", "own")["imported"]
    assert (problem["id"], problem["tests"]) == ("circle", 2)
    assert (ctl.cwd / "own/data/circle/circle2.ans").read_text() == "10"
