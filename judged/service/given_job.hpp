#pragma once

#include "judged/graders/graders.hpp"
#include "model/job.hpp"

namespace judged {

// Checks a job that came with a request. Throws a Refusal or BadValue unless it can be run as it is.
std::shared_ptr<Grader> grader_of(Job job, const Languages& languages, const Graders& graders);

}  // namespace judged
