#pragma once

#include <algorithm>
#include <string>

#include "base/units.hpp"

namespace judged {

// The two ends of a stream that may be endless.
struct Excerpt {
  static constexpr std::size_t end_bytes = 8192;

  std::string head;
  std::string tail;  // may overlap the head
  Bytes total{};

  // The head grows to `head_bytes`.
  void append(std::string_view bytes, std::size_t head_bytes = end_bytes) {
    total.count += bytes.size();
    head.append(bytes.substr(0, head_bytes - head.size()));
    tail.append(bytes.substr(bytes.size() - std::min(bytes.size(), end_bytes)));
    tail.erase(0, tail.size() - std::min(tail.size(), end_bytes));
  }
  bool whole() const { return total.count == head.size(); }
};

}  // namespace judged
