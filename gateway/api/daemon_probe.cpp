#include "gateway/api/daemon_probe.hpp"

namespace judged::gateway {
namespace {

DaemonProbe::Answer probe_daemon(const std::string& socket) try {
  return {.capacity = ask_capacity(socket)};
} catch (const std::exception& fault) {
  return {.fault = fault.what()};
}

}  // namespace

http::Task<DaemonProbe::Answer> DaemonProbe::ask(http::Exchange& exchange) {
  const std::shared_future<Answer> answer = join_call(exchange.waker());
  while (answer.wait_for(std::chrono::seconds{0}) != std::future_status::ready)
    co_await exchange.sleep(std::chrono::minutes{1});
  co_return answer.get();
}

std::shared_ptr<const std::vector<Runtime>> DaemonProbe::runtimes() {
  const std::lock_guard lock{mutex_};
  return runtimes_;
}

bool DaemonProbe::is_fresh() {
  const std::lock_guard lock{mutex_};
  return http::Clock::now() < fresh_until_;
}

std::shared_future<DaemonProbe::Answer> DaemonProbe::join_call(std::function<void()> wake) {
  const std::lock_guard lock{mutex_};
  wakers_.push_back(std::move(wake));
  if (wakers_.size() > 1) return answer_;
  const auto promise = std::make_shared<std::promise<Answer>>();
  answer_ = promise->get_future();
  caller_.post([this, promise] {
    Answer answer = probe_daemon(socket_);
    const std::lock_guard ending{mutex_};
    if (answer.capacity) {
      runtimes_ = std::make_shared<std::vector<Runtime>>(answer.capacity->runtimes);
      fresh_until_ = http::Clock::now() + std::chrono::seconds{1};
    }
    promise->set_value(std::move(answer));
    for (const auto& waker : std::exchange(wakers_, {})) waker();
  });
  return answer_;
}

}  // namespace judged::gateway
