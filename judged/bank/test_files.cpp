#include "judged/bank/test_files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/file.hpp"
#include "base/number.hpp"

namespace judged {
namespace {

using NamesByRole = std::array<std::string, 3>;

std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t shown = 10;
  std::ranges::sort(names);
  const std::size_t more = names.size() - std::min(names.size(), shown);
  names.resize(names.size() - more);
  return join(names) + (more == 0 ? "" : fmt::format(" and {} more", more));
}

}  // namespace

std::optional<TestName> parse_test_name(std::string_view file_name, const std::string& prefix) {
  static const std::map<std::string, TestName::Role> roles{{".in", TestName::Role::input},
                                                           {".ans", TestName::Role::answer},
                                                           {".out", TestName::Role::other_answer}};
  const std::string lower = lower_case(file_name);
  const std::size_t dot = std::min(lower.rfind('.'), lower.size());
  const auto role = roles.find(lower.substr(dot));
  if (role == roles.end()) return std::nullopt;
  TestName name{lower.substr(0, dot), role->second};
  if (name.stem.starts_with(lower_case(prefix)))
    name.number = parse_number<std::uint32_t>(name.stem.substr(prefix.size()));
  return name;
}

std::vector<Test> find_tests(const std::filesystem::path& folder, const std::string& prefix,
                             std::optional<std::int64_t> count, bool needs_answers,
                             std::vector<std::string>& warnings) {
  std::map<std::int64_t, NamesByRole> found;
  std::vector<std::string> ignored;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator{folder, error}) {
    if (entry.is_directory()) continue;
    std::string file = entry.path().filename();
    const auto name = parse_test_name(file, prefix);
    if (!name || name->number < 1 || (count && name->number > count) || !entry.is_regular_file()) {
      ignored.push_back(std::move(file));
      continue;
    }
    if (::access(entry.path().c_str(), R_OK) != 0) throw_errno("read " + entry.path().string());
    std::string& place = found[*name->number][static_cast<std::size_t>(name->role)];
    if (!place.empty()) throw BadValue{fmt::format("{} and {} name the same test; remove one", place, file)};
    place = std::move(file);
  }
  if (error) throw std::system_error{error, "read " + folder.string()};

  std::vector<Test> tests;
  const std::int64_t last = count.value_or(found.empty() ? 1 : found.rbegin()->first);
  for (std::int64_t number = 1; number <= last; ++number) {
    const auto& [input, answer, other_answer] = found[number];
    if (input.empty() || (needs_answers && answer.empty() && other_answer.empty())) {
      throw BadValue{fmt::format("the test file {}/{}{}.{} is missing", folder.string(), prefix, number,
                                 input.empty() ? "in" : "ans")};
    }
    if (!answer.empty() && !other_answer.empty()) ignored.push_back(other_answer);
    tests.push_back({input, answer.empty() ? other_answer : answer});
  }
  if (!ignored.empty())
    warnings.push_back("these files are no tests and are ignored: " + some_of(std::move(ignored)));
  return tests;
}

}  // namespace judged
