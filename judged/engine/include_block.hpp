#pragma once

#include <set>
#include <string>
#include <vector>

namespace judged {

// The headers that a C++ source includes before it says anything else, in order, as far as they are among
// `known`. It stops at whatever it is not sure of, so including them first cannot change the source's
// meaning.
std::vector<std::string> leading_includes(std::string_view source, const std::set<std::string>& known);

}  // namespace judged
