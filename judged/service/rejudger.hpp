#pragma once

#include <deque>

#include "judged/engine/engine.hpp"
#include "judged/graders/graders.hpp"
#include "judged/host/delayed_action.hpp"
#include "judged/ledger/run_log.hpp"
#include "judged/service/catalog.hpp"
#include "judged/service/exchange.hpp"

namespace judged {

// Judges stored sources again, on workers that have nothing else to do. Requests are served one after
// another, so a submission's newest verdict comes from the newest bank.
class Rejudger {
 public:
  // Resumes what an earlier daemon left undone.
  Rejudger(const Config& config, const Catalog& catalog, Ledger& ledger, RunLog& log, Graders& graders,
           Engine& engine);

  void start(const SubmissionFilter& filter, bool only_stale, bool dry_run,
             std::shared_ptr<Responder> responder);
  std::size_t waiting();

 private:
  struct Batch {
    std::vector<WantedRejudge> items;
    bool dry_run{};
    std::shared_ptr<Responder> responder;  // null after a restart
    std::size_t still_pending{};
    std::size_t started{};
    std::size_t ended{};
    std::map<std::size_t, Json> changed;  // by item
    std::map<std::size_t, Json> failed;
  };

  void enqueue(Batch batch);
  Batch* batch_with_room();
  void advance();
  void begin(Batch& batch, std::size_t index);
  Json store(const Batch& batch, std::size_t index, const Submission& submission, const Result& result);
  void attempt(Batch& batch, std::size_t index, const std::function<void()>& step);
  void end(Batch& batch, std::size_t index, std::map<std::size_t, Json>& list, Json row);

  const Config& config_;
  const Catalog& catalog_;
  Ledger& ledger_;
  RunLog& log_;
  Graders& graders_;
  Engine& engine_;
  std::mutex mutex_;
  std::deque<Batch> batches_;
  // Not on a worker, which a long row of submissions that cannot be judged would keep from judging.
  DelayedAction feeder_{std::chrono::seconds{0}, [this] { advance(); }};
};

}  // namespace judged
