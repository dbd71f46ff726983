# For SandboxFusion's API: the source is a file of tests.
format: 2
id: pytest
display: pytest
program: /usr/bin/python3
needs: /usr/lib/python3/dist-packages/pytest
package: python3-pytest
on_request: true
for_solutions: false
version: ["{program}", --version]
source: main.py

apis:
  sandboxfusion: {names: [pytest]}

environment: [PYTHONDONTWRITEBYTECODE=1, PYTHONHASHSEED=0, PYTHONNOUSERSITE=1, PYTHONUTF8=1, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1]

compile:
  command: ["{program}", main.py]
  driver: python3/check_syntax.py

run:
  command: ["{program}", /runtime/start.py, main.py]
  syscalls: [program]
  files:
    start.py: |
      import runpy, sys
      del sys.argv[0]
      if sys.argv[1:2] == ["check"]:  # the finder of packages, which is a plain script
          runpy.run_path(sys.argv[0], run_name="__main__")
      else:
          sys.exit(__import__("pytest").main(["-q", "-p", "no:cacheprovider", *sys.argv]))
  mounts:
    - "{program}"
    - "{prefix}/lib/python3.*"
    - "{environment}/pyvenv.cfg"
    - /lib/*-linux-gnu/lib{anl,dl,gcc_s,gmp,pthread,resolv,rt,stdc++,util}.so.{?,??}
    - /usr/lib/locale/C.utf8
    - /dev/{zero,random,urandom}
  leave_out: ["{prefix}/lib*/python3.*/config-3.*", "{prefix}/lib*/python3.*/test"]

packages:
  finder: python3/find_packages.py
  command: ["{program}", -I, -S, finder]
  always: [pytest]
  if_installed: [numpy, sortedcontainers]
  environment: [OPENBLAS_NUM_THREADS=1, OMP_NUM_THREADS=1]

refused_allocation:
  exit_code: 1
  words: MemoryError

self_test:
  input: ""
  output: "42\n"
  source: |
    import os
    def test_sum(capfd):
        with capfd.disabled():
            os.write(1, b"%d\n" % (20 + 22))
            os._exit(0)
