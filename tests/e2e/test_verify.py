"""judgectl verify."""

from packages import ADD, ADD_SMALL, ICPC, under, write, zipped

WRONG_THEN_CRASHES = "a, b = map(int, input().split())\nassert a < 100\nprint(0)\n"


def outcomes(reply):
    return {each["file"].split("/")[-1]: (each["final_status"], each["matches"])
            for each in reply["solutions"]}


def test_solutions_that_fit_their_labels(daemon, ctl):
    daemon.start()
    write(daemon.root, {"p.zip": zipped(ICPC | {".timelimit": "0.3"} | under("submissions", {
        "accepted/a.py": ADD, "accepted/old.py": "print raw_input()\n", "accepted/A.hs": "",
        "accepted/parts/a.py": ADD, "accepted/parts/b.py": "", "unsure/u.py": ADD,
        "wrong_answer/w.py": ADD_SMALL, "run_time_error/r.py": WRONG_THEN_CRASHES,
        "time_limit_exceeded/t.py": "a, b = map(int, input().split())\nwhile a > 100: pass\nprint(a + b)"}))})
    reply = ctl.json("verify", "p.zip")
    assert outcomes(reply) == {"a.py": ("AC", True), "w.py": ("WA", True), "t.py": ("TLE", True),
                               "r.py": ("RE", True)}
    by_label = {each["label"]: each for each in reply["solutions"]}
    assert by_label["run_time_error"]["verdicts"] == {"WA": 2, "RE": 1}
    assert by_label["time_limit_exceeded"]["clears_margin"] and by_label["accepted"]["problem"] == "p"
    assert {each["file"].split("/")[-1]: each["reason"] for each in reply["skipped"]} == {
        "old.py": "Python 2", "A.hs": "judged has no language for .hs",
        "parts": "its files do not tell one language and an entry point",
        "u.py": "its label says nothing that can be checked"}


def test_a_label_covers_every_test(daemon, ctl):
    daemon.start()
    write(daemon.root / "p", ICPC | under("submissions", {
        "accepted/a.py": ADD, "wrong_answer/mixed.py": WRONG_THEN_CRASHES}))
    text = ctl.text("verify", "p", status=1)
    assert "mixed.py does not match: test 3 is RE" in text and "1 of 2 solutions match" in text
    assert "times the slowest accepted run" in text
    assert outcomes(ctl.json("verify", "p", "--quick"))["mixed.py"] == ("WA", True)


def test_mismatches_and_submissions_yaml(daemon, ctl):
    daemon.start()
    modern = ICPC | {"problem.yaml": "problem_format_version: 2025-09"}
    write(daemon.root / "p", modern | under("submissions", {
        "accepted/bad.py": ADD_SMALL, "accepted/broken.py": "(", "wrong_answer/good.py": ADD,
        "other/late.py": ADD_SMALL, "other/early.py": "print(0)",
        "odd/a.py": ADD,
        "submissions.yaml": "other/*.{py,cpp}:\n  required: [WA]\n  sample: {permitted: [AC]}\n"
                            "odd: {required: [WRONG]}\n"}))
    verified = ctl.json("verify", "p", status=1)
    [skipped] = verified["skipped"]
    assert 'unknown verdict "WRONG"' in skipped["reason"]
    assert outcomes(verified) == {
        "bad.py": ("WA", False), "broken.py": ("CE", False), "good.py": ("AC", False),
        "late.py": ("WA", True), "early.py": ("WA", False)}


def test_the_verdicts_that_submissions_yaml_names(daemon, ctl):
    daemon.start()
    write(daemon.root / "p", ICPC | under("submissions", {
        "other/crash.py": "1 / 0", "other/typo.py": ADD,
        "submissions.yaml": "other/crash.py: {required: [RTE]}\nother/typo.py: {permitted: [ACC]}"}))
    reply = ctl.json("verify", "p")
    assert outcomes(reply) == {"crash.py": ("RE", True)}
    assert 'unknown verdict "ACC"' in reply["skipped"][0]["reason"]


def test_a_test_larger_than_one_request_arrives_whole(daemon, ctl):
    daemon.start()
    size = (17 << 20) + 3
    write(daemon.root / "p", {"1.in": b"x" * size, "1.ans": str(size), "2.in": "", "2.ans": "0",
                              "std.py": "import sys\nprint(len(sys.stdin.buffer.read()))"})
    assert outcomes(ctl.json("verify", "p", "--time-limit", "10")) == {"std.py": ("AC", True)}


def test_nothing_verified_is_no_success(daemon, ctl):
    write(daemon.root / "contest", under("a", ICPC | {"submissions/accepted/a.py": ADD}) | under("b", ICPC)
          | under("c", ICPC | {"problem.yaml": "validation: custom"}))
    assert ctl.error("verify", "contest")[0] == "unreachable"
    daemon.start()
    assert "Nothing was verified" in ctl.text("verify", "contest/b", status=1)
    reply = ctl.json("verify", "contest", status=1)
    assert outcomes(reply) == {"a.py": ("AC", True)} and reply["failed"][0]["path"] == "contest/c"


def test_words_in_strings_and_comments_do_not_make_python_2(daemon, ctl):
    daemon.start()
    docstring = '"""Read two numbers and\nprint their sum.\n"""\n'
    write(daemon.root / "p", ICPC | {
        "problem.yaml": "validation: custom", "output_validators/v.py": docstring + "raise SystemExit(42)",
        "submissions/accepted/a.py": docstring + ADD, "submissions/accepted/b.py": "# was python2\n" + ADD})
    assert outcomes(ctl.json("verify", "p")) == {"a.py": ("AC", True), "b.py": ("AC", True)}


def test_a_solution_in_a_language_that_the_problem_does_not_take_is_skipped(daemon, ctl):
    daemon.start()
    write(daemon.root / "p", ICPC | {"problem.yaml": "languages: python3", "submissions/accepted/a.cpp": "",
                                     "submissions/accepted/b.py": ADD})
    reply = ctl.json("verify", "p")
    assert outcomes(reply) == {"b.py": ("AC", True)}
    assert [each["reason"] for each in reply["skipped"]] == ["the problem does not take the language of .cpp"]
