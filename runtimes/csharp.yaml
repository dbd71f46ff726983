format: 2
id: csharp
aliases: [cs, "c#", mono]
display: "C#"
program: /usr/bin/mono
needs: [/usr/bin/mcs]
package: mono-mcs libmono-system-numerics4.0-cil
on_request: true
version: ["{program}", --version]
source: Main.cs
extensions: [.cs]
compiler_options: -optimize+ -unsafe
environment: [MONO_DISABLE_SHARED_AREA=1, "MONO_DEBUG=no-gdb-backtrace"]

apis:
  sandboxfusion: {names: [csharp], aliases: [cs, "c#"]}
  judge0: {names: [51], title: "C#", source: Main.cs}
  piston: {names: [csharp], aliases: [mono, mono-csharp, "mono-c#", mono-cs, "c#", cs], title: mono}

compile:
  command: ["{program}", "{prefix}/lib/mono/4.5/mcs.exe", -codepage:utf8, -r:System.Numerics, -out:main.exe, Main.cs, "{options}"]
  archive: main.exe
  links: [.cs]

run:
  command: ["{program}", "--gc-params=soft-heap-limit={heap_mb}m", main.exe]
  reserved_mb: 24
  syscalls: [program]
  pretend: [sched_setscheduler]  # Mono sets the priority of each thread, and prints a warning if it cannot
  mounts:
    - "{program}"
    - "{prefix}/lib/mono/{4.5,gac,aot-cache}"
    - "{prefix}/lib/libmono-native.so*"
    - /etc/mono/{config,4.5}
    - /usr/lib/locale/C.utf8
    - /dev/{random,urandom}

refused_allocation:
  exit_code: 1
  lines: ["*UNHANDLED EXCEPTION: System.OutOfMemoryException*", "OutOfMemoryException*"]

self_test:
  input: "20 22\n"
  output: "42\n"
  source: |
    using System;
    using System.Linq;
    using System.Numerics;
    class SelfTest {
      static void Main() { Console.WriteLine(new BigInteger(Console.ReadLine().Split().Sum(int.Parse))); }
    }
