#pragma once

#include <fstream>

#include "judgectl/benchmarks/sample_judge.hpp"
#include "judgectl/benchmarks/samples.hpp"

namespace judged::ctl {

struct Passes {
  bool all{};
  bool base{};  // EvalPlus's first run
};

struct JudgedSample {
  Sample sample;
  SampleVerdict verdict;
  std::optional<bool> passed_base;       // where the set has such a score
  std::optional<std::string> extracted;  // the code that was taken out of it

  Passes passes() const { return {verdict.verdict == Verdict::AC, passed_base.value_or(false)}; }
};

// One JSON line for each sample, in the samples' order. A fingerprint ties a line to what was judged.
class ResultsFile {
 public:
  struct Earlier {
    std::string fingerprint;
    Passes passes;
  };

  // Keeps what is there. Refuses a file that another evaluation is writing.
  explicit ResultsFile(const std::string& path);

  // Nothing where the earlier results end.
  std::optional<Earlier> earlier_result();
  // The latest of those is not its sample's.
  [[noreturn]] void refuse_line() const;
  // Comes between reading and appending. Drops a line that was cut short, and refuses a whole one.
  void end_earlier_results();
  // After that: moves them to a file beside this one, and gives its path.
  std::string set_earlier_results_aside();

  void append(const JudgedSample& judged, const std::string& fingerprint);

 private:
  std::optional<std::string> next_whole_line();
  void keep_only(std::uint64_t bytes);

  std::string path_;
  Fd file_;
  std::ifstream earlier_;
  std::uint64_t kept_bytes_{};
  std::size_t line_number_{};
};

}  // namespace judged::ctl
