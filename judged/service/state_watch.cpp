#include "judged/service/state_watch.hpp"

#include "base/log.hpp"
#include "judged/doctor/storage.hpp"

namespace judged {

StateWatch::StateWatch(const Config& config, Ledger& ledger, KnownFile socket)
    : config_{config}, ledger_{ledger}, socket_{std::move(socket)}, patrol_{std::chrono::seconds{2}, [this] {
                                                                              alerts();
                                                                              patrol_.schedule();
                                                                            }} {
  alerts();
  patrol_.schedule();
}

Findings StateWatch::alerts() {
  const std::lock_guard lock{mutex_};
  Findings findings;
  examine_ledger_file(findings);
  if (const std::string loss = socket_.loss(); !loss.empty()) {
    findings.push_back({Finding::Level::error, "socket", loss + ", so no new client can reach this daemon.",
                        "Restart judged, and judged.socket if systemd made the socket."});
  }
  examine_disks(config_, findings);
  examine_stored_sources(config_, ledger_.stored_sources(), findings);

  std::set<std::string> earlier = std::exchange(logged_, {});
  for (const auto& [level, name, message, fix] : findings) {
    logged_.insert(name);
    if (earlier.erase(name) == 0)
      (level == Finding::Level::error ? log::error : log::warn)(join({name + ":", message, fix}, " "));
  }
  for (const std::string& name : earlier) log::info(name + ": all is well again");
  return findings;
}

void StateWatch::examine_ledger_file(Findings& findings) {
  const std::string loss = ledger_.loss();
  if (loss.empty()) {
    ledger_remedy_.clear();
    return examine_rescued_ledgers(config_, findings);
  }
  if (ledger_remedy_.empty()) ledger_remedy_ = ledger_.rescue();
  findings.push_back(
      {Finding::Level::error, "ledger", loss + ", so submissions and new runs are refused.", ledger_remedy_});
}

}  // namespace judged
