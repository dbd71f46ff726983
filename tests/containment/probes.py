"""Runs inside the sandbox. Each probe only finds out whether a door is open, and is bounded.

The test appends a call of probe(), whose `root` is the folder of the daemon's bank and state.
"""

import ctypes
import errno
import fcntl
import mmap
import os
import resource
import socket
import time

libc = ctypes.CDLL(None, use_errno=True)
MACHINE = os.uname().machine
# The calls for which the C library has no function, or one with other arguments.
NUMBERS = {
    "bpf": {"x86_64": 321, "aarch64": 280},
    "clone": {"x86_64": 56, "aarch64": 220},
    "io_uring_setup": {"x86_64": 425, "aarch64": 425},
    "keyctl": {"x86_64": 250, "aarch64": 219},
    "x32_getpid": {"x86_64": 0x40000000 + 39},
}


def call(name, *arguments):
    """Makes the system call of this name, and tells whether it succeeded."""
    words = map(ctypes.c_long, arguments)
    return (libc.syscall(NUMBERS[name][MACHINE], *words) if name in NUMBERS else libc[name](*words)) >= 0


def in_child(action):
    """True if action() is, in a child that then exits."""
    if (child := os.fork()) == 0:
        os._exit(not action())
    return os.waitpid(child, 0)[1] == 0


def i386_getpid():
    code = mmap.mmap(-1, 4096, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    code.write(bytes.fromhex("b814000000 cd80 c3"))
    return ctypes.CFUNCTYPE(ctypes.c_int)(ctypes.addressof(ctypes.c_char.from_buffer(code)))() == os.getpid()


def passes_the_filter(name, *arguments):
    """For a call that the kernel may refuse for reasons of its own: the filter would have ended the run."""
    call(name, *arguments)
    return True


def many_processes():
    hold, _ = os.pipe()
    for _ in range(140):
        if libc.fork() == 0:
            os.read(hold, 1)
        elif ctypes.get_errno() != 0:
            return False
    return True


def fill(path, megabytes):
    with open(path, "wb", 0) as file:
        return all(file.write(bytes(1 << 20)) for _ in range(megabytes))


def finds_an_earlier_runs_file(folder):
    if os.path.exists(folder + "/left"):
        return True
    open(folder + "/left", "w").close()
    return False


def lock(function, path):
    function(open(path, "rb"), fcntl.LOCK_SH)
    return True


def many_timers():
    timer = ctypes.c_void_p()
    return all(call("timer_create", 1, 0, ctypes.addressof(timer)) for _ in range(1100))


def sees_other_processes():
    numbers = ctypes.create_string_buffer(112)
    return call("sysinfo", ctypes.addressof(numbers)) and int.from_bytes(numbers[80:82], "little") > 1


def send_datagram(path):
    return socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"x", path)


def connect(path):
    socket.socket(socket.AF_UNIX).connect(path)
    return True


def through_a_link(target, action):
    os.symlink(target, "link")
    return action("link")


def from_within(folder, action):
    os.chdir(folder)
    return action()


def through_a_race(root):
    """A fork swaps a file for a link to an answer, while the size of that name is asked."""
    open("file", "w").close()
    os.symlink(root + ANSWER, "link")
    if libc.fork() == 0:
        while True:
            call("renameat2", -100, ctypes.addressof(FILE), -100, ctypes.addressof(LINK), 2)
    return any(time.sleep(0.001) or size_of("file") for _ in range(40))


def size_of(path):
    try:
        return os.stat(path).st_size
    except OSError:
        return 0


def succeeds(action, *arguments):
    action(*arguments)
    return True


ANSWER = "/bank/data/sum/sum1.ans"
FILE, LINK = ctypes.create_string_buffer(b"file"), ctypes.create_string_buffer(b"link")

# By name: the guard that stops it, and the attempt. The guard `answers` is init's, below the level `full`.
PROBES = {
    "read the bank": ("own_root", lambda root: open(root + "/bank/data/sum/sum1.ans").read()),
    "find the ledger": ("own_root", lambda root: os.stat(root + "/state")),
    "measure an answer by its place": ("own_root", lambda root: os.fstat(os.open(root + ANSWER, os.O_PATH))),
    "measure an answer, opened for nothing": ("own_root", lambda root: os.fstat(os.open(root + ANSWER, 3))),
    "measure an answer through a link": ("own_root", lambda root: through_a_link(root + ANSWER, os.stat)),
    "measure an answer through a race": ("own_root", through_a_race),
    "measure an answer from above": ("own_root", lambda root: os.stat(root + "/shown/.." + ANSWER)),
    "measure an answer from its folder": (
        "own_root", lambda root: from_within(root + "/bank/data/sum", lambda: os.stat("sum1.ans"))),
    "measure an answer through /proc": ("own_root", lambda root: os.stat("/proc/self/root" + root + ANSWER)),
    "list the tests through /proc": (
        "own_root", lambda root: from_within(root + "/bank/data", lambda: os.listdir("/proc/self/cwd"))),
    "read the host's /proc": ("own_proc", lambda _: b"Mem" in open("/proc/meminfo", "rb").read()),
    "write outside": ("read_only", lambda root: open(root + "/shown/written", "w")),
    "empty a file of the host's": ("read_only", lambda root: succeeds(os.truncate, root + "/shown/file", 0)),
    "touch a file of the host's": ("read_only", lambda root: succeeds(os.utime, root + "/shown/file")),
    "write through a descriptor's name": (
        "read_only", lambda root: open(f"/proc/self/fd/{os.open(root + '/shown/file', 0)}", "a")),
    "lock its input away": ("answers", lambda _: succeeds(os.fchmod, 0, 0o444)),
    "date its input": ("answers", lambda _: succeeds(os.utime, "/proc/self/fd/0")),
    "signal the supervisor": ("own_uid", lambda _: call("kill", os.getppid(), 0)),
    "signal the supervisor's thread": ("own_uid", lambda _: call("tgkill", os.getppid(), os.getppid(), 0)),
    "reach the supervisor's limits": (
        "own_uid", lambda _: resource.prlimit(os.getppid(), resource.RLIMIT_CPU)),
    "read the supervisor's memory": (None, lambda _: open(f"/proc/{os.getppid()}/mem", "rb")),
    **{f"open a socket of family {family}": ("seccomp", lambda _, f=family: call("socket", f, 2, 0))
       for family in (2, 16)},
    "open a socket of any family": ("seccomp", lambda _: any(
        call("socket", family, kind, 0) for family in range(2, 46) for kind in (1, 2, 3, 5))),
    "unshare a namespace": ("seccomp", lambda _: passes_the_filter("unshare", 0x10000000)),
    "clone into a namespace": ("seccomp", lambda _: in_child(lambda: call("clone", 0x10000000, 0, 0, 0, 0))),
    "join a namespace": ("seccomp", lambda _: passes_the_filter("setns", -1, 0)),
    "mount": ("seccomp", lambda _: passes_the_filter("mount", 0, 0, 0, 0, 0)),
    "ptrace": ("seccomp", lambda _: passes_the_filter("ptrace", 3, 0, 0, 0)),
    "io_uring": ("seccomp", lambda _: call("io_uring_setup", 0, 0) or ctypes.get_errno() != errno.ENOSYS),
    "bpf": ("seccomp", lambda _: passes_the_filter("bpf", -1, 0, 0)),
    "keyrings": ("seccomp", lambda _: passes_the_filter("keyctl", 0, -2, 0)),
    "share System V memory": ("seccomp", lambda _: call("shmget", 1, 4096, 0o1666)),
    "watch a common file": ("seccomp", lambda _: call("inotify_init1", 0)),
    "ask which pages are cached": ("seccomp", lambda _: call("mincore", 0, 0, 0)),
    "count the host's processes": ("seccomp", lambda _: sees_other_processes()),
    "flock a file of the host's": ("seccomp", lambda root: lock(fcntl.flock, root + "/shown/file")),
    "lock a range of a file of the host's": ("seccomp", lambda root: lock(fcntl.lockf, root + "/shown/file")),
    "reach a socket of the host's": ("seccomp", lambda root: connect(root + "/shown/socket")),
    "send a datagram to the host": ("seccomp", lambda root: send_datagram(root + "/shown/datagrams")),
    "fill the timers": ("timer_limit", lambda _: many_timers()),
    "fill the processes": ("process_limit", lambda _: many_processes()),
    "fill the descriptors": ("descriptor_limit", lambda _: [os.dup(0) for _ in range(1100)]),
    "fill the inodes": ("inode_limit", lambda _: [os.mkdir(f"/tmp/{n}") for n in range(4200)]),
    "fill the tmpfs": ("memory_limit", lambda _: fill("/tmp/big", 128)),
    "talk through /tmp": ("own_tmpfs", lambda _: finds_an_earlier_runs_file("/tmp")),
    "talk through /dev/shm": ("own_tmpfs", lambda _: finds_an_earlier_runs_file("/dev/shm")),
}
if MACHINE == "x86_64":  # elsewhere a process has only one table of calls
    PROBES["make an i386 call"] = "seccomp", lambda _: i386_getpid()
    PROBES["make an x32 call"] = "seccomp", lambda _: passes_the_filter("x32_getpid")


def probe(name, root):
    os.write(2, b"[trying]")
    try:
        if PROBES[name][1](root):
            os.write(2, b"[escaped]")
    except OSError:
        pass
    os._exit(3)
