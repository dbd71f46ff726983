"""Runs a program once. JUDGED_URL names the gateway."""

import judged

result = judged.run("print(input().upper())", stdin="hello\n")
print(result.verdict, result.stdout, end="")
