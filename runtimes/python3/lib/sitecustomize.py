"""Runs as the interpreter starts, which is before it waits for runs."""

import os
import sys

if sys.version_info[:2] in ((3, 12), (3, 13)):
    import judged_recursion
    judged_recursion.install()

if "JUDGED_HOST" in os.environ:
    __import__(os.environ["JUDGED_HOST"])
else:
    sys.path.remove(os.path.dirname(__file__))
