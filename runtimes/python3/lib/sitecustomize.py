"""Runs as the interpreter starts, which is before it waits for runs."""

import os
import sys

if sys.version_info[:2] in ((3, 12), (3, 13)):
    import judged_recursion
    judged_recursion.install()

if "JUDGED_HOST" in os.environ:
    __import__(os.environ["JUDGED_HOST"])
else:
    # Only the waiting interpreter is the first process of its namespace.
    if os.getpid() == 1 and (3, 11) <= sys.version_info[:2] <= (3, 13):
        usual_modules = set(sys.modules)
        __import__("judged_quick_exit").install()
        for name in sys.modules.keys() - usual_modules:
            del sys.modules[name]
    sys.path.remove(os.path.dirname(__file__))
