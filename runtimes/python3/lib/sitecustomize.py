"""Runs as the interpreter starts, which is before it waits for runs."""

import os
import sys


def _import_unseen(name: str) -> object:
    usual_modules = set(sys.modules)
    module = __import__(name)
    for each in sys.modules.keys() - usual_modules:
        del sys.modules[each]
    return module


def _prepare() -> None:
    version = sys.version_info[:2]
    if version in ((3, 12), (3, 13)):
        import judged_recursion
        judged_recursion.install()
    if host := os.environ.get("JUDGED_HOST"):
        __import__(host)
    waits = os.environ.pop("JUDGED_WAITS", None) is not None
    wanted = os.environ.pop("JUDGED_PRELOAD", "").split()
    preloads = waits and wanted and (3, 10) <= version <= (3, 14)
    exits_quickly = preloads or (waits and not host and (3, 11) <= version <= (3, 13))
    install = exits_quickly and getattr(_import_unseen("judged_quick_exit"), "install")
    load = preloads and getattr(_import_unseen("judged_preload"), "load")
    if not host:
        sys.path.remove(os.path.dirname(__file__))
    if install:
        install(load and (lambda: load(wanted)))


_prepare()
