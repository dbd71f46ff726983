format: 2
id: rust
aliases: [rs, rustc]
display: Rust
program: /usr/bin/rustc
needs: /usr/bin/cc
package: rustc
on_request: true
version: ["{program}", --version]
source: main.rs
extensions: [.rs]
compiler_options: -C opt-level=2 --edition=2021
# A thread's stack may be as deep as the main one.
environment: [RUST_MIN_STACK=1073741824]

apis:
  sandboxfusion: {names: [rust], aliases: [rs]}
  judge0: {names: [73, 108], title: Rust, source: main.rs}
  piston: {names: [rust], aliases: [rs]}

compile:
  command: ["{program}", main.rs, -o, main, -C, "linker=/usr/bin/cc", -C, strip=debuginfo, "{options}"]
  executable: main
  links: []  # `mod` finds the other files
  time_factor: 2
  syscalls: [program]
  mounts:
    - "{program}"
    - "{prefix}/lib/rustlib"
    - /usr/bin/{cc,as,ld,ld.lld}
    - /usr/bin/*-linux-gnu-{as,ld}
    - /usr/lib/gcc
    - /usr/libexec/gcc
    - /usr/lib/*-linux-gnu
    - /lib/*-linux-gnu
    - /lib*/ld-linux*
    - "{prefix}/lib/lib{rustc_driver,std,LLVM}*"
  linkers:
    - {program: /usr/bin/ld.lld, option: -Clink-arg=-fuse-ld=lld}

run:
  command: [./main]
  syscalls: [program]
  mounts: ["/lib/*-linux-gnu/lib{c,m,gcc_s}.so.[0-9]", /lib*/ld-linux*, /dev/urandom]

refused_allocation:
  signal: SIGABRT
  lines: ["memory allocation of * bytes failed"]

self_test:
  input: "20 22\n"
  output: "42\n"
  source: |
    fn main() {
        let mut line = String::new();
        std::io::stdin().read_line(&mut line).unwrap();
        println!("{}", line.split_whitespace().map(|word| word.parse::<i32>().unwrap()).sum::<i32>());
    }
