format: 2
id: pascal
aliases: [pas, fpc, freepascal]
display: Free Pascal
program: /usr/bin/fpc
package: fp-compiler
on_request: true
version: ["{program}", -iV]
source: main.pas
extensions: [.pas, .pp]
compiler_options: -O2

apis:
  judge0: {names: [67], title: Pascal, source: main.pas}
  piston: {names: [pascal], aliases: [freepascal, pp, pas]}

compile:
  command: ["{program}", -l-, -v0ew, -Se20, -omain, main.pas, "{options}"]
  executable: main
  links: []  # `uses` finds the other files
  syscalls: [program]
  mounts:
    - "{program}"
    - "{prefix}/bin/ppc*"
    - /etc/fpc.cfg
    - /usr/bin/{as,ld,ld.bfd}
    - /usr/bin/*-linux-gnu-{as,ld,ld.bfd}
    - /usr/lib/gcc
    - /usr/lib/*-linux-gnu
    - /lib/*-linux-gnu
    - /lib*/ld-linux*

run:
  command: [./main]
  syscalls: [program]
  mounts: ["/lib/*-linux-gnu/lib{c,m,dl,pthread,gcc_s}.so.[0-9]", /lib*/ld-linux*, /dev/urandom]

refused_allocation:
  - {exit_code: 203, words: Runtime error 203}
  - {exit_code: 217, words: EOutOfMemory}

self_test:
  input: "20 22\n"
  output: "42\n"
  source: |
    uses math, sysutils;
    var a, b: longint;
    begin
      readln(a, b);
      writeln(inttostr(max(0, a + b)))
    end.
