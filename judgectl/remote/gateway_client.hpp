#pragma once

#include "base/json.hpp"
#include "http/url.hpp"
#include "judgectl/cli/command.hpp"

namespace judged::ctl {

// In the format of the gateway's own --token-file.
std::optional<std::string> first_token_in(const std::string& text);

struct TokenFile {
  std::string text;
  std::string first;
};
// Throws a UsageError unless it has one.
TokenFile read_token_file(const std::string& path);

// Calls the judge-gateway that --gateway names. Thread-safe. Throws a Refusal.
class GatewayClient {
 public:
  static Parameter token_option() { return {"--token-file", "FILE", "Holds the gateway's bearer token"}; }
  // Nothing without --gateway.
  static std::optional<GatewayClient> from(const Arguments& arguments);

  // The nodes and the queue. It does not wait for a gateway that is down.
  Json cluster() const;
  // Waits for a job's result, through a full queue and restarts.
  Json judge(const std::string& job) const;

 private:
  struct Answer {
    int status{};  // 0 if there was none
    Json body;
    std::string message;
  };

  Answer ask(const std::string& path, std::string_view body) const;
  Answer ask_patiently(const std::string& path, std::string_view body) const;
  [[noreturn]] void refuse(const Answer& answer) const;

  http::Url url_;
  std::string token_;
};

}  // namespace judged::ctl
