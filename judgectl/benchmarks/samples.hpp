#pragma once

#include <deque>

#include "judgectl/benchmarks/task_set.hpp"

namespace judged::ctl {

struct Sample {
  std::size_t task{};               // its place in the TaskSet
  std::string task_id;              // as the samples have it, in JSON
  std::optional<std::string> code;  // nothing for a null
  bool is_completion{};             // it continues the task's prompt
  RawFields others;
};

// The samples of a file in their order, read as they are needed.
class SampleReader {
 public:
  SampleReader(const std::string& path, const TaskSet& tasks) : file_{path}, tasks_{tasks} {}

  // Throws a Refusal that names the line of a fault.
  std::optional<Sample> next();
  void rewind();
  // Of the rows that were read.
  std::size_t empty_lists() const { return empty_lists_; }

 private:
  using Members = std::map<std::string, std::string_view>;

  void take_row(Members members);
  void take(std::string_view id, std::string_view codes, bool is_completion, const Members& others);

  RecordFile file_;
  const TaskSet& tasks_;
  std::deque<Sample> of_latest_row_;
  std::size_t empty_lists_{};
};

}  // namespace judged::ctl
