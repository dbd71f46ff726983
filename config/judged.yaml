# judged's configuration. Every key is optional, and commented ones show their default.
# docs/configuration.md lists them all. Relative paths start at this file.

# The language of the statement's header, and its file name: en (statement.md) or zh (题面.md).
locale: en

# Whom the daemon runs as. It must be able to read the bank.
# user: root

socket:
  # path: /run/judged/judged.sock
  # Who may connect. With no group, only root and the user who starts the daemon may.
  # group: judged-users
  # Who may also use judgectl's admin requests.
  # admin_group: judged-admins

paths:
  # bank: /var/lib/judged/bank
  # state: /var/lib/judged/state

judge:
  # max_workers: one for each physical core, within the CPU affinity and quota
  # batch_timeout_seconds: 45
  # max_queue: 1024
  # compile_cpu_seconds: 10
  # compile_memory_mb: 1024

sandbox:
  # full, user or landlock; see docs/isolation.md. Root gets full, and another user gets user.
  # isolation: full

constraints:
  # max_submits: {iterative: 3, one-shot: 1}
  # run_test_reminder_threshold: 10
  # ie_retries: 2
  # failure_priority: [IE, RE, MLE, TLE, OLE, WA, PE]
  # require_run_token: false
  # max_stored_mb_per_day: 4096
  # max_stored_sources_mb: 16384

# These change speed only; see docs/performance.md. 0 or false switches one off.
shortcuts:
  # spare_sandboxes: 2
  # waiting_interpreter: true
  # fast_linker: true
  # header_cache_mb: 1024
  # program_cache_mb: 128
  # input_cache_mb: 128

languages:
  cpp:
    # compiler_options: -O2 -std=c++14 -static
    # program: /usr/bin/g++
  python3:
    # program: /usr/bin/python3
    # What every program may import besides the standard library, such as [numpy, sympy].
    # packages: []
    # What the compatible APIs and benchmarks get too. Unless you name them, only those that are installed.
    # job_packages: [numpy, scipy, sympy, sortedcontainers]
