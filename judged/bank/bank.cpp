#include "judged/bank/bank.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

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

}  // namespace

Bank::Bank(BankPaths paths, const Languages& languages) : paths_{std::move(paths)}, languages_{languages} {
  Fields index = read_index(paths_.problems_file);
  std::vector<std::string> ids = index.keys();
  std::ranges::sort(ids, [](const auto& a, const auto& b) { return ::strverscmp(a.c_str(), b.c_str()) < 0; });
  for (const std::string& id : ids) {
    Lazy& lazy = problems_.emplace_back();
    by_id_[id] = &lazy;
    lazy.entry.id = id;
    try {
      lazy.fields = index.section(id);
    } catch (const BadValue& error) {
      lazy.entry.fault = error.what();
    }
  }
}

const Bank::Entry& Bank::load(Lazy& lazy) const {
  std::call_once(lazy.loaded, [&] {
    Entry& entry = lazy.entry;
    try {
      if (entry.fault.empty()) {
        entry.problem = std::make_shared<Problem>(
            load_problem(entry.id, std::exchange(lazy.fields, {}), paths_, languages_, entry.notes));
      }
    } catch (const std::exception& error) {
      entry.fault = error.what();
    }
    const std::string subject = "problem " + entry.id;
    if (!entry.problem) return log::error(subject + " is broken and left out: " + entry.fault);
    if (!entry.notes.defaults.empty()) log::info(subject + " uses defaults: " + join(entry.notes.defaults));
    for (const std::string& warning : entry.notes.warnings)
      log::warn(fmt::format("{}: {}", subject, warning));
  });
  return lazy.entry;
}

const Bank::Entry* Bank::find(const std::string& id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : &load(*found->second);
}

std::vector<const Bank::Entry*> Bank::entries() const {
  std::vector<const Entry*> all;
  for (Lazy& lazy : problems_) all.push_back(&load(lazy));
  return all;
}

void Bank::survey(const std::stop_token& stop) const {
  std::size_t working = 0;
  for (Lazy& lazy : problems_) {
    if (stop.stop_requested()) return;
    working += load(lazy).problem ? 1 : 0;
  }
  log::info(fmt::format("the bank has {} working problems of {}", working, problems_.size()));
}

}  // namespace judged
