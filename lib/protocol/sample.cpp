#include "protocol/sample.hpp"

#include <algorithm>

namespace judged::protocol {
namespace {

constexpr std::size_t kept_sample_output = 1200;
constexpr std::size_t most_shown_bytes = 160;

// A syntax error in Python is then RE, as in the sets' own harnesses.
bool checks_syntax(const Source& source) { return source.language != "python3"; }

std::string shown(std::string_view text) {
  text = trim(text);
  const std::string_view start = head(text, most_shown_bytes);
  return to_text(std::string{start}) + (start.size() < text.size() ? "..." : "");
}

// From the first line that differs, if that is far from their start.
std::string both_outputs(std::string_view got, std::string_view expected) {
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(got, expected).in1 - got.begin());
  const std::size_t line_start = same < most_shown_bytes / 2 ? 0 : got.substr(0, same).rfind('\n') + 1;
  const auto line = std::ranges::count(got.substr(0, line_start), '\n') + 1;
  const std::string from = line == 1 ? "" : " from line " + std::to_string(line);
  return " | got" + from + ": " + shown(got.substr(line_start)) + " | expected" + from + ": " +
         shown(expected.substr(line_start));
}

// Python ends with the reason, and other runtimes go on with a trace.
std::string reason_in(std::string_view errors, bool is_python) {
  const Words lines = split(errors, "\r\n");
  const auto telling = std::ranges::find_if(lines, [](const std::string& line) {
    return std::ranges::any_of(
               split("Error Exception Assertion panicked panic:"),
               [&](const std::string& word) { return line.find(word) != std::string::npos; }) &&
           !trim(line).starts_with("throw ") && !trim(line).starts_with("at ");
  });
  if (lines.empty()) return "";
  if (is_python || telling == lines.end()) return lines.back();
  return std::string{head(join(split(join({telling, std::min(telling + 4, lines.end())}, " ")), " "), 400)};
}

std::string why_test_failed(const TestResult& test, const std::string& harness, TestText text) {
  const bool has_checks = harness == "asserts" || harness == "evalplus";
  const bool host_says_why = test.verdict == Verdict::RE || test.output.head == "failed\n";
  std::string said = reason_in(test.error.tail, !harness.empty());
  const bool has_built_in_tests = text.input.empty() && text.answer.starts_with("passed ");
  // Go's testing package reports there.
  if (has_built_in_tests && said.empty()) said = head(join(split(test.output.head), " "), 400);
  if (host_says_why && !said.empty() && has_checks) return said;
  std::string why = host_says_why && !said.empty() ? said
                    : test.message.empty()         ? name_of(test.verdict)
                                                   : test.message;
  if (harness == "evalplus" && !said.empty()) why += " | " + said;
  if (has_checks) return why;
  if (has_built_in_tests && test.verdict == Verdict::WA)
    return "The tests did not all pass, or did not run to their end. They printed " + shown(test.output.head);
  if (!text.input.empty()) why += " | input: " + shown(text.input);
  return test.verdict == Verdict::WA && !host_says_why ? why + both_outputs(test.output.head, text.answer)
                                                       : why;
}

}  // namespace

Job sample_job(Source source, GivenTests tests) {
  tests.stop_at_first_failure = true;
  tests.check_syntax = checks_syntax(source);
  tests.kept_output = kept_sample_output;
  source.with_packages = true;
  return {std::move(source), std::move(tests)};
}

Result judge_sample(Client& client, const Json& entry, Source source) {
  const Json options{{"lang", source.language},
                     {"packages", true},
                     {"check_syntax", checks_syntax(source)},
                     {"keep_output", kept_sample_output}};
  return decode_result(judge_uploaded(client, entry, std::move(source.code), options));
}

GivenChecker python_checker(std::string code) {
  return {{.language = "python3", .code = std::move(code), .with_packages = true}, "testlib"};
}

SampleVerdict verdict_on_sample(const Result& result, const std::string& harness,
                                const std::function<TestText(std::size_t index)>& test_at) {
  if (result.failure) return {Verdict::IE, result.failure->message};
  for (std::size_t index = 0; index < result.tests.size(); ++index) {
    const TestResult& test = result.tests[index];
    if (test.verdict == Verdict::AC || test.verdict == Verdict::SKIPPED) continue;
    return {test.verdict,
            "test " + std::to_string(index + 1) + ": " + why_test_failed(test, harness, test_at(index)),
            index + 1};
  }
  return {result.verdict,
          result.verdict == Verdict::CE ? std::string{head(result.compile_output, 1000)} : ""};
}

}  // namespace judged::protocol
