#include "packages/formats/python2.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "packages/package.hpp"

namespace judged::packages {
namespace {

constexpr std::string_view python_name_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

// Of the string literal with which `code` starts.
std::size_t python_string_length(std::string_view code) {
  const std::string quotes(code.starts_with(std::string(3, code[0])) ? 3 : 1, code[0]);
  std::size_t end = quotes.size();
  while (end < code.size() && !code.substr(end).starts_with(quotes)) end += code[end] == '\\' ? 2 : 1;
  return end + quotes.size();
}

// Without comments and what brackets hold, with each string as one quotation mark, and continued lines
// joined.
std::string python_outline(std::string_view code) {
  std::string outline;
  int depth = 0;
  while (!code.empty()) {
    char letter = code[0];
    std::size_t length = 1;
    if (letter == '"' || letter == '\'') {
      length = python_string_length(code);
      letter = '"';
    } else if (letter == '#' || letter == '\\') {
      length = std::min(code.find('\n'), code.size()) + (letter == '\\' ? 1 : 0);
      letter = ' ';
    }
    if (depth == 0) outline += letter;
    if (letter == '(' || letter == '[' || letter == '{') ++depth;
    if (letter == ')' || letter == ']' || letter == '}') depth = std::max(depth - 1, 0);
    code.remove_prefix(std::min(length, code.size()));
  }
  return outline;
}

bool is_print_statement(std::string_view statement) {
  const auto first_name = [](std::string_view text) {
    return text.substr(0, text.find_first_not_of(python_name_letters));
  };
  statement = trim(statement);
  if (first_name(statement) != "print") return false;
  const std::string_view rest = trim(statement.substr(5));
  if (rest.starts_with('"') || rest.starts_with(">>")) return true;
  return !first_name(rest).empty() && !is_one_of(first_name(rest), "if else in is not and or");
}

}  // namespace

bool is_python2(const std::filesystem::path& file, std::string_view source) {
  if (extension_of(file) == ".py2") return true;
  if (source.starts_with("#!")) {
    for (const std::string& word : split(source.substr(0, source.find('\n')), "#! \t\r")) {
      const std::string program = std::filesystem::path{word}.filename();
      if (program.starts_with("python2") || program.starts_with("pypy2")) return true;
      if (program.starts_with("python3") || program.starts_with("pypy3")) return false;
    }
  }
  const std::string outline = python_outline(source);
  for (std::size_t start = 0, end = 0; start < outline.size(); start = end + 1) {
    end = std::min(outline.find_first_of("\n;:", start), outline.size());
    if (is_print_statement(std::string_view{outline}.substr(start, end - start))) return true;
  }
  return false;
}

}  // namespace judged::packages
