"""Looks at a daemon's processes, cgroups and mounts from outside."""

import contextlib
import os
import re
import select
from pathlib import Path

GONE = (FileNotFoundError, ProcessLookupError)


def status_of(pid):
    """The fields of /proc/PID/status; empty for a process that has ended."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    except GONE:
        return {}
    fields = {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}
    return {} if fields["State"][0] in "ZX" else fields


def peak_kb(pid):
    return int(status_of(pid)["VmHWM"].split()[0])


def forget_peak(pid):
    """Returns what the process holds now, in KB, which becomes its peak."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return peak_kb(pid)


def all_processes():
    pids = (int(name) for name in os.listdir("/proc") if name.isdigit())
    return {pid: status for pid in pids if (status := status_of(pid))}


def descendants(ancestor):
    parents = {pid: int(status["PPid"]) for pid, status in all_processes().items()}
    found = [ancestor]
    for parent in found:
        found += [pid for pid in parents if parents[pid] == parent]
    return found[1:]


def children(parent):
    return [pid for pid, status in all_processes().items() if int(status["PPid"]) == parent]


def error_stream(pid):
    try:
        return os.readlink(f"/proc/{pid}/fd/2")
    except GONE:
        return None


def sandboxed_programs(daemon):
    """The compilers and programs that run now. Whatever only waits still has a pipe of its slot's keeper."""
    everyone = descendants(daemon.process.pid)
    supervisors = [pid for pid in everyone if int(status_of(pid).get("CapPrm", "1"), 16)]
    if daemon.isolation == "landlock":  # where none has a capability
        launchers = children(daemon.process.pid)
        supervisors = launchers + [keeper for launcher in launchers for keeper in children(launcher)]
    idle = {None, *map(error_stream, supervisors)}
    return [pid for pid in everyone if error_stream(pid) not in idle]


def network_devices(pid):
    """Those in its network namespace; none for a process that has ended."""
    try:
        return re.findall(r"(\S+):", Path(f"/proc/{pid}/net/dev").read_text())
    except GONE:
        return []


def cgroups(pid):
    """The folder of a process's cgroup in each hierarchy."""
    rows = (line.split(":", 2) for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines())
    return [Path("/sys/fs/cgroup", controllers, path.lstrip("/")) for _, controllers, path in rows]


def daemon_cgroups(pid):
    """The daemon's own cgroup folders, `judged-N`, that hold this sandboxed process."""
    return {folder for cgroup in cgroups(pid) for folder in (cgroup, *cgroup.parents)
            if re.fullmatch(r"judged-\d+", folder.name)}


def mounts():
    """Each mount's place, type and source, as this process sees them."""
    rows = (line.split() for line in Path("/proc/self/mounts").read_text().splitlines())
    return {(place, kind, source) for source, place, kind, *_ in rows}


class Traces:
    """Processes and cgroups that daemons had, told from later ones that take their numbers and names."""

    def __init__(self):
        self._processes = {}
        self.cgroups = set()

    def note(self, pids):
        for pid in pids:
            with contextlib.suppress(*GONE):
                self._processes[os.pidfd_open(pid)] = pid
                self.cgroups.update((folder, folder.stat().st_ino) for folder in daemon_cgroups(pid))

    def live_processes(self):
        endings = select.poll()
        for handle in self._processes:
            endings.register(handle, select.POLLIN)
        for handle, _ in endings.poll(0):
            del self._processes[handle]
            os.close(handle)
        return list(self._processes.values())

    def leftover_cgroups(self):
        return [folder for folder, inode in self.cgroups if inode_of(folder) == inode]


def inode_of(path):
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None
