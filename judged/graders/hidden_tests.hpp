#pragma once

#include "judged/graders/judge.hpp"

namespace judged {

// One compile, and then a task for each test.
void start_hidden_tests(const Judge& judge, Entry entry, ProgressListener on_progress,
                        std::function<void(Result)> on_done);

}  // namespace judged
