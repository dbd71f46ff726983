#include "judged/languages/packages.hpp"

#include <fmt/core.h>

#include "base/fields.hpp"
#include "judged/languages/inquiry.hpp"

namespace judged {
namespace {

Words survey_command(const WantedPackages& wanted, const PackageFaults& known_faults) {
  Words command = wanted.command;
  command.emplace_back("survey");
  for (const auto& [name, key] : wanted.required) command.push_back(name);
  for (const std::string& name : wanted.optional) {
    if (!known_faults.contains(name)) command.push_back(name);
  }
  command.emplace_back("--");
  command.insert(command.end(), wanted.looked_for.begin(), wanted.looked_for.end());
  return command;
}

// Returns whether the answer is whole.
bool read_answer(const std::string& answer, FoundPackages& found) {
  for (const std::string& line : split(answer, "\n")) {
    Words fields = split(line, "\t");
    fields.resize(3);
    const std::string& kind = fields[0];
    const std::string& subject = fields[1];
    if (kind == "end") return true;
    if (kind == "show" && subject.starts_with('/')) found.files.insert(subject);
    if (kind == "folder" && subject.starts_with('/')) found.folders.insert(subject);
    if (kind == "leave_out") found.leave_out.push_back(subject);
    if (kind == "installed") found.installed.insert(subject);
    if (kind == "offer") found.offered[subject] = fields[2];
    if (kind == "broken") found.left_out[subject] = fields[2];
  }
  return false;
}

}  // namespace

FoundPackages find_packages(const WantedPackages& wanted, const PackageFaults& known_faults,
                            const Inquiry& inquiry) {
  FoundPackages found{.left_out = known_faults};
  if (wanted.command.empty()) return found;
  const std::string answer = inquiry.answer_of(survey_command(wanted, known_faults), wanted.finder);
  const std::string& program = wanted.command.front();
  // With nothing to try, a self-test will tell better what is wrong.
  if (!read_answer(answer, found) && (!wanted.required.empty() || !wanted.optional.empty()))
    throw BadValue{fmt::format("{} cannot look for its packages: {}", program, trim(tail(answer, 600)))};
  refuse_broken(wanted, found.left_out);
  for (const auto& [name, key] : wanted.required) {
    if (found.offered.contains(name)) continue;
    throw BadValue{
        fmt::format("{} names {}, which is not installed for {}. Install it there, readable to all, or set "
                    "`program` to the interpreter of an environment that has it.",
                    key, name, program)};
  }
  return found;
}

void refuse_broken(const WantedPackages& wanted, const PackageFaults& faults) {
  for (const auto& [name, fault] : faults) {
    if (!wanted.required.contains(name)) continue;
    throw BadValue{fmt::format("{} names {}, which does not work: {}\nRepair it, or take it off the list.",
                               wanted.required.at(name), name, fault)};
  }
}

Words describe_offered(const FoundPackages& found) {
  Words described;
  for (const auto& [name, version] : found.offered)
    described.push_back(version.empty() ? name : fmt::format("{} {}", name, version));
  return described;
}

}  // namespace judged
