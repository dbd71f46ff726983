#pragma once

#include "judged/graders/judge.hpp"

namespace judged::functions {

// For a problem with an evaluator: one task, whose verdict has one point.
void start_job(const Judge& judge, Entry entry, ProgressListener on_progress,
               std::function<void(Result)> on_done);

}  // namespace judged::functions
