#include "judged/doctor/storage.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <set>

#include "base/storage.hpp"
#include "protocol/limits.hpp"

namespace judged {

void examine_disks(const Config& config, Findings& findings) {
  std::set<dev_t> disks;
  for (const auto& [name, folder] : {std::pair{"disk", config.state_dir},
                                     {"log disk", config.runs_dir},
                                     {"cache disk", config.cache_dir}}) {
    if (struct stat status{}; ::stat(folder.c_str(), &status) != 0 || !disks.insert(status.st_dev).second)
      continue;
    if (std::string shortage = disk_shortage(folder); !shortage.empty()) {
      findings.push_back({Finding::Level::warning, name, std::move(shortage),
                          "Free some space: on a full disk submissions are refused."});
    }
  }
}

void examine_absent_ledger(const Config& config, Findings& findings) {
  std::error_code unreadable;
  if (std::filesystem::exists(config.ledger_file(), unreadable) || unreadable) return;
  for (const auto& log : std::filesystem::directory_iterator{config.runs_dir, unreadable}) {
    if (log.path().extension() != ".jsonl") continue;
    return findings.push_back(
        {Finding::Level::warning, "ledger",
         config.ledger_file().string() +
             " is missing although runs have been logged, so their attempts and tokens start afresh.",
         "If it was deleted by mistake, stop judged and restore it from a backup."});
  }
}

void examine_rescued_ledgers(const Config& config, Findings& findings) {
  std::error_code unreadable;
  for (const auto& file : std::filesystem::directory_iterator{config.state_dir, unreadable}) {
    if (!file.path().filename().string().starts_with(config.ledger_file().filename().string() + ".rescued-"))
      continue;
    return findings.push_back(
        {Finding::Level::warning, "rescued ledger",
         file.path().string() + " holds a ledger that was deleted or replaced while it was in use.",
         "To use it, stop judged and rename it to " + config.ledger_file().string() +
             ". Otherwise delete it."});
  }
}

void examine_stored_sources(const Config& config, Bytes stored, Findings& findings) {
  const std::uint64_t limit = config.max_stored_sources.count;
  // From the first byte at which a source could be refused, at the latest.
  if (stored.count + std::max<std::uint64_t>(limit / 10, protocol::max_source_bytes) <= limit) return;
  findings.push_back(
      {Finding::Level::warning, "stored sources",
       fmt::format("They take {} of {} MB. A submission that does not fit is refused.", stored.count >> 20U,
                   limit >> 20U),
       "Raise constraints.max_stored_sources_mb and restart judged, or start a new state folder."});
}

}  // namespace judged
