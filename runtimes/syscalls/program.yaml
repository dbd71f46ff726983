# Every system call of the kernel, decided once for ordinary programs and compilers. To allow one, ask which
# object it can reach that outlives the run or that another run shares: docs/security.md has the answers.
allow:
  # Files. Only the run's own tmpfs can be written, and no device can be made there.
  - access faccessat faccessat2 chdir fchdir getcwd close close_range dup dup2 dup3 pipe pipe2
  - open openat creat read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile
  - stat fstat lstat newfstatat statx statfs fstatfs readlink readlinkat getdents getdents64
  - mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat mknod mknodat
  - chmod fchmod fchmodat umask utime utimes futimesat utimensat truncate ftruncate fsync fdatasync
  - poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd eventfd2
  # Memory.
  - brk mmap munmap mremap mprotect msync
  # Threads and processes. Nothing but the runtime's own programs is there to execute.
  - arch_prctl set_tid_address set_robust_list rseq futex sched_yield sched_getaffinity getcpu
  - fork vfork execve execveat wait4 waitid exit exit_group setpgid setsid
  - getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid getresuid getresgid getgroups
  - getrlimit getrusage getpriority sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min
  # With no capability, a program can only set the ids that it has.
  - capget setuid setgid setreuid setregid setresuid setresgid
  # Signals, which reach only the run's own uid in its own pid namespace.
  - rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending sigaltstack
  - kill tgkill tkill rt_sigqueueinfo rt_tgsigqueueinfo signalfd signalfd4 pause restart_syscall
  # The kernel itself makes these in a program that the host's root traces.
  - uprobe uretprobe
  # Time. Timers and queued signals count against a limit of the run's own.
  - clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times alarm getitimer setitimer
  - timer_create timer_settime timer_gettime timer_getoverrun timer_delete
  - timerfd_create timerfd_settime timerfd_gettime
  # The host. For sysinfo, init gives the total memory and nothing that another run could change.
  - uname getrandom sysinfo
  # Unix sockets, whose names lie in the run's own tmpfs or in its slot's network namespace.
  - bind listen connect accept accept4 shutdown getsockname getpeername getsockopt
  - sendmsg recvmsg sendto recvfrom sendmmsg recvmmsg

# Harmless calls get an error.
fail:
  # Callers fall back to an older call, or do without.
  ENOSYS:
    # These hide their flags from the filter, or have an older twin.
    - clone3 openat2 epoll_pwait2 fchmodat2 futex_waitv futex_wake futex_wait futex_requeue sched_getattr
    - copy_file_range splice tee vmsplice memfd_create memfd_secret remap_file_pages mseal map_shadow_stack
    - pidfd_open pidfd_send_signal get_robust_list sched_rr_get_interval ioprio_get
    - pkey_alloc pkey_free pkey_mprotect modify_ldt get_thread_area set_thread_area userfaultfd
    - seccomp landlock_create_ruleset landlock_add_rule landlock_restrict_self
    # These tell or change what the host has cached, or where its memory lies.
    - fadvise64 readahead mincore cachestat sync syncfs sync_file_range membarrier
    - mbind get_mempolicy set_mempolicy set_mempolicy_home_node migrate_pages move_pages
    # Their objects outlive the run, count against a quota of the host's, or watch files that others use.
    - shmget shmat shmdt shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl
    - mq_open mq_unlink mq_timedsend mq_timedreceive mq_notify mq_getsetattr
    - inotify_init inotify_init1 inotify_add_watch inotify_rm_watch fanotify_init fanotify_mark
    - io_setup io_destroy io_getevents io_pgetevents io_submit io_cancel
    - io_uring_setup io_uring_enter io_uring_register
    # These describe the host.
    - perf_event_open sysfs ustat name_to_handle_at statmount listmount listns quotactl quotactl_fd
    - lsm_get_self_attr lsm_set_self_attr lsm_list_modules
    - getxattrat setxattrat listxattrat removexattrat file_getattr file_setattr
    # The kernel has dropped these, or never had them.
    - _sysctl uselib create_module get_kernel_syms query_module nfsservctl lookup_dcookie
    - epoll_ctl_old epoll_wait_old getpmsg putpmsg afs_syscall tuxcall security vserver
  # As for any user without privilege. A run stays on its core, at its priority.
  EPERM:
    - sched_setaffinity sched_setscheduler sched_setparam sched_setattr setpriority ioprio_set
    - prctl mlock mlock2 mlockall munlock munlockall chown fchown fchownat lchown
    - capset setgroups setfsuid setfsgid sethostname setdomainname syslog
    - adjtimex clock_adjtime clock_settime settimeofday
    - kcmp process_vm_readv process_vm_writev process_madvise process_mrelease
  EOPNOTSUPP:
    - fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr lsetxattr fsetxattr
    - removexattr lremovexattr fremovexattr

# No ordinary program has a use for these, so they end the run.
attack:
  - ptrace pidfd_getfd setns bpf keyctl add_key request_key open_by_handle_at
  - mount umount2 pivot_root chroot open_tree open_tree_attr move_mount mount_setattr fsopen fsconfig fsmount fspick
  - init_module finit_module delete_module kexec_load kexec_file_load reboot swapon swapoff acct vhangup iopl ioperm

# A call that is newer than this file, or an argument that no rule below names.
otherwise: ENOSYS

# Decided by one argument, counted from 0. Through a file of the host's, a lock or a socket would reach the host.
by_argument:
  # No new namespaces.
  - {call: clone, argument: 0, has_none_of: [0x7e020080]}
  - {call: clone, argument: 0, has_any_of: [0x7e020000], attack: true}
  - {call: unshare, argument: 0, has_any_of: [0x7e020080], attack: true}
  # AF_UNIX.
  - {call: socket, argument: 0, equals: [1], with_host_files: EACCES}
  - {call: socket, argument: 0, differs_from: [1], fail: EACCES}
  - {call: socketpair, argument: 0, equals: [1], and: {argument: 1, has_none_of: [2]}}
  # A pair for datagrams can also send to any named socket.
  - {call: socketpair, argument: 0, equals: [1], and: {argument: 1, has_any_of: [2]}, with_host_files: EACCES}
  - {call: socketpair, argument: 0, differs_from: [1], fail: EACCES}
  # Reuse, buffer sizes, keep-alive, lingering, credentials and time-outs. Not a filter, which is a program.
  - {call: setsockopt, argument: 2, equals: [2, 7, 8, 9, 13, 16, 20, 21]}
  # FIONREAD, without which Java cannot read a pipe, and FIONBIO, for asyncio. Nothing is a terminal.
  - {call: ioctl, argument: 1, equals: [0x541B, 0x5421]}
  - {call: ioctl, argument: 1, below: [0x541B], equals: [0x541C, 0x541D, 0x541E, 0x541F, 0x5420], above: [0x5421], fail: ENOTTY}
  # Duplicating and flags; then locks; then pipe sizes.
  - {call: fcntl, argument: 1, equals: [0, 1, 2, 3, 4, 1030, 1032]}
  - {call: fcntl, argument: 1, equals: [5, 6, 7, 36, 37, 38], with_host_files: ENOLCK}
  - {call: fcntl, argument: 1, equals: [1031], fail: EPERM}
  - {call: flock, argument: 1, differs_from: [0], with_host_files: ENOLCK}
  # Advice on the run's own pages. Not merging with others' pages, paging out, huge pages or poisoning.
  - {call: madvise, argument: 2, equals: [0, 1, 2, 3, 4, 8, 9, 10, 11, 14, 15, 16, 17, 18, 19, 22, 23, 24]}
  - {call: madvise, argument: 2, equals: [12, 13, 20, 21, 25, 100, 101, 102, 103], fail: EINVAL}
  # Sanitizers ask for it, and switch off the randomising of addresses.
  - {call: personality, argument: 0, equals: [0, 0x40000, 0xffffffff]}
  # Every limit but RLIMIT_CORE, whose value keeps crashes away from the host's core dump handler.
  - {call: prlimit64, argument: 1, equals: [0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}
  - {call: prlimit64, argument: 1, equals: [4], fail: EPERM}
  - {call: setrlimit, argument: 0, equals: [3]}
  - {call: setrlimit, argument: 0, differs_from: [3], fail: EPERM}
