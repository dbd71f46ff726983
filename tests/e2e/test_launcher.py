"""Plays a daemon that has been taken over, against the real launcher. The messages are sandbox/wire.hpp's."""

import os
import socket
import subprocess

import pytest

from harness import BIN, CGROUP_V2, TIMEOUT


def pair():
    ends = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    ends[0].settimeout(TIMEOUT)
    return ends


def report(end):
    """The failure, which is empty if there is none, and the descriptors."""
    message, descriptors, *_ = socket.recv_fds(end, 4096, 4)
    assert message
    return message.partition(b"\0")[0].decode(), descriptors


@pytest.fixture
def launcher():
    ours, theirs = pair()
    # A launcher on cgroup v2 must be alone with its parent.
    scope = ["systemd-run", "--scope", "--quiet", "-p", "Delegate=yes"] if CGROUP_V2 else []
    command = [*scope, "sh", "-c", 'exec "$0" full 1900000000 "" 3<&0', BIN / "judged-launcher"]
    with subprocess.Popen(command, stdin=theirs) as process, ours:
        theirs.close()
        assert report(ours) == ("", [])
        yield ours
    assert process.returncode == 0


def build_root(launcher, fill, mounts):
    """Returns the builder's failure."""
    builder, theirs = pair()
    socket.send_fds(launcher, [b"\0"], [theirs.fileno()])
    theirs.close()
    _, [top] = report(builder)
    fill(f"/proc/self/fd/{top}")
    for place, source in mounts:
        socket.send_fds(builder, [place.encode().ljust(4096, b"\0")], [os.open(source, os.O_PATH)])
    builder.send(bytes(4096))
    return report(builder)[0]


def test_a_plain_root_is_built(launcher, tmp_path):
    assert build_root(launcher, lambda top: os.mkdir(top + "/a"), [("/a/b", tmp_path)]) == ""


@pytest.mark.parametrize("places", [["/link/precious"], ["/link/new"], ["/file"], ["/../../..{}/new"],
                                    ["/shown", "/shown/new"], ["/shown", "/shown/precious"], ["/.."], [""]])
def test_no_place_leads_to_the_host(launcher, tmp_path, places):
    (tmp_path / "precious").write_text("root's own")

    def fill(top):
        os.symlink(tmp_path, top + "/link")
        os.symlink(tmp_path / "precious", top + "/file")
    mounts = [(place.format(tmp_path), tmp_path if place == "/shown" else "/etc/passwd") for place in places]
    assert "make a place for" in build_root(launcher, fill, mounts)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"precious": "root's own"}
