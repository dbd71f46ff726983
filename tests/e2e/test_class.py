"""judgectl judge --class."""

import csv

import pytest

from harness import PYTHON_ONLY, SUM_CPP, SUM_PYTHON
from judgectl import Judgectl
from packages import under, write, zipped

WRONG = "print(3)\n"


def hand_in(daemon, files):
    for name, text in files.items():
        path = daemon.root / "class" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return daemon.root / "class"


def test_a_class_as_it_is_handed_in(daemon, ctl):
    daemon.bank.add("求和", total_score=10)
    daemon.bank.add("onlyCpp", languages=["cpp"])
    daemon.start()
    folder = hand_in(daemon, {
        "s10/sum/sum.cpp": SUM_CPP, "s10/sum/sum.exe": "MZ", "s10/sum/sum.in": "1 2", "s10/sum/sum.py": "",
        "s2/SUM/Sum.PY": "print(3)", "s2/求和.py": SUM_PYTHON, "s2/onlycpp/onlycpp.py": "",
        "张三/sum/main.py": SUM_PYTHON, "张三/求和/求和.py": "print(", "张三/onlyCpp/.DS_Store": "",
        "=1+1/sum/sum.py": "#" * (2 << 20), "=1+1/notes/notes.py": "",
        "roster.xlsx": "", "__MACOSX/sum/sum.py": ""})
    (folder / "copier" / "sum").mkdir(parents=True)
    (folder / "copier" / "sum" / "sum.cpp").symlink_to(folder / "s10" / "sum" / "sum.cpp")

    marks = ctl.json("judge", "--class", "class", "--csv", "marks.csv")
    assert marks["problems"] == ["onlyCpp", "sum", "求和"]
    assert [(each["name"], each["total"],
             [each["results"][name]["final_status"] for name in marks["problems"]])
            for each in marks["students"]] == [
        ("=1+1", 0, ["missing", "refused", "missing"]),
        ("copier", 0, ["missing", "missing", "missing"]),
        ("s2", 35, ["refused", "WA", "AC"]),
        ("s10", 100, ["missing", "AC", "missing"]),
        ("张三", 100, ["missing", "AC", "CE"])]
    assert set(marks["students"][3]["ignored"]) == {f"s10/sum/sum.{ending}" for ending in ("exe", "in", "py")}
    assert [each["file"] for each in marks["unassigned"]] == ["__MACOSX", "roster.xlsx"]

    text = (daemon.root / "marks.csv").read_text()
    assert text.startswith("\ufeff")
    rows = list(csv.reader(text[1:].splitlines()))
    assert rows[0] == ["Student", "onlyCpp", "sum", "求和", "Total",
                       "onlyCpp status", "sum status", "求和 status"]
    assert rows[1][0] == "'=1+1" and rows[3] == ["s2", "0", "25", "10", "35", "refused", "WA", "AC"]
    assert ctl.json("submissions")["submissions"] == []


def test_the_table_names_what_was_not_judged(daemon, ctl):
    daemon.start(PYTHON_ONLY)
    hand_in(daemon, {"a/sum/sum.py": SUM_PYTHON, "b/sum/sum.py.txt": SUM_PYTHON})
    lines = [line.split() for line in ctl.text("judge", "--class", "class/").splitlines()]
    assert lines[0] == ["Student", "sum", "Total"]
    assert ["a", "AC", "100", "100"] in lines and ["b", "missing", "0"] in lines
    assert " ".join(lines[-1]) == "Not judged: b/sum/sum.py.txt: its name tells no language"


def test_errors_name_their_cause(daemon, ctl):
    daemon.bank.add("broken", time_limit_cpu="soon")
    daemon.start(PYTHON_ONLY)
    assert "Check the path" in ctl.error("judge", "--class", "class")[1]
    hand_in(daemon, {"a/other/other.py": ""})
    assert "<student>/<problem>" in ctl.error("judge", "--class", "class")[1]
    hand_in(daemon, {"a/sum/sum.py": SUM_PYTHON})
    assert "absent/marks.csv" in ctl.error("judge", "--class", "class", "--csv", "absent/marks.csv")[1]
    hand_in(daemon, {"a/broken/broken.py": ""})
    code, message = ctl.error("judge", "--class", "class")
    assert code == "broken_problem" and "is broken" in message
    assert ctl.error("judge", "sum", "--class", "class")[0] == "usage"
    assert ctl.error("judge", "sum", "a.py", "--csv", "marks.csv")[0] == "usage"


@pytest.fixture
def marker(running, tmp_path):
    return Judgectl(tmp_path, running.socket)


def totals(marks):
    return {each["name"]: each["total"] for each in marks["students"]}


TWO = {"ann/sum.py": SUM_PYTHON, "bo/sum/sum.py": WRONG}
CANVAS = {"ann_12345_678901_sum-1.py": SUM_PYTHON, "bo_LATE_23456_678902_sum.zip": zipped({"a.py": WRONG})}
MOODLE = {"ann_101_assignsubmission_file_/sum.py": SUM_PYTHON, "bo_102_assignsubmission_file_sum.py": WRONG}


@pytest.mark.parametrize("files", [
    TWO, CANVAS, MOODLE, under("week 1", TWO), under("week 1/week 1", CANVAS), under("sum", TWO),
    under("week", TWO | {"sum.py": "print('from the teacher')"}),
    {"on time.zip": zipped(dict([*MOODLE.items()][:1])), "late.zip": zipped(dict([*MOODLE.items()][1:]))},
    {"ann/sum/main.py": "import sys, lib.add", "ann/sum/lib/add.py": SUM_PYTHON, "bo/sum/main.py": WRONG,
     "bo/sum/test_main.py": "import main", "bo/sum/cmake-build-debug/id.py": "print()"},
    {"ann/sum/lab_3_100_a.py": SUM_PYTHON, "bo/sum/lab_4_200_a.py": WRONG},
    {"ann.zip": zipped({"sum.py": SUM_PYTHON}), "bo.zip": zipped({"bo/work/sum/x.py": WRONG})},
    {"ann/sum (1).py": SUM_PYTHON, "bo/bo/sum/sum/Sum - Copy.PY": WRONG},
    {"ann/sum/solution.py": SUM_PYTHON.encode("utf-16"), "bo/sum.py": ("\ufeff" + WRONG).encode("utf-16-be")},
    {"ann/sum/main.py": "from adding import run\nrun()", "ann/sum/adding.py": "def run():\n " + SUM_PYTHON,
     "bo/sum.py": WRONG, "bo/sum (1).py": WRONG, "bo/sum/scratch.py": ""}])
@pytest.mark.parametrize("words", [[], ["--problem", "sum"]])
def test_work_as_it_arrives(marker, files, words):
    write(marker.cwd, under("class", files) | {"class.zip": zipped(files)})
    for path in "class", "class.zip":
        assert totals(marker.json("judge", "--class", path, *words)) == {"ann": 100, "bo": 25}


def test_one_assignment_whatever_its_files_are_called(marker):
    write(marker.cwd / "class", {"ann.py": SUM_PYTHON, "bo/hw1.py": WRONG, "lee_1_1001_a.py": SUM_PYTHON,
                                 "lee_2_1002_a.py": WRONG, "cy/essay.docx": ""})
    assert totals(marker.json("judge", "--class", "class", "--problem", "sum")) == {
        "ann": 100, "bo": 25, "cy": 0, "lee 1": 100, "lee 2": 25}
    assert "no problem" in marker.error("judge", "--class", "class", "--problem", "absent")[1]


def test_every_file_is_judged_or_has_a_reason(marker):
    files = {"ann/sum.py": SUM_PYTHON, "ann/notes.txt": "", "ann/.DS_Store": "", "ann/other.py": "",
             "bo.zip": b"PK\3\4 torn", "cy.zip": zipped({"../sum.py": SUM_PYTHON}), "stray.py": "",
             "di/sum.py": SUM_PYTHON.encode("utf-16-le"), "ed/sum.cpp": SUM_CPP}
    write(marker.cwd / "class", files)
    marks = marker.json("judge", "--class", "class")
    listed = marks["unassigned"] + [each for student in marks["students"] for each in student["not_judged"]]
    judged = [name for student in marks["students"] for name in student["judged"]]
    assert sorted([each["file"] for each in listed if each["reason"]] + judged) == sorted(files)
    assert totals(marks) == {"ann": 100, "bo": 0, "cy": 0, "di": 0, "ed": 0}
    assert "UTF-16" in marks["students"][3]["results"]["sum"]["message"]


def test_two_possible_answers_are_not_chosen_between(marker):
    write(marker.cwd / "class", {"ann/sum.py": WRONG, "ann/sum (1).py": SUM_PYTHON,
                                 "bo/sum/a.py": SUM_PYTHON, "bo/sum/b.py": SUM_PYTHON + "#"})
    marks = marker.json("judge", "--class", "class", status=1)
    ann, bo = (student["results"]["sum"] for student in marks["students"])
    assert totals(marks) == {"ann": None, "bo": 100} and ann["final_status"] == "ambiguous"
    assert "ann/sum (1).py (AC 100)" in ann["message"] and "bo/sum/b.py" in bo["message"]


def test_no_student_is_merged_with_another(marker):
    write(marker.cwd, under("sections", {"a/ann/sum.py": SUM_PYTHON, "a/bo/sum.py": SUM_PYTHON,
                                         "b/cy/sum.py": WRONG})
          | under("numbers", {"CS_101_2024001_ann/sum.py": SUM_PYTHON, "CS_101_2024002_bo/sum.py": WRONG}))
    assert totals(marker.json("judge", "--class", "sections", status=1)) == {"a": None, "b": 25}
    assert list(totals(marker.json("judge", "--class", "numbers")).values()) == [100, 25]


def test_feedback_has_the_compilers_messages_and_no_hidden_data(daemon, ctl):
    daemon.start()
    write(daemon.root / "class", {
        "ann/sum.cpp": "int main() { oops; }", "bo/sum.py": "import sys\nprint(input())", "bo/notes.txt": "",
        "cy/sum/main.cpp": '#include "add.h"\nint main() { run(); }', "cy/sum/add.h": "int run();",
        "di/sum/sum.cpp": SUM_CPP, "di/sum/scratch.cpp": "not code",
        "cy/sum/add.cpp": SUM_CPP.replace("main() {", "run() {").replace("; }", "; return 0; }")})
    marks = ctl.json("judge", "--class", "class", "--feedback", "out")
    assert totals(marks) == {"ann": 0, "bo": 0, "cy": 100, "di": 100}
    ann, bo = ((daemon.root / "out" / f"{name}.txt").read_text() for name in ("ann", "bo"))
    assert "oops" in ann and "WA, 0 of 100 points" in bo and "bo/notes.txt" in bo and "ann" not in bo
    assert not any(secret in bo for secret in ("5000000", "sum4.in", "10 32"))
