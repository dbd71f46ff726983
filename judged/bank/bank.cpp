#include "judged/bank/bank.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace judged {
namespace {

Fields read_index(const std::filesystem::path& file) {
  try {
    return Fields::from_file(file);
  } catch (const std::system_error& error) {
    const char* remedy =
        error.code() == std::errc::permission_denied
            ? ". The daemon has no capabilities, so its user must be allowed to read the bank."
            : ". Name the bank's folder with --bank.";
    throw BadValue{error.what() + std::string{remedy}};
  }
}

// Roughly.
Bytes memory_of(const Problem& problem) {
  return {4096 + problem.definition.size() + 160 * problem.tests.size()};
}

void log_broken(const std::string& id, const std::string& fault) {
  log::error(fmt::format("problem {} is broken and left out: {}", id, fault));
}

}  // namespace

bool Bank::NaturalOrder::operator()(const std::string& a, const std::string& b) const {
  const int order = ::strverscmp(a.c_str(), b.c_str());
  return order != 0 ? order < 0 : a < b;  // it stops at a zero byte
}

Bank::Bank(BankPaths paths, const Languages& languages) : paths_{std::move(paths)}, languages_{languages} {
  const Fields index = read_index(paths_.problems_file);
  for (const std::string& id : index.keys()) {
    KnownProblem& known = problems_[id];
    known.check.id = id;
    known.definition = index.as_json({id});
  }
}

FoundProblem Bank::load(const KnownProblem& known, ProblemNotes& notes) const try {
  const std::string& id = known.check.id;
  Json index = parse_json(known.definition);
  // One that is loaded again has the tests that were checked, whatever its folder holds by now.
  if (known.test_count > 0) index[id]["test_point_count"] = known.test_count;
  const auto problem =
      std::make_shared<const Problem>(load_problem(id, Fields{index}.section(id), paths_, languages_, notes));
  loaded_.put(id, problem, std::min(memory_of(*problem), loaded_budget));
  return {problem};
} catch (const std::exception& error) {
  return {.fault = error.what()};
}

const ProblemCheck& Bank::check(KnownProblem& known) const {
  std::call_once(known.checked, [&] {
    ProblemNotes notes;
    const auto [problem, fault] = load(known, notes);
    known.check.fault = fault;
    known.check.warnings = notes.warnings;
    if (!problem) return log_broken(known.check.id, fault);
    known.test_count = problem->evaluator ? 0 : problem->tests.size();
    if (!notes.defaults.empty())
      log::info("problem " + problem->id + " uses defaults: " + join(notes.defaults));
    for (const std::string& warning : notes.warnings)
      log::warn(fmt::format("problem {}: {}", problem->id, warning));
  });
  return known.check;
}

std::optional<FoundProblem> Bank::find(const std::string& id) const {
  const auto known = problems_.find(id);
  if (known == problems_.end()) return std::nullopt;
  if (const std::string& fault = check(known->second).fault; !fault.empty())
    return FoundProblem{.fault = fault};
  // A late fault may pass, as when a file was being copied, so each request tries again.
  ProblemNotes told_already;
  auto loaded = loaded_.find(id);
  FoundProblem found = loaded ? FoundProblem{std::move(*loaded)} : load(known->second, told_already);
  const bool was_broken = known->second.broke_later.exchange(!found.problem);
  if (!found.problem && !was_broken) log_broken(id, found.fault);
  return found;
}

std::size_t Bank::working_count() const {
  const auto broke_later = [](const auto& entry) { return entry.second.broke_later.load(); };
  return contents().working.size() - static_cast<std::size_t>(std::ranges::count_if(problems_, broke_later));
}

const BankContents& Bank::contents() const {
  std::call_once(listed_, [this] {
    for (auto& [id, known] : problems_) {
      contents_.all.push_back(&check(known));
      if (known.check.fault.empty()) contents_.working.push_back(&known.check);
    }
    surveyed_ = true;
  });
  return contents_;
}

void Bank::survey(const std::stop_token& stop) const {
  for (auto& [id, known] : problems_) {
    if (stop.stop_requested()) return;
    check(known);
  }
  log::info(fmt::format("the bank has {} working problems of {}", working_count(), problems_.size()));
}

}  // namespace judged
