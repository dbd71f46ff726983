"""Runs judgectl eval on files in its folder."""

import json

from benchmark_sets import jsonl
from harness import SLOWDOWN

GENEROUS = ("--timeout", str(10 * SLOWDOWN))


def write(ctl, problems, samples):
    (ctl.cwd / "problems").write_text(jsonl(problems))
    (ctl.cwd / "samples").write_text(jsonl(samples))


def results_in(ctl, name="out"):
    return [json.loads(line) for line in (ctl.cwd / name).read_text().splitlines()]


def evaluate(ctl, *options):
    return ctl.json("eval", "problems", "samples", "--out", "out", *(options or GENEROUS))


def expect(ctl, problem, cases, *options, key="completion"):
    """Each case is a sample's code and its status. Gives the results."""
    keys = ("task_id", "question_id", "problem_id", "id", "name")
    name = next((problem[each] for each in keys if each in problem), 0)
    write(ctl, [problem], [{"task_id": name, key: code} for code, _ in cases])
    (ctl.cwd / "out").unlink(missing_ok=True)
    evaluate(ctl, *options)
    results = results_in(ctl)
    assert [(line[key], line["status"]) for line in results] == cases, [line["result"] for line in results]
    return results


def bodies(codes, number=0):
    return [{"task_id": f"HumanEval/{number}", "completion": code} for code in codes]
