#pragma once

#include <atomic>

#include "http/message.hpp"
#include "http/url.hpp"
#include "judgectl/solve/chat.hpp"

namespace judged::ctl {

// The endpoint or the judge broke a conversation off, so it is not scored.
struct Interruption : std::runtime_error {
  explicit Interruption(const std::string& cause, bool its_lasting = false)
      : std::runtime_error{cause}, is_lasting{its_lasting} {}
  bool is_lasting;  // the model's other conversations would end the same way
};

// The messages no longer fit the model's context.
struct ContextFull : Interruption {
  using Interruption::Interruption;
};

// A server of chat completions. Thread-safe.
class Endpoint {
 public:
  struct Settings {
    http::Url url;
    std::string key;
    int retries{};
    std::chrono::seconds timeout{};
  };

  explicit Endpoint(Settings settings);

  // Waits out faults that may pass. Throws Interruption.
  chat::Reply complete(Json request);

 private:
  struct Fault {
    int status{};  // 0 without a usable answer
    std::string cause;
    std::chrono::seconds retry_after{};
    bool is_context_full{};

    bool may_pass() const {
      return status == 0 || status == 408 || status == 409 || status == 429 || status >= 500;
    }
  };

  std::optional<chat::Reply> ask(const Json& request, Fault& fault);
  Fault fault_in(const http::Response& response) const;
  std::string without_key(const std::string& text) const;

  Settings settings_;
  std::atomic<bool> was_reached_{};
};

}  // namespace judged::ctl
