#pragma once

#include <atomic>

#include "judged/bank/bank.hpp"
#include "judged/engine/engine.hpp"
#include "judged/graders/graders.hpp"
#include "judged/ledger/run_log.hpp"
#include "judged/service/file_io_warning.hpp"
#include "judged/service/user_shares.hpp"

namespace judged {

// The parts of the daemon that requests work with.
class Core {
 public:
  // A place in the queue, held until the last copy goes.
  using Ticket = std::shared_ptr<void>;

  Core(const Config& configuration, sandbox::Pool& pool, Languages loaded);

  std::shared_ptr<const Bank> bank() const;
  // Work that has begun keeps the problem it began with. If this throws, the old bank stays.
  std::shared_ptr<const Bank> reload_bank();

  // These throw a Refusal that says what is valid.
  std::shared_ptr<const Problem> problem(const std::string& id) const;
  const Language& language(const Problem& problem, const std::string& name) const;
  // A job takes one place, and another for each megabyte that it holds.
  Ticket enter_queue(const Peer& peer, std::size_t bytes);
  int queued() const { return queued_; }

  const Config& config;
  Languages languages;
  UserShares shares{config};
  Ledger ledger;
  RunLog log;

 private:
  std::mutex reload_mutex_;
  mutable std::mutex bank_mutex_;
  std::shared_ptr<const Bank> bank_;
  std::atomic<int> queued_{};

 public:
  const Executor executor;
  Compiler compiler{executor, config};
  Outgoing outgoing;
  Graders graders{config, outgoing};
  // Stop it before this object goes.
  Engine engine{config, executor, compiler, [this] { graders.inputs().files().shrink({}); }};
};

}  // namespace judged
