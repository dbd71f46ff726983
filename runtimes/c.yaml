format: 2
id: c
aliases: [gcc]
display: C
program: /usr/bin/gcc
package: gcc
on_request: true
version: ["{program}", --version]
source: main.c
extensions: [.c]
compiler_options: -O2 -std=gnu17 -static

apis:
  judge0: {names: [48, 49, 50, 75, 103, 104, 110], title: C, source: main.c}
  judge0_extra: {names: [1], title: C, source: main.c}
  piston: {names: [c], aliases: [gcc], title: gcc, options: -O2 -std=gnu11 -static}

environment:
  - ASAN_OPTIONS=disable_coredump=0:detect_leaks=0
  - TSAN_OPTIONS=disable_coredump=0

compile:
  command: ["{program}", main.c, -o, main, -fmax-errors=20, -fsigned-char, -ffp-contract=off, "{options}", -lm]
  executable: main
  syscalls: [program]
  mounts:
    - "{program}"
    - "{prefix}/include"
    - "{prefix}/lib/gcc"
    - "{prefix}/libexec/gcc"
    - "{prefix}/lib64"
    - /usr/bin/{as,ld,ld.lld}
    - /usr/bin/*-linux-gnu-{as,ld}
    - /usr/include
    - /usr/lib/*-linux-gnu
    - /lib/*-linux-gnu
    - /lib*/ld-linux*
  ask:
    - command: ["{program}", -E, -v, -x, c, /dev/null]
    - {command: ["{program}", -print-prog-name=cc1], with_folder: true}
    - {command: ["{program}", -print-prog-name=as]}
    - {command: ["{program}", -print-prog-name=ld]}
    - {command: ["{program}", -print-file-name=crt1.o], with_folder: true}
  linkers:
    - {program: /usr/bin/ld.lld, option: -fuse-ld=lld}

run:
  command: [./main]
  syscalls: [program]
  mounts:
    - /lib/*-linux-gnu/lib{c,m,gcc_s}.so.[0-9]
    - /lib*/ld-linux*
    - /usr/lib/locale/C.utf8
    - /dev/{zero,random,urandom}

self_test:
  input: "20 22\n"
  output: "42\n"
  source: |
    #include <math.h>
    #include <stdio.h>
    int main(void) {
      int a = 0, b = 0;
      if (scanf("%d %d", &a, &b) == 2) printf("%.0f\n", sqrt((a + b) * 42.0));
      return 0;
    }
