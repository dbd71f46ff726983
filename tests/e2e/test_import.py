"""judgectl import: archives, contests, and what it does to a bank."""

import json
import os
import stat
import struct
import tarfile
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import shared_data
from packages import ADD, ICPC, pairs, snapshot, tarred, under, write, zipped


def ids_in(bank):
    return list(json.loads((bank / "problems.json").read_text()))


def test_an_imported_problem_works_through_the_tools(daemon, ctl):
    write(daemon.root / "add2", ICPC)
    client = daemon.start().client()
    assert "Imported 1 problem" in ctl.text("import", "add2", "--bank", "bank")
    assert ctl.json("reload")["broken"] == []
    assert client.submit("add2", ADD)["final_status"] == "AC"
    assert client.run_test("add2", ADD, sample_no=1)["stdout"] == "3\n"
    assert (daemon.bank.statement_dir / "add2.md").read_text() == (
        "# Sum\n\nAdd $a \\le b$.\n\n## Input\n\nOne line.\n\n"
        "## Sample Input 1\n\n```\n1 2\n```\n\n## Sample Output 1\n\n```\n3\n```\n")


def test_a_real_contest_imports_and_loads(daemon, ctl):
    imported = ctl.json("import", shared_data("rmc2018"), "--bank", "new")["imported"]
    assert len(imported) == 10 and all(  # this copy has no figures
        "does not hold it" in note for each in imported for note in each["notes"])
    daemon.start(bank=daemon.root / "new")
    assert ctl.json("reload") == {"problems": 10, "broken": [], "warnings": []}


def stored_rar(files):
    """A RAR 4 archive without compression."""
    def block(kind, flags, fields):
        body = struct.pack("<BHH", kind, flags, 7 + len(fields)) + fields
        return struct.pack("<H", zlib.crc32(body) & 0xFFFF) + body

    archive = b"Rar!\x1a\x07\x00" + block(0x73, 0, bytes(6))
    for name, text in files.items():
        data = text.encode()
        fields = struct.pack("<IIBIIBBHI", len(data), len(data), 3, zlib.crc32(data), 0, 20, 0x30, len(name),
                             0o100644)
        archive += block(0x74, 0x8000, fields + name.encode()) + data
    return archive + block(0x7B, 0, b"")


def test_a_contest_may_nest_folders_and_archives(daemon, ctl):
    write(daemon.root, {"contest.zip": zipped({
        "day1/a.zip": zipped(ICPC), "day1/x.tar.gz": tarred(under("b", ICPC)), "c.RAR": stored_rar(ICPC),
        **under("day2/d", ICPC), **pairs("samples/A", one=(1, 2)), "__MACOSX/._a.zip": "junk"})})
    scratch = write(daemon.root / "scratch", {"kept": ""})
    done = ctl.json("import", "contest.zip", "--bank", "new/bank", env={"TMPDIR": str(scratch)})
    assert sorted(ids_in(daemon.root / "new/bank")) == ["a", "b", "c", "d"]
    assert done["passed_over"] == ["contest.zip/samples/A"]
    assert list(scratch.iterdir()) == [scratch / "kept"]


def test_links_within_a_package_are_followed(daemon, ctl):
    links = [(f"data/secret/c{end}", tarfile.SYMTYPE, f"../sample/1{end}") for end in (".in", ".ans")]
    write(daemon.root, {"p.tgz": tarred(ICPC, links)})
    ctl.run("import", "p.tgz", "--bank", "bank")
    copy = daemon.bank.folder / "data/p/p4.ans"
    assert copy.read_text() == "3\n" and not copy.is_symlink()


@pytest.mark.parametrize("kind", ["dots", "absolute", "link", "through", "chain", "hard", "pipe", "folder"])
def test_nothing_reaches_outside_a_package(daemon, ctl, kind):
    outside = write(daemon.root / "outside", {"secret": "private"})
    scratch = write(daemon.root / "scratch", {"kept": ""})
    answer = {"data/secret/c.ans": "1"}
    archives = {
        "dots": tarred({**ICPC, "../../outside/new": "x"}),
        "absolute": tarred({**ICPC, f"{outside}/new": "x"}),
        "link": tarred(ICPC | answer, [("data/secret/c.in", tarfile.SYMTYPE, f"{outside}/secret")]),
        "through": tarred({**ICPC, "door/new": "x"}, [("door", tarfile.SYMTYPE, "data")]),
        "chain": tarred(ICPC | answer, [("here", tarfile.SYMTYPE, "."), (
            "data/secret/c.in", tarfile.SYMTYPE, "../../here/here/../../outside/secret")]),
        "hard": tarred(ICPC | answer, [("data/secret/c.in", tarfile.LNKTYPE, f"{outside}/secret")]),
        "pipe": tarred(ICPC, [("pipe", tarfile.FIFOTYPE, "")])}
    (write(daemon.root / "folder", ICPC | answer) / "data/secret/c.in").symlink_to(outside / "secret")
    write(daemon.root, {"p.tgz": archives.get(kind)})
    before = snapshot(daemon.root)
    _, message = ctl.error("import", "p.tgz" if kind in archives else kind, "--bank", "bank",
                           env={"TMPDIR": str(scratch)})
    assert {"through": "both a link and a folder", "pipe": "special file"}.get(kind, "outside") in message
    assert snapshot(daemon.root) == before


def test_archives_cannot_blow_up(daemon, ctl):
    large = {**ICPC, "filler": bytes(3 << 20)}
    nested = zipped(ICPC)
    for _ in range(3):
        nested = zipped({"inner.zip": nested})
    write(daemon.root, {"a.zip": zipped(large), "b.tgz": tarred(large), "deep.zip": nested,
                        "cut.zip": zipped(ICPC)[:-40]})
    for name in ("a.zip", "b.tgz"):
        assert ctl.error("import", name, "--bank", "new", "--max-mb", "2")[0] == "too_large"
    assert "three other archives" in ctl.error("import", "deep.zip", "--bank", "new")[1]
    assert "cannot be unpacked" in ctl.error("import", "cut.zip", "--bank", "new")[1]
    assert not (daemon.root / "new").exists()


def test_one_bad_package_changes_nothing_unless_told_to_keep_going(daemon, ctl):
    write(daemon.root / "contest", under("sum", ICPC) | under("z", {**ICPC, "data/secret/b.ans": None}))
    before = snapshot(daemon.root)
    for bank in ("bank", "new/bank"):
        _, message = ctl.error("import", "contest", "--bank", bank, "--replace")
        assert "contest/z: data/secret/b.ans is missing" in message
    assert snapshot(daemon.root) == before
    done = ctl.json("import", "contest", "--bank", "bank", "--replace", "--keep-going", status=1)
    assert [each["path"] for each in done["failed"]] == ["contest/z"] and done["imported"][0]["replaced"]


def test_ids_and_replacing_keep_the_owners_entries_in_order(daemon, ctl):
    write(daemon.root / "p", ICPC)
    write(daemon.root / "short", pairs(".", one=(1, 2)))
    mine = {"z": {"b": 1, "a": "注"}, "_comment": "kept", "sum": {}, "a": {}}
    daemon.bank.problems_file.write_text("\ufeff" + json.dumps(mine))
    assert ctl.error("import", "p", "--id", "sum", "--bank", "bank")[0] == "exists"
    assert ctl.error("import", "p", "--id", "../up", "--bank", "bank")[0] == "bad_id"
    assert ctl.error("import", "p", "short", "--id", "x", "--bank", "bank")[0] == "usage"
    assert "Two problems" in ctl.error("import", "p", "p/", "--bank", "bank")[1]
    ctl.run("import", "short", "--id", "sum", "--bank", "bank", "--replace")
    index = json.loads(daemon.bank.problems_file.read_text())
    assert list(index) == list(mine) and list(index["z"].items()) == list(mine["z"].items())
    left = sorted(path.name for path in daemon.bank.folder.rglob("*") if path.is_file())
    assert left == ["problems.json", "record.json", "sum.md", "sum1.ans", "sum1.in"]


def test_a_damaged_index_is_left_alone(daemon, ctl):
    write(daemon.root / "p", ICPC)
    daemon.bank.problems_file.write_text('{"a": {}, "a": {}}')
    before = snapshot(daemon.root)
    assert ctl.error("import", "p", "--bank", "bank")[0] == "bad_bank"
    assert snapshot(daemon.root) == before


def test_parallel_imports_lose_nothing(daemon, ctl):
    write(daemon.root / "p", ICPC)
    names = list("abcd")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: ctl.run("import", "p", "--id", name, "--bank", "new"), names))
    assert sorted(ids_in(daemon.root / "new")) == names


def test_new_files_get_the_banks_group_and_others_get_nothing(daemon, ctl):
    write(daemon.root / "p", ICPC)
    bank = daemon.root / "service"
    bank.mkdir()
    os.chown(bank, 0, 4321)
    bank.chmod(0o2755)
    ctl.run("import", "p", "--bank", bank, umask=0o077)
    found = {(path.is_dir(), path.stat().st_gid, stat.S_IMODE(path.stat().st_mode))
             for path in bank.rglob("*")}
    assert found == {(True, 4321, 0o2750), (False, 4321, 0o640)}


def test_what_is_no_package_is_named(daemon, ctl):
    write(daemon.root / "notes", {"a.txt": "text"})
    assert ctl.error("import", "notes", "--bank", "new")[0] == "unknown_format"
    assert "is a bank already" in ctl.error("import", "bank", "--bank", "new")[1]
    assert "Check the path" in ctl.error("import", "absent", "--bank", "new")[1]


def test_a_zip_from_chinese_windows_gives_readable_ids(daemon, ctl):
    archive = zipped(pairs("AAAA", a=(1, 2)) | pairs("BBBB", a=(1, 2)))
    # The second byte of 誠 is a backslash.
    for stand_in, name in ((b"AAAA", "加法"), (b"BBBB", "誠实")):
        archive = archive.replace(stand_in, name.encode("gbk"))
    write(daemon.root, {"day.zip": archive})
    imported = ctl.json("import", "day.zip", "--bank", "bank")["imported"]
    assert {each["id"] for each in imported} == {"加法", "誠实"}


@pytest.mark.parametrize("name", ["day.zip", "day.tar"])
def test_names_in_utf8_need_no_mark(daemon, ctl, name):
    archive = zipped(pairs("AAAAAAAAA", a=(1, 2))).replace(b"AAAAAAAAA", "求和题".encode())
    write(daemon.root, {"day.zip": archive})
    folder = write(daemon.root / "求和题", pairs(".", a=(1, 2)))
    with tarfile.open(daemon.root / "day.tar", "w", format=tarfile.GNU_FORMAT, encoding="utf-8") as tar:
        tar.add(folder, folder.name)
    assert ctl.json("import", name, "--bank", "bank")["imported"][0]["id"] == "求和题"
