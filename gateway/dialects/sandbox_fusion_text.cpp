#include "gateway/dialects/sandbox_fusion_text.hpp"

#include <algorithm>

#include "base/number.hpp"

namespace judged::gateway::sandbox_fusion {
namespace {

constexpr std::string_view fence = "```";
constexpr auto nowhere = std::string_view::npos;

// Where the code ends that starts `text`: at the line break before a fence that starts a line.
std::size_t end_of_fenced_code(std::string_view text) {
  for (std::size_t at = text.find(fence); at != nowhere; at = text.find(fence, at + 1)) {
    const std::string_view before = text.substr(0, at);
    const std::size_t line_break = before.find('\n', before.find_last_not_of(" \t\r\n") + 1);
    if (line_break != nowhere) return line_break;
  }
  return nowhere;
}

std::optional<std::string_view> fenced_code(std::string_view rest, const Words& tags) {
  std::optional<std::string_view> first_closed;
  for (std::size_t at = rest.find(fence); at != nowhere && rest.find('\n', at) != nowhere;
       at = rest.find(fence)) {
    rest.remove_prefix(at + fence.size());
    const std::string tag = lower_case(trim(take_line(rest)));
    const std::size_t end = end_of_fenced_code(rest);
    if (end == nowhere) return first_closed.value_or(rest);
    if (std::ranges::count(tags, tag) > 0) return rest.substr(0, end);
    if (!first_closed) first_closed = rest.substr(0, end);
    rest.remove_prefix(rest.find(fence, end) + fence.size());
  }
  return first_closed;
}

// With the imports and comments just before it, and without empty lines.
std::string first_python_definition(std::string_view rest) {
  enum class Seen { preamble, header, body } seen{};
  std::string code;
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    if (trim(line).empty()) continue;
    if (seen != Seen::preamble && (line[0] == ' ' || line[0] == '\t')) {
      seen = Seen::body;
    } else if (seen == Seen::body) {
      break;
    } else {
      const bool is_header = line.starts_with("def ") || line.starts_with("class ");
      const bool is_preamble = line.starts_with("import") || line.starts_with("from") || line[0] == '#';
      if (seen == Seen::header || !(is_header || is_preamble)) code.clear();
      seen = is_header ? Seen::header : Seen::preamble;
      if (!is_header && !is_preamble) continue;
    }
    code.append(line) += '\n';
  }
  return seen == Seen::body ? code : "";
}

bool line_passes(std::string_view line, std::string_view wanted) {
  if (lower_case(trim(line)) == lower_case(trim(wanted))) return true;
  const auto got = parse_decimal(line);
  const auto want = parse_decimal(wanted);
  return got && want && std::abs(*got - *want) / std::max(std::abs(*want), 1e-10) < 1e-5;
}

}  // namespace

std::string code_in(std::string_view completion, const Words& tags) {
  if (const auto code = fenced_code(completion, tags)) return std::string{*code};
  return std::ranges::count(tags, "python") > 0 ? first_python_definition(completion) : "";
}

bool output_passes(std::string_view output, std::string_view answer) {
  output = trim(output);
  answer = trim(answer);
  while (!output.empty() && !answer.empty()) {
    if (!line_passes(take_line(output), take_line(answer))) return false;
  }
  return output.empty() && answer.empty();
}

}  // namespace judged::gateway::sandbox_fusion
