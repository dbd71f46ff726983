// What open-r1's graders have in common.
#include <fmt/core.h>

#include "gateway/dialects/outcomes.hpp"
#include "gateway/dialects/piston.hpp"

namespace judged::gateway::piston {

std::optional<std::string> take_file(std::vector<File>& files, const std::string& path) {
  const auto found = std::ranges::find(files, path, &File::path);
  if (found == files.end()) return std::nullopt;
  std::string bytes = std::move(found->bytes);
  files.erase(found);
  return bytes;
}

Ruling ruling_on_failure(const TestResult& ran) {
  if (ran.verdict == Verdict::TLE) return {124, "0\n", "Time limit exceeded\n"};
  if (ran.verdict == Verdict::MLE) return {134, "0\n", "Memory limit exceeded\n"};
  const int code = return_code_of(ran);
  const int shells = code < 0 ? 128 - code : code;
  return {shells, "0\n",
          fmt::format("{}\nRuntime error with exit code {}\n", tail(errors_with_cause(ran), 2000), shells)};
}

Ruling ruling_on_output(bool is_right) {
  return is_right ? Ruling{0, "1\n", "Output is correct\n"} : Ruling{0, "0\n", "Output isn't correct\n"};
}

std::string reply_of_grader(const std::string& language, const Result& result, const Limits& compile_limits,
                            const std::function<Ruling()>& rule) {
  const Json compile = describe_stage(compiler_run(result), compile_limits);
  Json reply{{"language", language}, {"version", graders_version}, {"compile", compile}, {"run", compile}};
  if (result.verdict == Verdict::CE) return to_text(reply);
  Ruling ruling = rule();
  const TestResult& ran = result.tests.at(0);
  reply["run"] = describe_stage({.verdict = ruling.code == 0 ? Verdict::OK : Verdict::RE,
                                 .cpu = ran.cpu,
                                 .memory = ran.memory,
                                 .wall = ran.wall,
                                 .exit = {ruling.code},
                                 .output = {std::move(ruling.output)},
                                 .error = {std::move(ruling.remark)}},
                                {});
  return to_text(reply);
}

}  // namespace judged::gateway::piston
