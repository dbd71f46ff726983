format: 2
id: pypy3
aliases: [pypy]
display: PyPy 3
program: /usr/bin/pypy3
package: pypy3
on_request: true
version: ["{program}", -S, -c, "import sys; print('PyPy %d.%d.%d,' % sys.pypy_version_info[:3], 'Python', sys.version.split()[0])"]
source: main.py

apis:
  piston: {names: [pypy3], aliases: [pypy]}

environment:
  - PYTHONDONTWRITEBYTECODE=1
  - PYTHONHASHSEED=0
  - PYTHONINTMAXSTRDIGITS=0
  - PYTHONNOUSERSITE=1
  - PYTHONUTF8=1
  # Else it goes by the size of the host's cache, and memory would differ from host to host.
  - PYPY_GC_NURSERY=4M
  # So that little of the memory limit goes to garbage.
  - PYPY_GC_MAJOR_COLLECT=1.4

compile:
  command: ["{program}", -S, main.py]
  driver: python3/check_syntax.py

run:
  command: ["{program}", main.py]
  syscalls: [program]
  mounts:
    - "{program}"
    - "{prefix}/lib/pypy3.*"
    - /lib/*-linux-gnu/lib{gcc_s,pthread}.so.?
    - /usr/lib/locale/C.utf8
    - /dev/{zero,random,urandom}
  leave_out: ["{prefix}/lib/pypy3.*/test", "{prefix}/lib/pypy3.*/site-packages"]

refused_allocation:
  exit_code: 1
  words: MemoryError

self_test:
  input: "20 22\n"
  output: "42\n"
  source: |
    import collections, heapq, math
    print(int(math.fsum(map(int, input().split()))))
  thorough_source: |
    import array, bisect, collections, decimal, fractions, functools, hashlib, heapq, itertools, json, random, re, threading
    worker = threading.Thread(target=print, args=[sum(map(decimal.Decimal, input().split()))])
    worker.start()
    worker.join()
