#pragma once

#include <fstream>

#include "judgectl/benchmarks/sample_judge.hpp"
#include "judgectl/benchmarks/samples.hpp"

namespace judged::ctl {

// One JSON line for each sample, in the samples' order. A fingerprint ties a line to what was judged.
class ResultsFile {
 public:
  // Keeps what is there. Refuses a file that another evaluation is writing.
  explicit ResultsFile(const std::string& path);

  // Whether the next sample passed, or nothing where the earlier results end. Refuses those of another.
  std::optional<bool> earlier_result(const std::string& fingerprint);
  // Comes between reading and appending. Drops a line that was cut short, and refuses a whole one.
  void end_earlier_results();

  void append(const Sample& sample, const std::string& fingerprint, const SampleVerdict& judged);

 private:
  std::optional<std::string> next_whole_line();
  [[noreturn]] void refuse_line() const;

  std::string path_;
  Fd file_;
  std::ifstream earlier_;
  std::uint64_t kept_bytes_{};
  std::size_t line_number_{};
};

}  // namespace judged::ctl
