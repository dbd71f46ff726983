#pragma once

#include "judged/graders/problem.hpp"

namespace judged {

// Spots code that reads or writes files, as NOI statements ask, where the judge uses the standard streams,
// and the reverse.
Words file_io_warnings(const Config& config, const Problem& problem, const std::string& source);

}  // namespace judged
