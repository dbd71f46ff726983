#pragma once

#include "judged/graders/judge.hpp"

namespace judged {

// A run on public input, of which everything may be shown.
struct TrialRequest {
  Entry entry;
  std::optional<std::size_t> sample_no;  // from 1; with neither this nor `input`, every sample
  std::optional<std::string> input;
};

struct Trial {
  Verdict verdict{Verdict::IE};
  std::string compile_output;
  std::optional<TestRun> shown;  // of the first failure, or else the slowest sample
  std::optional<std::size_t> sample_no;
  std::size_t samples_run{};
};

void start_trial(const Judge& judge, TrialRequest request, ProgressListener on_progress,
                 std::function<void(Trial)> on_done);

}  // namespace judged
