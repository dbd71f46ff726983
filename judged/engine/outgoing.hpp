#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace judged {

// Network calls that jobs need. The daemon makes none itself: a gateway takes each from its channel, and
// answers it. Requests and answers are JSON text. Thread-safe.
class Outgoing {
 public:
  struct Answer {
    std::string json;
    std::string error;  // instead, if the call failed
  };
  // Called at most once, from another thread, and never after its handle has gone. It must be brief and
  // must not use this object.
  using Listener = std::function<void(Answer)>;
  // The call is given up when this goes.
  using Handle = std::shared_ptr<void>;

  // A gateway that waits. `deliver` returns false if it has left.
  struct Taker {
    const void* identity{};
    std::function<bool(const std::string& id, const std::string& request)> deliver;
  };

  Outgoing() = default;
  Outgoing(const Outgoing&) = delete;
  Outgoing& operator=(const Outgoing&) = delete;
  ~Outgoing();

  [[nodiscard]] Handle send(const std::string& channel, std::string request, Listener listener);
  // Whether a gateway has asked for this channel's calls within the last minute.
  bool served(const std::string& channel);

  void wait_for_call(const std::string& channel, Taker taker);
  // Returns false if it has been given a call.
  bool stop_waiting(const std::string& channel, const void* identity);
  void answer(const std::string& id, Answer answer);

 private:
  using Clock = std::chrono::steady_clock;
  struct Call {
    std::string request;
    Listener listener;
  };
  struct Channel {
    std::deque<std::string> untaken;
    std::deque<Taker> takers;
    std::optional<Clock::time_point> asked_at;
  };

  void hand_out(Channel& channel);
  static bool is_served(const Channel& channel);

  std::mutex mutex_;
  std::map<std::string, Call> calls_;
  std::map<std::string, Channel> channels_;
};

}  // namespace judged
