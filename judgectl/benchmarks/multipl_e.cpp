// MultiPL-E: a sample and its tests are one program, which must print a proof once the tests have ended.
#include <fmt/core.h>

#include "base/digest.hpp"
#include "judgectl/benchmarks/benchmark.hpp"

namespace judged::ctl {
namespace {

// Before the brace that closes `main`, which is that many from the end.
std::string with_last_statement(std::string tests, int braces, const std::string& statement) {
  std::size_t place = tests.size();
  for (; braces > 0 && place != std::string::npos; --braces) place = tests.rfind('}', place - 1);
  if (place == std::string::npos) throw BadRow{"its tests do not end with a main function"};
  return tests.insert(place, statement + "\n");
}

// What `go test` would add.
std::string with_go_main(const std::string& tests, const std::string& proof) {
  const std::size_t start = tests.find("func Test");
  if (start == std::string::npos) throw BadRow{"its tests have no function whose name starts with Test"};
  const std::string name = split(std::string_view{tests}.substr(start, 300), " (").at(1);
  return tests + fmt::format(R"(
func main() {{
  all := func(t *testing.T) {{ {0}(t); if !t.Failed() {{ fmt.Println("{1}") }} }}
  testing.Main(func(_, _ string) (bool, error) {{ return true, nil }}, []testing.InternalTest{{{{"{0}", all}}}}, nil, nil)
}}
)",
                             name, proof);
}

std::string in_package_main(std::string program) {
  const std::size_t start = program.find("package ");
  return start == std::string::npos
             ? program
             : program.replace(start, program.find('\n', start) - start, "package main");
}

struct Dialect {
  std::string language;
  double seconds{};
  std::string tests;
  std::optional<Words> options;
};

Dialect dialect_of(const std::string& name, const std::string& tests, const std::string& proof) {
  const std::string text = to_text(proof);
  if (name == "cpp")
    return {"cpp", 15, with_last_statement(tests, 1, "std::cout << " + text + " << std::endl;"),
            split("-std=c++17 -static")};
  if (name == "java")
    return {"java", 15, with_last_statement(tests, 2, "System.out.println(" + text + ");"),
            split("-cp /usr/share/java/javatuples.jar")};
  if (name == "rs")
    return {"rust", 5, with_last_statement(tests, 1, "println!(" + text + ");"), split("--edition=2015")};
  if (name == "js") return {"javascript", 5, tests + "\nconsole.log(" + text + ");\n"};
  if (name == "ts") return {"typescript", 15, tests + "\nconsole.log(" + text + ");\n"};
  if (name == "go_test.go" || name == "go") return {"go", 30, with_go_main(tests, proof)};
  throw BadRow{"its language is " + in_quotes(name) +
               ", but only cpp, go, java, js, rs and ts can be judged"};
}

Task read_multipl_e_task(const Row& row) {
  const std::string proof = "passed " + sha256(row.raw("tests")).substr(0, 24);
  Dialect dialect = dialect_of(row.text("language"), row.text("tests"), proof);
  Task task{.draft = draft_under("", "contains", dialect.seconds, roomy_memory_kb),
            .prompt = row.text("prompt"),
            .language = dialect.language};
  task.draft.tests = {{std::string{}, proof}};
  if (dialect.options) task.draft.entry["compiler_options"] = *dialect.options;
  task.whole_program = [dialect = std::move(dialect)](const std::string& code) {
    const std::string program = code + dialect.tests;
    if (dialect.language == "go") return in_package_main(program);
    return (dialect.language == "typescript" ? "// @strict: false\n" : "") + program;
  };
  return task;
}

}  // namespace

std::vector<Benchmark> multipl_e() {
  return {{.name = "MultiPL-E",
           .id_key = "name",
           .telling_keys = {"name", "language", "prompt", "tests"},
           .read = read_multipl_e_task}};
}

}  // namespace judged::ctl
