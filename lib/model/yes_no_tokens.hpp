#pragma once

#include <string_view>

namespace judged {

// open-r1's rule for Codeforces: the same tokens, with the words yes and no in any case.
bool same_yes_no_tokens(std::string_view output, std::string_view answer);

}  // namespace judged
