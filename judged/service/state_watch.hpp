#pragma once

#include "base/storage.hpp"
#include "judged/config/config.hpp"
#include "judged/doctor/finding.hpp"
#include "judged/host/delayed_action.hpp"
#include "judged/ledger/ledger.hpp"

namespace judged {

// Looks after the ledger's file, the socket's file and the room that is left, and logs each change.
class StateWatch {
 public:
  StateWatch(const Config& config, Ledger& ledger, KnownFile socket);

  // What is amiss right now. Thread-safe.
  Findings alerts();

 private:
  void examine_ledger_file(Findings& findings);

  const Config& config_;
  Ledger& ledger_;
  KnownFile socket_;
  std::mutex mutex_;
  std::set<std::string> logged_;  // the names of the last alerts
  std::string ledger_remedy_;     // empty while the ledger is in its place
  DelayedAction patrol_;
};

}  // namespace judged
