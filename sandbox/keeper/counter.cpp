#include "sandbox/keeper/counter.hpp"

namespace judged::sandbox::keeper {

Bytes OutputFile::size() const {
  struct stat status {};
  if (allowance == Bytes{} || ::lstat(name, &status) != 0) return {};
  return std::min(Bytes{static_cast<std::uint64_t>(status.st_blocks) * 512}, allowance);
}

Micros now() {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return std::chrono::seconds{time.tv_sec} + Micros{time.tv_nsec / 1000};
}

rusage reaped_usage() {
  rusage used{};
  ::getrusage(RUSAGE_CHILDREN, &used);
  return used;
}

}  // namespace judged::sandbox::keeper
