"""Figures, attachments and PDFs, from a package to a model."""

import base64
import json
import zipfile

import pytest

from harness import PYTHON_ONLY
from packages import ICPC, pairs, write

PNG = b"\x89PNG\r\n\x1a\n\0 a tree"
SECRET = b"\x89PNG\r\n\x1a\n\0 a secret test"
STATEMENT = "problem_statement/problem.en.tex"


def imported(daemon, ctl, files):
    write(daemon.root / "p", files)
    [problem] = ctl.json("import", "p", "--bank", daemon.bank.folder, "--replace")["imported"]
    return problem


def public(daemon):
    folder = daemon.bank.statement_dir / "p.files"
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_they_reach_the_bank_the_zip_the_workspace_and_the_model(daemon, ctl):
    files = {"figures/a_tree.png": PNG, "figures/plan.pdf": b"%PDF plan", "statement.pdf": b"%PDF",
             "attachments/tools/play.py": b"print('play')"}
    problem = imported(daemon, ctl, ICPC | {
        STATEMENT: r"\includegraphics[width=3cm]{img/a tree} \illustration{0.3}{PLAN.pdf}{By us}",
        "problem_statement/img/a tree.png": PNG, "problem_statement/plan.pdf": b"%PDF plan",
        "problem_statement/spare.png": PNG, "problem.pdf": b"%PDF",
        "attachments/tools/play.py": "print('play')"})
    assert public(daemon) == files
    assert problem["notes"] == ["Left out, as its statement does not use it: problem_statement/spare.png."]
    ctl.run("pack", "bank.zip", "--bank", daemon.bank.folder)
    assert zipfile.ZipFile(daemon.root / "bank.zip").read("statement/p.files/figures/a_tree.png") == PNG

    client = daemon.start(PYTHON_ONLY).client()
    for tool, more in ("init_problem", {}), ("get_problem", {"statement": True}):
        result = client.request("tools/call", name=tool, arguments={"problem_id": "p", **more})
        text, image = result["content"]
        assert image == {"type": "image", "mimeType": "image/png", "data": base64.b64encode(PNG).decode()}
        reply = json.loads(text["text"])
        assert (reply["figures"][0]["path"], reply["figures_omitted"]) == ("figures/a_tree.png", 1)
    assert "![](<figures/a_tree.png>)" in reply["statement"] and "print('play')" in reply["statement"]
    assert {name: (daemon.workspace / "p" / name).read_bytes() for name in files} == files
    assert sorted(client.call("init_problem", problem_id="p")["statement_files"]) == sorted(files)


@pytest.mark.parametrize("name, text", [
    ("problem.md", "![A tree](t.png 'title')\n```\n![](u.png)\n```"),
    ("problem.md", '<img width=3 src="t.png">'),
    ("problem.md", "![a][r]\n\n[r]: t.png"), ("problem.md", "![a [b]](%74.png)"),
    ("problem.html", "<p><img src='t.png'>"),
    ("problem.html", f"<img src='data:image/png;base64,{base64.b64encode(PNG).decode()}'>")])
def test_markdown_and_html(daemon, ctl, name, text):
    imported(daemon, ctl, ICPC | {STATEMENT: None, f"statement/{name}": text, "statement/t.png": PNG,
                                  "statement/u.png": SECRET})
    [(path, content)] = public(daemon).items()
    assert content == PNG and path in (daemon.bank.statement_dir / "p.md").read_text()


def test_nothing_hidden_comes_along(daemon, ctl):
    write(daemon.root, {"outside.png": SECRET, "p/data/secret/a.png": SECRET, "p/data/sample/1.png": PNG,
                        "p/problem.solution.pdf": SECRET, "p/attachments/.keep": "",
                        "p/problem_statement/.keep": ""})
    (daemon.root / "p/problem_statement/link.png").symlink_to("../data/secret/a.png")
    (daemon.root / "p/attachments/b.txt").symlink_to("../data/secret/b.ans")
    (daemon.root / "p/attachments/all").symlink_to("../data/secret")
    targets = ["../data/secret/a.png", "link", "../../outside.png", "../data/sample/1.png", "absent"]
    latex = "".join(rf"\includegraphics{{{target}}}" for target in targets) + r"\input{../data/secret/b.ans}"
    notes = " ".join(imported(daemon, ctl, ICPC | {STATEMENT: latex})["notes"])
    assert public(daemon) == {"figures/1.png": PNG}
    assert "1100" not in (daemon.bank.statement_dir / "p.md").read_text()
    assert all(name in notes for name in ("a.png", "link.png", "outside.png", "absent", "b.txt", "b.ans"))


def test_the_picture_of_a_plain_test_stays_hidden(daemon, ctl):
    imported(daemon, ctl, pairs(".", a=(1, 2)) | {"a.png": SECRET, "map.png": PNG,
                                                  "README.md": "![](a.png) ![](map.png)"})
    assert public(daemon) == {"figures/map.png": PNG}


def test_a_plain_statement_includes_no_hidden_test_or_solution(daemon, ctl):
    imported(daemon, ctl, pairs(".", a=(31, 27)) | {
        "std.py": "print('solved')", "statement.tex": r"\verbatiminput{a.in} \lstinputlisting{std.py}"})
    text = (daemon.bank.statement_dir / "p.md").read_text()
    assert "31 27" not in text and "solved" not in text


def test_the_daemon_follows_no_link_in_a_bank(daemon):
    folder = write(daemon.bank.statement_dir / "sum.files", {"figures/a.png": PNG, "editorial.md": ""})
    (folder / "figures/b.png").symlink_to(daemon.bank.data_dir / "sum" / "sum1.ans")
    reply = daemon.start(PYTHON_ONLY).client().call("init_problem", problem_id="sum")
    assert reply["statement_files"] == ["figures/a.png"] and "b.png is left out" in daemon.stderr
