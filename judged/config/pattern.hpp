#pragma once

#include <memory>
#include <optional>
#include <string>

namespace judged {

// A regular expression from the config, for searching users' text.
class Pattern {
 public:
  // Throws std::runtime_error if it is none.
  explicit Pattern(const std::string& expression);

  // Also nothing if the search grows too costly.
  std::optional<std::string> first_match(const std::string& text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace judged
