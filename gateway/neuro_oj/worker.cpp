#include "gateway/neuro_oj/worker.hpp"

#include "base/log.hpp"
#include "base/thread_group.hpp"
#include "gateway/host/pause.hpp"
#include "gateway/jobs/capacity.hpp"
#include "gateway/neuro_oj/task.hpp"

namespace judged::gateway {
namespace {

using namespace std::chrono_literals;

constexpr int max_noj_interruptions = 5;

}  // namespace

NojWorker::NojWorker(NojLists& lists, std::string socket, std::size_t jobs)
    : lists_{lists}, socket_{std::move(socket)}, jobs_{jobs}, taker_{[this](const std::stop_token& stop) {
        take_tasks(stop);
        drained_ = true;
      }} {}

bool NojWorker::drain() {
  draining_ = true;
  return drained_;
}

void NojWorker::take_tasks(const std::stop_token& stop) {
  ThreadGroup running;
  for (bool troubled = false; !stop.stop_requested() && !draining_;) {
    try {
      lists_.deliver_spooled();
      const std::size_t workers = ask_capacity(socket_).workers;
      running.wait_until_fewer_than(jobs_ > 0 ? jobs_ : workers);
      if (stop.stop_requested() || draining_) return;
      if (auto claim = lists_.claim()) {
        running.start([this, stop, held = std::move(*claim)] { work_on(held, stop); });
      } else {
        pause(100ms, stop);
      }
      if (std::exchange(troubled, false)) log::info("tasks are taken again");
    } catch (const std::exception& fault) {
      if (!std::exchange(troubled, true)) log::warn(std::string{"tasks wait: "} + fault.what());
      pause(500ms, stop);
    }
  }
}

void NojWorker::work_on(const NojClaim& claim, const std::stop_token& stop) const try {
  std::optional<NojTask> task;
  try {
    task = NojTask::parse(claim.task);
  } catch (const BadJson& fault) {
    return lists_.bury(claim, fault.what());
  }
  for (int interruptions = 0; interruptions < max_noj_interruptions; await_daemon(socket_, stop)) {
    if (stop.stop_requested()) break;
    try {
      return lists_.deliver(claim, task->judge(socket_, stop), stop);
    } catch (const protocol::Unreachable& fault) {
      if (fault.error_number() != EAGAIN) ++interruptions;
    }
    pause(200ms, stop);
  }
  if (stop.stop_requested()) return lists_.give_back(claim);
  lists_.deliver(claim, task->error_result("The judge went down each time that it worked on this task."),
                 stop);
} catch (const std::exception& fault) {
  log::warn(std::string{"a task stays claimed until the site queues it again: "} + fault.what());
}

}  // namespace judged::gateway
