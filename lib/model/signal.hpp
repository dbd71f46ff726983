#pragma once

#include <csignal>
#include <cstring>
#include <string>

namespace judged {

inline std::string signal_name(int signal) {
  const char* name = ::sigabbrev_np(signal);
  return "SIG" + (name != nullptr ? name : std::to_string(signal));
}

// 0 if no signal has that name.
inline int signal_number(const std::string& name) {
  int signal = NSIG - 1;
  while (signal > 0 && signal_name(signal) != name) --signal;
  return signal;
}

}  // namespace judged
