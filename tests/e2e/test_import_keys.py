"""judgectl import: each key and test of a package is applied, named in the notes, or refused."""

import json

import pytest
from packages import ICPC, pairs, write
from test_import_formats import ALIASES, CUSTOM, MODERN, POLYGON, SCORED, Imported

HYDRO = pairs("testdata", ".out", t1=(1, 2), t2=(3, 4)) | {"problem.yaml": "title: Sum", "problem.md": "Add."}
PLAIN = pairs(".", t1=(1, 2)) | {"statement.md": "Add."}
NEURO = {"format_version": 1, "title": "Sum", "description": "Add."}


def polygon_with(old, new):
    assert old in POLYGON["problem.xml"]
    return POLYGON | {"problem.xml": POLYGON["problem.xml"].replace(old, new, 1)}


def hydro_with(config):
    return HYDRO | {"testdata/config.yaml": config}


def neuro_with(**keys):
    return {"problem.json": json.dumps(NEURO | keys), "evaluate.py": ""}


def named_by_text(value):
    return value if isinstance(value, str) else ""


@pytest.mark.parametrize("files, named", [
    (ICPC | {"problem.yaml": "novelty: 1"}, "novelty in problem.yaml is not applied"),
    (ICPC | {"problem.yaml": "validaton: custom"}, "Did you mean validation?"),
    (ICPC | {"problem.yaml": "limits: {output: 1}"}, "limits.output in problem.yaml"),
    (ICPC | {"problem.yaml": "limits: {code: 1}"}, "limits.code in problem.yaml"),
    (ICPC | {"problem.yaml": "limits: {time_limit: 3}"}, ".timelimit is not applied"),
    (ICPC | {"problem.yaml": MODERN + "allow_file_writing: false"}, "allow_file_writing"),
    (ICPC | {"problem.yaml": MODERN + "limits: {time_multiplier: 3}"}, "limits.time_multiplier"),
    (ICPC | {"domjudge-problem.ini": "points = 3"}, "points in domjudge-problem.ini"),
    (ICPC | {"domjudge-problem.ini": "timelimit = 9"}, "timelimit in domjudge-problem.ini"),
    (ICPC | {"data/secret/testdata.yaml": "accept_score: 5"}, "accept_score in data/secret/testdata.yaml"),
    (ICPC | {"data/secret/testdata.yaml": "grader_flags: always_accept"}, "always_accept"),
    (ICPC | {"data/secret/a.yaml": "novelty: 1"}, "novelty in data/secret/a.yaml"),
    (ICPC | {"data/secret/testdata.yml": "on_reject: continue"}, "data/secret/testdata.yml"),
    (ICPC | pairs("data/extra", a=(1, 2)), "No test uses data/extra"),
    (ICPC | {"data/secret/a.ans": "11\n".encode("utf-16-le")}, "unchanged in test 2's answer"),
    (ICPC | {"data/secret/a.ans": b"\xff\xfe1"}, "set `binary`"),
    (ICPC | {"problem.yaml": "limits: {timelimit: 3}"}, "Did you mean time_limit?"),
    (ICPC | {"problem.yaml": "limits: {Time-Limit: 3}"}, "limits.Time-Limit in problem.yaml is not applied"),
    (ICPC | {"problem.yaml": "author: a\nauthor: b\nauthor: c"}, 'problem.yaml repeats "author"'),
    (ICPC | {"problem.yaml": "name: {en: a, en: b}"}, 'repeats "en"'),
    (ICPC | {"domjudge-problem.ini": "color=red\ncolor=blue"}, 'repeats "color"'),
    (ICPC | {"submissions/submissions.yaml": "accepted: {authors: a}\naccepted: {authors: b}",
             "submissions/accepted/a.py": ""}, 'repeats "accepted"'),
    (ICPC | {"data/secret/2.in.txt": "1", "data/secret/g/2.ans.txt": "1"},
     "No test uses data/secret/2.in.txt, data/secret/g/2.ans.txt"),
    (HYDRO | pairs("testdata/sub2/deep", ".out", t3=(1, 2)), "No test uses testdata/sub2/deep/t3.in"),
    (HYDRO | {"testdata/config.ini": "[limits]\ntime=1"}, "No test uses testdata/config.ini"),
    (hydro_with("subtasks: [{id: 0, score: 100, type: sum}]"), "paired in order"),
    (hydro_with("checker_type: testlib\nchecker: {file: c.cpp, lang: own}") | {"testdata/c.cpp": ""},
     'language "own" is not applied'),
    (PLAIN | {"config.ini": "[limits]\ntime=1"}, "No test uses config.ini"),
    (PLAIN | {"input2.txt": "1", "more/output2.txt": "1"}, "No test uses input2.txt, more/output2.txt"),
    (ICPC | {"submissions/submissions.yaml": "accepted: {message: hi}", "submissions/accepted/a.py": ""},
     "accepted.message"),
    (CUSTOM | {"output_validators/v.py": "open('nextpass.in', 'w')"}, "another pass"),
    (SCORED | {"data/secret/g1/testdata.yaml": "grader_flags: accept_if_any_accepted"}, "accept_if_any"),
    (SCORED | {"problem.yaml": MODERN + "type: scoring", "data/secret/g1/test_group.yaml": "max_score: 30",
               "data/secret/g2/test_group.yaml": "max_score: 30"}, "worth 60 in all"),
    (polygon_with("</judging>", '<testset name="hard"><test-count>1</test-count></testset></judging>'),
     'testset "hard" is left out'),
    (polygon_with("<judging ", '<judging novelty="1" '), "judging.novelty in problem.xml"),
    (polygon_with("<test-count>", "<output-limit>5</output-limit><test-count>"), "testset.output-limit"),
    (polygon_with('<test group="1"', '<test weight="2" group="1"'), "tests.test.weight"),
    (polygon_with("<groups>", '<groups><group name="9" points="5"/>'), 'group "9" has no tests'),
    (polygon_with("<assets>", '<properties><property name="novelty" value="1"/></properties><assets>'),
     'property "novelty"'),
    (POLYGON | {"tests/04": "1 1\n", "tests/04.a": "2\n"}, "tests/04 on are left out"),
    (POLYGON | {"check.cpp": "// quitp(1);"}, "complete-group"),
    (hydro_with("time_limit_rate: {hs: 4}"), "time_limit_rate.hs in testdata/config.yaml"),
    (hydro_with("memory_limit_rate: {cc: 2, cc.cc14: 4}"), "memory_limit_rate.cc.cc14"),
    (CUSTOM | {"output_validators/v/v.cpp": "", "output_validators/v/build": "sed -i 1d v.cpp\ng++ v.cpp"},
     "by its own scripts"),
    (hydro_with("checker: wcmp"), "lacks a checker_type"),
    (hydro_with("subtasks: [{novelty: 1, cases: [{input: t1.in, output: t1.out}]}]"), "subtasks.novelty"),
    (hydro_with("cases: [{input: t1.in, output: t1.out}]"), "No test uses testdata/t2.in, testdata/t2.out"),
    (hydro_with("score: 7\ncases: [{input: t1.in, output: t1.out}]"), "score in testdata/config.yaml"),
    (HYDRO | pairs("testdata", ".out", extra=(1, 2)), "No test uses testdata/extra.in"),
    (PLAIN | {"problem.conf": "time_limit 3"}, "No test uses problem.conf"),
    (PLAIN | {"statement.md": None, "statement.html": b"<p>caf\xe9</p>"}, "statement is not UTF-8"),
    (PLAIN | {"t2.ans": "3\n"}, "No test uses t2.ans"),
    (neuro_with(novelty=1), "novelty in problem.json"),
    (neuro_with(runtime_config={"solution": {"image": "torch"}}), "runtime_config.solution.image")],
    ids=named_by_text)
def test_what_is_not_applied_is_named(daemon, ctl, files, named):
    assert named in Imported(daemon, ctl, files).notes


@pytest.mark.parametrize("files", [
    ICPC | {"problem.yaml": "name: Sum\nauthor: A\nsource: B\nlicense: cc0\nuuid: 1\nkeywords: c\n"
                            "validation: default\nlimits: {time_multiplier: 3, memory: 64}",
            "data/secret/testdata.yaml": "input_validator_flags: n=5", "data/secret/a.desc": "Small."},
    polygon_with("<assets>", '<tags><tag value="math"/></tags><assets><validators><validator>'
                             '<source path="v.cpp"/></validator></validators>'),
    hydro_with("type: Default\ndetail: full\ntime_limit_rate: {py: 1}\nlangs: []\nuser_extra_files: []"),
    hydro_with("checker_type: testlib\nchecker: {file: c.cpp, lang: cpp17}") | {"testdata/c.cpp": ""},
    hydro_with("---\ntime: 1s\n---\n"),
    polygon_with('<test group="1"', f'<test description="{"x" * 2_000_000}" group="1"')],
    ids=["ICPC", "Polygon", "Hydro", "language", "empty document", "large XML"])
def test_what_changes_no_verdict_needs_no_note(daemon, ctl, files):
    assert Imported(daemon, ctl, files).notes == ""


@pytest.mark.parametrize("files, named", [
    (ICPC | {"problem.yaml": "limits: {memory: 64}\nlimits: {memory: 65}"}, '"limits" has two values'),
    (ICPC | {"problem.yaml": "name: a\n---\nvalidation: custom"}, "second document"),
    (ICPC | {"domjudge-problem.ini": "timelimit=1\ntimelimit=2", ".timelimit": None}, "has two values"),
    (ICPC | {"problem.yaml": ","}, "stray comma"),
    (hydro_with('{"time": "1s"},'), "stray comma"),
    (hydro_with("checker-type: testlib"), "Write it as checker_type"),
    (POLYGON | {"problem.xml": "<a>" + " " * (16 << 20)}, "16 MiB"),
    (POLYGON | {"problem.xml": "<a>" + "<b/>" * 1_000_000}, "1,000,000 tags"),
    (POLYGON | {"problem.xml": "<a>" + "".join(f"<b{n}/>" for n in range(2000)) + "</a>"}, "1,000 names"),
    (ICPC | {"domjudge-problem.ini": "timelimit: 3"}, "key = value"),
    (ICPC | {"domjudge-problem.ini": "special_run='other'"}, "special_run"),
    (ICPC | {"data/secret/a.yaml": ALIASES}, "too large"),
    (ICPC | {"problem.yaml": "[" * 1_000_000}, "100,000 punctuation marks"),
    (ICPC | {"problem.yaml": " " * 2_000_000 + "x"}, "1 MiB"),
    (ICPC | {"problem.yaml": b"\xff\xfe1"}, "UTF-16 that is damaged"),
    (SCORED | {"data/secret/testdata.yaml": "on_reject: stop"}, "one of break, continue"),
    (polygon_with('points-policy="complete-group"', 'points-policy="best-test"'), "best-test"),
    (polygon_with('type="testlib"', 'type="cms"'), 'checker of the type "cms"'),
    (polygon_with("<assets>", '<assets><scorer><source path="s.cpp"/></scorer>'), "scorers"),
    (polygon_with('points="30"', 'points="3,5"'), 'is "3,5"'),
    (hydro_with("redirect: system/1"), "redirect"),
    (hydro_with("checker_type: testlib\nchecker: pointscmp"), 'stock checker "pointscmp"'),
    (hydro_with("checker_type: testlib\nchecker: {file: c.py, lang: py.py2}"), "py.py2")],
    ids=named_by_text)
def test_what_cannot_be_applied_is_refused(daemon, ctl, files, named):
    write(daemon.root / "p", files)
    assert named in ctl.error("import", "p", "--bank", "new")[1]


@pytest.mark.parametrize("written, name", [
    ("'Tis the season", "'Tis the season"), ("'It's here'", "It's here"), ('"a; b" ; c', "a; b")])
@pytest.mark.parametrize("rest", ["timelimit=3", "timelimit='3'", "timelimit=3\ncolor='#ff0000'"])
def test_quotation_marks_in_an_ini_file(daemon, ctl, written, name, rest):
    files = ICPC | {"problem.yaml": "", ".timelimit": None, "domjudge-problem.ini": f"name={written}\n{rest}"}
    entry = Imported(daemon, ctl, files).entry
    assert (entry["name"], entry["time_limit_cpu"]) == (name, 3)
