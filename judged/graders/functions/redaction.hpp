#pragma once

#include "base/json.hpp"

namespace judged::functions {

// What a submitter may see of the `details` that an evaluator printed. It is empty unless there are cases
// and each says whether it is hidden.
Json redacted(std::string_view details);

// Shortens long values, and then leaves out the last cases, until the text fits.
void fit_details(Json& details, std::size_t max_bytes);

}  // namespace judged::functions
