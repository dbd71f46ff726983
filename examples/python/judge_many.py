"""Judges many programs in one call. The results are in the jobs' order."""

import judged

tests = [("2", "4"), ("3", "6")]
programs = ["print(int(input()) * 2)", "print(4)", "print(1 / 0)"]
print(*(result.verdict for result in judged.judge_many(judged.Job(source, tests) for source in programs)))
