#pragma once

#include <cstdint>
#include <string_view>

#include "base/json.hpp"

// The one check of JSON from outside. It holds nothing but a bit for each open bracket, whereas the library's
// parser keeps several copies of the text before a fault, and a message eight times its size.
namespace judged {

struct JsonLimits {
  std::size_t depth{max_json_depth};
  std::size_t values{SIZE_MAX};
};

// Hears the text's parts in order, each as it is written.
class JsonListener {
 public:
  virtual ~JsonListener() = default;

  virtual void open(char /*bracket*/) {}
  virtual void close() {}
  virtual void key(std::string_view /*quoted*/) {}
  virtual void scalar(std::string_view /*written*/) {}
};

// Both throw BadJson at the first fault, with its line and column.
void scan_json(std::string_view text, JsonLimits limits, JsonListener& listener);
void check_json(std::string_view text, JsonLimits limits = {});

// At any depth.
bool is_json(std::string_view text);

// The value of what a listener's scalar() was given.
Json json_scalar(std::string_view written);

}  // namespace judged
