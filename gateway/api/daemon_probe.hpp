#pragma once

#include <future>
#include <mutex>

#include "gateway/jobs/capacity.hpp"
#include "http/server.hpp"

namespace judged::gateway {

// Asks the daemon for its capacity. All who ask meanwhile share that call and wait without a thread, so a
// daemon that hangs costs each of them one time-out at most.
class DaemonProbe {
 public:
  struct Answer {
    std::optional<Capacity> capacity;
    std::string fault;  // why there is none
  };

  explicit DaemonProbe(std::string socket) : socket_{std::move(socket)} {}

  http::Task<Answer> ask(http::Exchange& exchange);

  // From the latest answer that had them. Null if none has.
  std::shared_ptr<const std::vector<Runtime>> runtimes();
  // Whether that came a moment ago.
  bool is_fresh();

 private:
  std::shared_future<Answer> join_call(std::function<void()> wake);

  std::string socket_;
  std::mutex mutex_;
  std::vector<std::function<void()>> wakers_;  // empty unless a call is under way
  std::shared_future<Answer> answer_;
  std::shared_ptr<const std::vector<Runtime>> runtimes_;
  http::Clock::time_point fresh_until_;
  http::BlockingPool caller_{1};
};

}  // namespace judged::gateway
