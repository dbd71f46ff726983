#pragma once

#include <stdexcept>
#include <string>

namespace judged::protocol {

// A request that was not carried out. The message names the cause and the remedy.
class Refusal : public std::runtime_error {
 public:
  Refusal(std::string code, const std::string& message)
      : std::runtime_error{message}, code_{std::move(code)} {}
  const std::string& code() const { return code_; }

 private:
  std::string code_;
};

}  // namespace judged::protocol
