"""Tells the daemon where this Python and its packages keep their files. See docs/runtimes.md.

    survey [NAME...] -- [NAME...]   tries the first names, and only looks whether the others are installed
    check NAME                      fails unless the package works

A survey is part of every start, so what only a trial needs is imported late.
"""

import os
import site
import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.metadata import Distribution
    from typing import Any, Iterator

# These reach the libraries that a package loads only when it is used.
EXERCISES = {
    "numpy": "a = numpy.eye(64) * 2; assert (numpy.linalg.inv(a) @ a).trace() == 64\n"
             "numpy.exp(numpy.fft.fft(a))",
    "scipy": "import scipy.linalg; assert round(scipy.linalg.det([[2, 0], [0, 3]])) == 6",
}
# Their own tests are a third of their size. numpy.testing imports some of numpy's.
NEVER_IMPORT_THEIR_TESTS = ("mpmath", "scipy", "sympy")
SECONDS_FOR_A_TRIAL = 60


def say(*fields: str) -> None:
    print(*(" ".join(field.splitlines()) for field in fields), sep="\t")


def check(name: str) -> None:
    exec(EXERCISES.get(name, ""), {name: __import__(name)})


def enter_site() -> list[str]:
    """Returns the folders of installed packages. No sandbox has their .pth files, so none is read here."""
    standard = set(sys.path)
    setattr(site, "addpackage", lambda *_: None)
    setattr(site, "execsitecustomize", lambda: None)
    site.main()
    return [folder for folder in sys.path if folder not in standard]


def files_of(name: str, folders: list[str]) -> list[str]:
    """Empty if it is not installed. A folder without code is what a removed package has left."""
    spec = PathFinder.find_spec(name, folders)
    if spec is None:
        return []
    if spec.origin:
        return list(spec.submodule_search_locations or [spec.origin])
    return [folder for folder in spec.submodule_search_locations or []
            if any(file.endswith((".py", ".so")) for _, _, files in os.walk(folder) for file in files)]


def plain_name(text: str) -> str:
    return text.lower().replace("-", "_").replace(".", "_")


class Records:
    """What the installers have noted about each distribution."""

    def __init__(self, folders: list[str]) -> None:
        self.folders = folders
        self.paths = {plain_name(entry.rpartition(".")[0].partition("-")[0]): os.path.join(folder, entry)
                      for folder in reversed(folders) for entry in os.listdir(folder)
                      if entry.endswith((".dist-info", ".egg-info"))}

    def read(self, distribution: str) -> "Distribution":
        from importlib.metadata import Distribution
        return Distribution.at(self.paths[distribution])

    def modules_of(self, distribution: str) -> set[str]:
        record = self.read(distribution)
        lines = (record.read_text("top_level.txt") or record.read_text("RECORD") or distribution).split()
        tops = {line.partition(",")[0].partition("/")[0].removesuffix(".py") for line in lines}
        return {top for top in tops if top.isidentifier() and top != "__pycache__"}

    def owner_of(self, module: str) -> "str | None":
        if plain_name(module) in self.paths:
            return plain_name(module)
        return next((each for each in self.paths if module in self.modules_of(each)), None)

    def required_by(self, module: str) -> "Iterator[str]":
        import re
        owner = self.owner_of(module)
        for line in (self.read(owner).requires if owner else None) or []:
            required = plain_name(re.split(r"[^\w.-]", line)[0])
            if required in self.paths and not re.search(r";.*\bextra\b", line):
                yield from self.modules_of(required)

    def with_requirements(self, module: str) -> set[str]:
        found, waiting = set(), [module]
        while waiting:
            if (each := waiting.pop()) not in found and files_of(each, self.folders):
                found.add(each)
                waiting += self.required_by(each)
        return found


def try_in_this_process(name: str, allowed: set[str], folders: list[str]) -> "dict[str, Any]":
    refused: list[str] = []

    class OnlyAllowed(PathFinder):
        @classmethod
        def find_spec(cls, module: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
            spec = super().find_spec(module, path, target)
            if spec and path is None and module not in allowed and spec == super().find_spec(module, folders):
                refused.append(module)
                return None
            return spec

    sys.meta_path[:] = [OnlyAllowed if each is PathFinder else each for each in sys.meta_path]  # type: ignore
    try:
        check(name)
    except BaseException as error:
        return {"fault": f"{type(error).__name__}: {error}", "refused": refused}
    with open("/proc/self/maps") as maps:
        mapped = {line[line.index("/"):-1] for line in maps if "/" in line and ".so" in line}
    mapped = set(filter(os.path.exists, mapped))
    return {"version": str(getattr(sys.modules[name], "__version__", "")), "libraries": sorted(mapped)}


def try_in_a_child(name: str, allowed: set[str], folders: list[str]) -> "dict[str, Any]":
    import json
    import signal
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            os.dup2(1, 2)
            signal.alarm(SECONDS_FOR_A_TRIAL)
            with open(writing, "w") as report:
                print(json.dumps(try_in_this_process(name, allowed, folders)), file=report)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as report:
        text = report.readline()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    ending = f"dies of {signal.Signals(-status).name}" if status < 0 else "exits"
    return dict(json.loads(text)) if text else {"fault": f"Python {ending} on importing it", "refused": []}


def names_of(libraries: set[str]) -> set[str]:
    """With the links to them. Of a file's several names, the loader tells only the first that it meets."""
    folders = {os.path.dirname(path) for path in libraries}
    links = (entry.path for folder in folders for entry in os.scandir(folder)
             if ".so" in entry.name and entry.is_symlink())
    files = {os.stat(path)[1:3] for path in libraries}
    return libraries | {link for link in links if os.path.exists(link) and os.stat(link)[1:3] in files}


def offer(name: str, records: Records) -> None:
    """With what it declares that it needs, and with what else it cannot be imported without."""
    allowed = records.with_requirements(name)
    while (trial := try_in_a_child(name, allowed, records.folders)).get("refused"):
        allowed |= {trial["refused"][-1], *records.with_requirements(trial["refused"][-1])}
    if "fault" in trial:
        return say("broken", name, trial["fault"][-600:])
    say("offer", name, trial["version"])
    for module in sorted(allowed):
        for path in files_of(module, records.folders):
            say("show", path)
            for depth in range(4 if module in NEVER_IMPORT_THEIR_TESTS else 0):
                say("leave_out", os.path.realpath(path) + "/*" * depth + "/tests")
        if owner := records.owner_of(module):
            say("show", records.paths[owner])
    for path in names_of(set(trial["libraries"])):
        say("show", path)


def survey(tried: list[str], looked_for: list[str]) -> None:
    for path in sys.path:
        say("show", path)
    folders = enter_site()
    for folder in {*folders, *site.getsitepackages([sys.base_prefix])}:
        say("folder", folder)
    installed = [name for name in (*tried, *looked_for) if files_of(name, folders)]
    for name in installed:
        say("installed", name)
    if tried:
        records = Records(folders)
        for name in filter(installed.__contains__, tried):
            offer(name, records)
    say("end")


if sys.argv[1] == "check":
    sys.tracebacklimit = 0
    check(sys.argv[2])
else:
    survey(sys.argv[2:sys.argv.index("--")], sys.argv[sys.argv.index("--") + 1:])
