"""Judges a program on tests, each an input and the expected output."""

import judged

result = judged.judge("print(int(input()) ** 2)", [("2", "4"), ("3", "6")], time_limit_ms=2000)
print(result.verdict, f"{result.passed}/{result.total}", *(test.verdict for test in result.tests))
