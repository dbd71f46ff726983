"""Small graders, managers and solutions for a task whose function is `add`."""

HEADER = "long long add(long long a, long long b);\n"
SAMPLE_GRADER = """#include <cstdio>
#include "add.h"
int main() { long long a, b; scanf("%lld %lld", &a, &b); printf("%lld\\n", add(a, b)); }
"""
HIDDEN_GRADER = SAMPLE_GRADER.replace("int main() {", 'const char* word = "hiddenword";\nint main() {')
ADDS = '#include "add.h"\nlong long add(long long a, long long b) { return a + b; }\n'
ADDS_SMALL = ADDS.replace("a + b", "a < 100 ? a + b : 0")
JAVA_GRADER = """public class grader { public static void main(String[] unused) {
    java.util.Scanner in = new java.util.Scanner(System.in);
    System.out.println(add.add(in.nextLong(), in.nextLong())); } }"""
PYTHON_GRADER = "from add import add  # hiddenword\nprint(add(*map(int, input().split())))\n"

# CMS's convention: a share of the test on standard output. One that is off by one earns half.
CHECKER = """#include <fstream>
#include <iostream>
int main(int, char** files) {
  long long answer, output;
  std::ifstream{files[2]} >> answer;
  if (!(std::ifstream{files[3]} >> output)) output = answer + 9;
  std::cout << (output == answer ? 1 : output == answer + 1 ? 0.5 : 0);
  std::cerr << (output == answer ? "translate:success" : "translate:wrong");
}"""
# It asks the first copy for the sum, and the second to add 0 to that.
MANAGER = """#include <cstdio>
int main(int count, char** pipes) {
  long long a, b, sum = -1;
  scanf("%lld %lld", &a, &b);
  for (int i = 1; i < count; i += 2) {
    FILE *to = fopen(pipes[i + 1], "a"), *from = fopen(pipes[i], "r");
    fprintf(to, "%lld %lld\\n", i == 1 ? a : sum, i == 1 ? b : 0);
    fflush(to);
    if (fscanf(from, "%lld", &sum) != 1) sum = -1;
  }
  printf("%g\\n", sum == a + b ? 1.0 : 0.0);
  fputs(sum == a + b ? "Output is correct" : "Output isn't correct", stderr);
}"""
PIPE_STUB = SAMPLE_GRADER.replace(
    "int main() {",
    'int main(int, char** argv) { freopen(argv[1], "r", stdin); freopen(argv[2], "a", stdout);')
