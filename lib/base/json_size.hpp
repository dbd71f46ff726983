#pragma once

#include "base/json.hpp"

namespace judged {

// The bytes of its strings and keys. Its text has at least as many, so a limit can be tried without a copy.
inline std::size_t string_bytes_in(const Json& value) {
  if (value.is_string()) return value.get_ref<const std::string&>().size();
  std::size_t bytes = 0;
  for (auto item = value.begin(); value.is_structured() && item != value.end(); ++item)
    bytes += (value.is_object() ? item.key().size() : 0) + string_bytes_in(*item);
  return bytes;
}

// As to_text(value).size(), but past `limit` it may be any number that is past it too.
inline std::size_t text_size_up_to(std::size_t limit, const Json& value) {
  const std::size_t at_least = string_bytes_in(value);
  return at_least > limit ? at_least : to_text(value).size();
}

}  // namespace judged
