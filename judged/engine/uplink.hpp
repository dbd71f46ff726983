#pragma once

#include <sys/types.h>

#include <string>
#include <thread>

#include "base/fd.hpp"

namespace judged {

// Joins a sandbox's tap device to passt, a process of its own that makes the real connections.
class Uplink {
 public:
  Uplink(const std::string& passt, Fd tap);
  Uplink(const Uplink&) = delete;
  Uplink& operator=(const Uplink&) = delete;
  ~Uplink();

  // Throws if passt has ended, for then the sandbox was cut off.
  void check() const;

 private:
  void carry_frames() const;

  Fd tap_;
  Fd link_;
  pid_t passt_{};
  std::jthread carrier_;
};

}  // namespace judged
