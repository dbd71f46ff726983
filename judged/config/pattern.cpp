#include "judged/config/pattern.hpp"

#include <boost/regex.hpp>

namespace judged {

// Not std::regex, which recurses on the length of its input.
struct Pattern::Compiled {
  boost::regex expression;
};

Pattern::Pattern(const std::string& expression)
    : compiled_{std::make_shared<Compiled>(Compiled{boost::regex{expression}})} {}

std::optional<std::string> Pattern::first_match(const std::string& text) const try {
  boost::smatch match;
  if (!boost::regex_search(text, match, compiled_->expression, boost::match_not_null)) return std::nullopt;
  return match.str();
} catch (const std::runtime_error&) {
  return std::nullopt;
}

}  // namespace judged
