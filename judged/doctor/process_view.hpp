#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/text.hpp"

namespace judged {

struct ProcessView {
  pid_t pid{};
  uid_t uid{};
  Words sees;  // in words, each thing by which it could watch a hidden run
};

// `mounts` is the text of /proc/PID/mounts.
Words seen_through(std::string mounts);

// Of every live process that this one can see.
std::vector<ProcessView> process_views();

}  // namespace judged
