"""Calls the host's main(). With an argument it only shows that the host can be imported."""

import os
import sys

host = __import__(os.environ.pop("JUDGED_HOST"), fromlist=["main"])
del os.environ["PYTHONPATH"]
if "random" in sys.modules and not hasattr(host, "KEEPS_SEED"):
    sys.modules["random"].seed()  # every fork of the waiting interpreter inherits one state
if len(sys.argv) == 1:
    host.main()
