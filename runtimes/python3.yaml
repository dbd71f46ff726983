format: 2
id: python3
aliases: [python, py, py3, cpython]
display: Python 3
program: /usr/bin/python3
package: python3
version: ["{program}", --version]
source: main.py
extensions: [.py, .py3]

apis:
  sandboxfusion: {names: [python], aliases: [py, python3]}
  judge0: {names: [71, 92, 100, 109, 113], title: Python, source: script.py}
  judge0_extra: {names: [10], title: Python, source: script.py}
  piston: {names: [python], aliases: [py, py3, python3]}

environment:
  - PYTHONDONTWRITEBYTECODE=1
  - PYTHONHASHSEED=0
  - PYTHONINTMAXSTRDIGITS=0
  - PYTHONNOUSERSITE=1
  - PYTHONPATH=/judged  # for sitecustomize.py
  - PYTHONUTF8=1

# With no mounts of its own, this runs in the same kind of sandbox as the program.
compile:
  command: ["{program}", main.py]
  driver: python3/check_syntax.py

run:
  command: ["{program}", main.py]
  syscalls: [program]
  forks: true
  folder: python3/lib
  mounts:
    - "{program}"
    - "{prefix}/lib/python3.*"
    - "{environment}/pyvenv.cfg"
    # No module is linked with these, but threads, ctypes and OpenSSL load them by name.
    - /lib/*-linux-gnu/lib{anl,dl,gcc_s,gmp,pthread,resolv,rt,stdc++,util}.so.{?,??}
    - /usr/lib/*-linux-gnu/ossl-modules
    - /usr/lib/locale/C.utf8
    - /usr/share/zoneinfo
    - /dev/zero
    - /dev/random
    - /dev/urandom
  # What only builds extensions or tests Python itself, and the host's own time zone.
  leave_out: ["{prefix}/lib*/python3.*/config-3.*", "{prefix}/lib*/python3.*/test", /usr/share/zoneinfo/localtime]

packages:
  finder: python3/find_packages.py
  command: ["{program}", -I, -S, finder]
  for_jobs: [numpy, scipy, sympy, sortedcontainers]
  environment: [OPENBLAS_NUM_THREADS=1, OMP_NUM_THREADS=1, MKL_NUM_THREADS=1, BLIS_NUM_THREADS=1]

preload:
  standard:
    - bisect collections copy datetime functools heapq json operator random re string
    # These are apart because they give collections the attribute abc.
    - statistics traceback typing
  # What the packages themselves import only when they are used.
  parts:
    numpy: numpy.fft numpy.linalg numpy.random
    scipy: scipy.integrate scipy.optimize scipy.sparse.csgraph scipy.stats
    sympy: sympy.assumptions.wrapper sympy.physics.units sympy.sets.setexpr sympy.tensor.tensor

hosting:
  folder: python3/lib
  command: ["{program}", /judged/run_host.py]

# With JUDGED_SHARE_PAGES a fork copies only the pages that it writes. See fresh_if_near_the_limit.
hosts:
  asserts: {module: judged_checks.solution, checked_by: code_checks, environment: [JUDGED_SHARE_PAGES=1]}
  evalplus: {module: judged_checks.solution, checked_by: value_checks, environment: [JUDGED_SHARE_PAGES=1]}
  code_checks: {module: judged_checks.asserts, environment: [JUDGED_SHARE_PAGES=1]}
  value_checks: {module: judged_checks.evalplus, prepared_by: reference, environment: [JUDGED_SHARE_PAGES=1]}
  reference: {module: judged_checks.evalplus_reference, environment: [JUDGED_SHARE_PAGES=1]}
  call: {module: judged_harness.call, environment: [JUDGED_SHARE_PAGES=1]}
  script: {module: judged_harness.script, environment: [JUDGED_SHARE_PAGES=1]}
  program: {module: judged_harness.program, environment: [JUDGED_SHARE_PAGES=1]}
  evaluator:
    module: noj_evaluator_sdk.host
    network:
      syscalls: [network]
      mounts: [/etc/ssl/certs/ca-certificates.crt, /usr/lib/ssl/cert.pem]
  solution: {module: noj_solution_sdk.host}
  solution_script: {module: noj_solution_sdk.script}

refused_allocation:
  exit_code: 1
  words: MemoryError

self_test:
  input: "20 22\n"
  output: "42\n"
  source: |
    import _thread, math
    for name in "_bz2 _ctypes _decimal _hashlib _json _lzma _random _sqlite3 zlib".split():
        try:
            __import__(name)
        except ModuleNotFoundError:
            pass  # this Python was built without it, which is another thing than a library that is missing
    done = _thread.allocate_lock()
    done.acquire()
    _thread.start_new_thread(done.release, ())
    done.acquire()
    print(int(math.fsum(map(int, input().split()))))
  # Tells a whole Python from one that is half installed or half removed.
  thorough_source: |
    import array, asyncio, bisect, collections, copy, dataclasses, datetime, decimal, fractions, functools, hashlib
    import heapq, itertools, json, multiprocessing, queue, random, re, statistics, string, threading, typing
    import unicodedata, zlib
    worker = threading.Thread(target=print, args=[sum(map(decimal.Decimal, input().split()))])
    worker.start()
    worker.join()
