"""The language that docs/extending.md adds, taken from the page."""

import re
import shutil

from harness import REPO


def test_the_example_of_a_language_judges(daemon, ctl):
    [example] = re.findall(r"```yaml\n(.*?)```", (REPO / "docs/extending.md").read_text("utf-8"), re.DOTALL)
    runtimes = daemon.root / "runtimes"
    shutil.copytree(REPO / "runtimes/syscalls", runtimes / "syscalls")
    (runtimes / "perl.yaml").write_text(example)
    daemon.start({"paths": {"runtimes_dir": str(runtimes)}})

    (ctl.cwd / "answer.pl").write_text("use List::Util 'sum'; print sum(split ' ', <STDIN>);")
    assert ctl.json("judge", "sum", "answer.pl")["final_status"] == "AC"
    client = daemon.client()
    assert client.submit("sum", "print 3;", "perl")["score"] == 25
    assert client.submit("sum", "print (;", "perl")["final_status"] == "CE"
