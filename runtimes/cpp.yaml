format: 2
id: cpp
aliases: [c++, cxx, cc, g++]
display: C++
program: /usr/bin/g++
package: g++
version: ["{program}", --version]
source: main.cpp
extensions: [.cpp, .cc, .cxx, .c++, .cpp11, .cpp17]
compiler_options: -O2 -std=c++14 -static
takes_problem_options: true

# For the players of matches, by protocol. `jsoncpp` serves a classic one that includes that library.
option_sets:
  neo: -O2 -std=c++17 -DONLINE_JUDGE -static
  classic: -O2 -std=c++17 -D_BOTZONE_ONLINE -static
  jsoncpp: -O2 -std=c++17 -D_BOTZONE_ONLINE -I/judged -ljsoncpp

apis:
  sandboxfusion: {names: [cpp], aliases: [c++], options: -O2 -std=c++17 -static}
  judge0: {names: [52, 53, 54, 76, 105], title: C++, source: main.cpp, options: -O2 -std=gnu++17 -static}
  judge0_extra: {names: [2], title: C++, source: main.cpp, options: -O2 -std=gnu++17 -static}
  piston: {names: [c++], aliases: [cpp, g++], title: gcc, options: -O2 -std=c++17 -static}

# For problems that are compiled with a sanitizer. The sandbox forbids tracing and fixes the core size limit.
environment:
  - ASAN_OPTIONS=disable_coredump=0:detect_leaks=0
  - TSAN_OPTIONS=disable_coredump=0

compile:
  # On arm64 too, char is signed, and a product is rounded before it is added.
  command: ["{program}", main.cpp, -o, main, -fmax-errors=20, -fsigned-char, -ffp-contract=off, "{options}"]
  executable: main
  folder: cpp
  syscalls: [program]
  # No /dev/zero or /dev/urandom here, so including one fails at once.
  mounts:
    - "{program}"
    - "{prefix}/include"
    - "{prefix}/lib/gcc"
    - "{prefix}/libexec/gcc"
    - "{prefix}/lib64"
    - /usr/bin/as
    - /usr/bin/ld
    - /usr/bin/ld.gold
    - /usr/bin/ld.lld
    - /usr/bin/ld.mold
    - /usr/bin/*-linux-gnu-as
    - /usr/bin/*-linux-gnu-ld
    - /usr/include
    - /usr/lib/*-linux-gnu
    - /lib/*-linux-gnu
    - /lib*/ld-linux*
  ask:
    - command: ["{program}", -E, -v, -x, c++, /dev/null]
    - {command: ["{program}", -print-prog-name=cc1plus], with_folder: true}
    - {command: ["{program}", -print-prog-name=as]}
    - {command: ["{program}", -print-prog-name=ld]}
    - {command: ["{program}", -print-file-name=libstdc++.a], with_folder: true}
    - {command: ["{program}", -print-file-name=crt1.o], with_folder: true}
  # A compiler has one core, on which lld is the quickest.
  linkers:
    - {program: /usr/bin/ld.lld, option: -fuse-ld=lld}
    - {program: /usr/bin/ld.mold, option: -fuse-ld=mold}
    - {program: /usr/bin/ld.gold, option: -fuse-ld=gold}
  precompile:
    command: ["{program}", -c, -x, c++-header, header.h, -o, header.h.gch, -fsigned-char, -ffp-contract=off, "{options}"]
    # Each of these may be included twice to no effect.
    headers: >
      bits/stdc++.h algorithm any array atomic bit bitset cassert ccomplex cctype cerrno cfenv cfloat charconv
      chrono cinttypes climits clocale cmath compare complex concepts condition_variable csetjmp csignal cstdarg
      cstdbool cstddef cstdint cstdio cstdlib cstring ctime cwchar cwctype deque exception forward_list fstream
      functional future initializer_list iomanip ios iosfwd iostream istream iterator limits list locale map
      memory mutex new numbers numeric optional ostream queue random ranges ratio regex set span sstream stack
      stdexcept streambuf string string_view thread tuple type_traits typeinfo unordered_map unordered_set
      utility valarray variant vector assert.h ctype.h float.h inttypes.h limits.h math.h memory.h stdbool.h
      stdint.h stdio.h stdlib.h string.h time.h unistd.h ext/pb_ds/assoc_container.hpp ext/pb_ds/tree_policy.hpp

run:
  command: [./main]
  syscalls: [program]
  # The libraries serve options without -static, and iconv. A program that needs another brings it along.
  mounts:
    - /lib/*-linux-gnu/lib{c,m,gcc_s,stdc++}.so.[0-9]
    - /usr/lib/*-linux-gnu/gconv
    - /lib*/ld-linux*
    - /usr/lib/locale/C.utf8
    - /dev/zero
    - /dev/random
    - /dev/urandom

refused_allocation:
  signal: SIGABRT
  words: "what():  std::bad_alloc"

self_test:
  input: "20 22\n"
  output: "42\n"
  source: |
    #include <cstdio>
    int main() {
      int a = 0, b = 0;
      if (std::scanf("%d %d", &a, &b) == 2) std::printf("%d\n", a + b);
    }
  # Each start has only the preprocessor read this. It is judged before the first CE stands, and by `doctor`.
  skim_options: -M
  thorough_source: |
    #include <cstdio>
    #if __cplusplus >= 201103L && defined(__GLIBCXX__)
    #include <bits/stdc++.h>
    #endif
    #include <pthread.h>
    static void* add(void* sum) {
      int a = 0, b = 0;
      if (std::scanf("%d %d", &a, &b) == 2) *static_cast<int*>(sum) = a + b;
      return sum;
    }
    int main() {
      int sum = 0;
    #if __cplusplus >= 201103L && defined(__GLIBCXX__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
      std::thread(add, &sum).join();
      std::cout << sum << std::endl;
    #else
      add(&sum);
      std::printf("%d\n", sum);
    #endif
    }
