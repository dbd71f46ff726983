#pragma once

#include <stdexcept>
#include <string>

namespace judged::protocol {

// The language is not on, or not allowed for the problem.
inline constexpr const char* language_reason = "language";

// A request that was not carried out. The message names the cause and the remedy.
class Refusal : public std::runtime_error {
 public:
  Refusal(std::string code, const std::string& message, std::string reason = "")
      : std::runtime_error{message}, code_{std::move(code)}, reason_{std::move(reason)} {}
  const std::string& code() const { return code_; }
  // Narrows the code where a client must tell cases apart, and is otherwise empty.
  const std::string& reason() const { return reason_; }

 private:
  std::string code_;
  std::string reason_;
};

}  // namespace judged::protocol
