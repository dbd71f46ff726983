#pragma once

#include <functional>

#include "base/json.hpp"

// Link judged_yaml.
namespace judged {

// Says "line N: " and the fault.
struct BadYaml : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Turns YAML into JSON. Scalars stay text, since whoever reads a key knows which type it wants.
struct YamlReader {
  // Adds a member to a mapping, which may have that key already.
  std::function<void(Json& mapping, const std::string& key, Json value)> put;
  bool refuses_second_document{};
  // In bytes, for all that it reads. Aliases can make a little text stand for much.
  std::int64_t room = 64 << 20;

  Json read(const std::string& text);
};

}  // namespace judged
