#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "base/json.hpp"
#include "model/result.hpp"

namespace judged::gateway {

// One message from Neuro OJ's task lists. Its results are messages for the result list.
class NojTask {
 public:
  // Throws BadJson unless it names a submission, without which no result can be given.
  static NojTask parse(std::string_view message);

  // A fault of the task or its package is a result. Throws protocol::Unreachable if the daemon goes down, is
  // busy, or `stop` is asked for.
  std::string judge(const std::string& socket, const std::stop_token& stop) const;
  std::string error_result(const std::string& reason) const;

 private:
  explicit NojTask(Json fields) : fields_(std::move(fields)) {}
  Result ask_daemon(const std::string& socket, const std::stop_token& stop) const;
  std::string result_message(Json result, const std::string& details) const;

  Json fields_;
};

}  // namespace judged::gateway
