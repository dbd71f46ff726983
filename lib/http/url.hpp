#pragma once

#include <cstdint>
#include <string>

namespace judged::http {

struct Url {
  bool secure{};
  std::string host;  // in lower case, without brackets
  std::uint16_t port{};
  std::string authority;  // for the Host header, and for messages: the rest may hold a secret
  std::string path;       // still encoded, and never empty
  std::string query;      // with its "?", or empty

  // Throws std::invalid_argument, whose text continues a sentence about the URL.
  static Url parse(const std::string& text);

  // Appends whatever part of `ending`, such as "/v1/traces", the path does not already end with.
  Url completed_with(const std::string& ending) const;
};

}  // namespace judged::http
