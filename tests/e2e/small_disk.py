"""A file system that a test can fill."""

import errno
import os
import subprocess

import pytest

PAGE = os.sysconf("SC_PAGE_SIZE")


class SmallDisk:
    def __init__(self, folder, megabytes=8):
        folder.mkdir(parents=True)
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=750", "tmpfs", folder],
                       check=True)
        self._ballast = folder / "ballast"

    def fill(self, but_pages=0):
        with self._ballast.open("ab", buffering=0) as ballast:
            with pytest.raises(OSError) as caught:
                while True:
                    ballast.write(bytes(1 << 20))
            assert caught.value.errno == errno.ENOSPC
            ballast.truncate(self._ballast.stat().st_size - but_pages * PAGE)

    def take(self, megabytes):
        self._ballast.write_bytes(bytes(megabytes << 20))

    def free(self):
        self._ballast.unlink()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # Lazily, as the daemon is still using it.
        subprocess.run(["umount", "--lazy", self._ballast.parent], check=True)
