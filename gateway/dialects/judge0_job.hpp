#pragma once

#include "gateway/dialects/judge0_submission.hpp"
#include "model/job.hpp"

// From a submission to the engine's job.
namespace judged::gateway::judge0 {

inline constexpr Bytes max_zipped_file = kibibytes(10'240);

// The files of a zip, without one that would replace the source. Throws BadValue.
std::vector<File> unzip(std::string_view zip, const std::string& source_file);
// As a shell would split it, once its operators and expansions are gone. Throws BadValue.
Words split_command_line(std::string text);

// Throws BadValue.
Job job_of(Submission submission);

}  // namespace judged::gateway::judge0
