# A program that brings its own scripts: an ICPC package's `build` and `run`, or Judge0's `compile` and `run`.
# They may use any of the host's programs, so it shares those with the host and can be no solution.
format: 2
id: scripts
display: Scripts
program: /usr/bin/bash
package: bash
on_request: true
for_solutions: false
version: ["{program}", --version]
source: judged-entry

apis:
  judge0: {names: [89], title: Multi-file program}
  judge0_extra: {names: [89], title: Multi-file program}

compile:
  command: ["{program}", /runtime/build]
  archive: judged-built.tar
  time_factor: 3

run:
  command: ["{program}", /runtime/run]
  live: true
  syscalls: [program]
  mounts:
    - /{bin,lib,lib64}
    - /usr/{bin,include,lib,lib64,libexec}
    - /usr/share/{go-*,java,kotlin,nodejs,perl,perl5,zoneinfo}
    - /etc/{alternatives,fpc*.cfg,java-*,mono,python3*}
    - /dev/{zero,random,urandom}
  files:
    # The copies belong to the program, which so may change them and make them executable.
    build: |
      set -e
      if [[ -s judged-entry && ! -e build && ! -e run ]]; then mv judged-entry run; else rm judged-entry; fi
      pack() { find . ! -type d -print0 | tar -cf "$1" --null -T -; }
      pack /tmp/given.tar
      tar -xmf /tmp/given.tar
      rm /tmp/given.tar
      find . -type f -exec chmod +x {} +
      for script in build compile compile.sh; do
        if [[ -f $script ]]; then "./$script"; break; fi
      done
      [[ -f run || -f run.sh ]] || { echo "There is no script named run." >&2; exit 1; }
      pack /tmp/built.tar
      mv /tmp/built.tar judged-built.tar
    run: |
      tar -xmf judged-built.tar && rm judged-built.tar || exit
      [[ -f run ]] && exec ./run "$@"
      exec ./run.sh "$@"

self_test:
  input: ""
  output: "42\n"
  source: echo $((20 + 22))
