#pragma once

#include <map>
#include <mutex>

#include "judged/graders/problem.hpp"

namespace judged {

// Changes whenever the file `name` in `folder`, or with no name that descriptor's own file, does.
std::string stamp_of(int folder, const std::string& name);

// A stamp tells of a further change only once the clock has moved on from the last one.
inline constexpr std::chrono::seconds settling_time{1};
bool has_settled(int folder, const std::string& name);
// Since 1970; never, if it cannot be read.
Micros changed_at(int folder, const std::string& name);

// Hashes of all that decides a verdict in a problem: its tests, limits, scores, checker and compiler
// options. A problem's files are read again only when one's size or times have changed. Thread-safe.
class Fingerprints {
 public:
  // Throws if a test cannot be read.
  std::string of(const Problem& problem, const std::vector<std::string>& compiler_options);

 private:
  struct Known {
    std::mutex mutex;
    std::string file_stamps;
    std::string data_hash;
  };
  std::string hash_of_data(const Problem& problem);

  std::mutex mutex_;
  std::map<std::string, Known> known_;
};

}  // namespace judged
