#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

namespace judged::gateway {

// Numbers jobs so that callers alternate when the lowest number goes first. Each caller has one job in each
// turn, and one who had nothing waiting joins the present turn. queue.lua does the same for a cluster.
class Turns {
 public:
  std::int64_t next_for(const std::string& caller) {
    std::int64_t& last = last_given_.try_emplace(caller, present_ - 1).first->second;
    return last = std::max(present_, last + 1);
  }

  void begin(std::int64_t turn) { present_ = std::max(present_, turn); }

  // For a job that was numbered before a restart.
  void recall(const std::string& caller, std::int64_t turn) {
    last_given_[caller] = std::max(last_given_[caller], turn);
  }

 private:
  std::int64_t present_{};
  std::map<std::string, std::int64_t> last_given_;
};

}  // namespace judged::gateway
