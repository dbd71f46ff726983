"""The names that LiveCodeBench and APPS let a solution use without importing them."""

import builtins
import importlib
import importlib.util
import re
import sys

from . import submission

# Where two modules have a name, the later one wins.
OPENED = ("string", "re", "datetime", "collections", "heapq", "bisect", "copy", "math", "random",
          "statistics", "itertools", "functools", "operator", "io", "sys", "json", "typing")
IMPORTED = (*OPENED, "fractions", "time")
RECURSION_LIMIT = 50_000


def _gather() -> dict[str, object]:
    names: dict[str, object] = {}
    for module in map(importlib.import_module, OPENED):
        public = getattr(module, "__all__", [name for name in vars(module) if not name.startswith("_")])
        names.update({name: getattr(module, name) for name in public if not hasattr(builtins, name)})
    return names | {name: importlib.import_module(name) for name in IMPORTED}


NAMES = _gather()


def namespace_for(module_name: str) -> dict[str, object]:
    sys.setrecursionlimit(RECURSION_LIMIT)
    namespace = submission.new_namespace(module_name)
    namespace.update(NAMES, stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr)
    if re.search(rb"\bnp\.", submission.source()) and importlib.util.find_spec("numpy"):
        namespace["np"] = importlib.import_module("numpy")  # too slow to load for every solution
    return namespace
