#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"

// What the two sides say to each other. Values are passed on as text, so keys keep their order and integers
// their digits.
namespace judged::functions {

using Clock = std::chrono::steady_clock;

inline constexpr std::size_t max_frame_bytes = 1U << 20U;

// A view of a line, of which only the outline has been checked.
class Frame {
 public:
  // Nothing unless it is an object with a `type`.
  static std::optional<Frame> parse(std::string_view line);

  const std::string& type() const { return type_; }
  // As JSON text. Empty unless it is a short, plain string.
  std::string_view id() const;
  // A member as JSON text, or `otherwise` if it is missing or does not start with `first`.
  std::string_view member(const std::string& key, char first, std::string_view otherwise) const;
  std::string_view value() const;
  std::optional<Micros> timeout() const;
  // Why its values would cost the other side's parser too much, or "".
  std::string excess() const;

  // This result or error, for the side that knows its request by `id`.
  std::string as_reply(std::string_view id) const;

 private:
  std::string_view line_;
  std::string type_;
  std::map<std::string, std::string_view> members_;
};

// Every frame that the daemon writes starts with its id, so a side can refuse one that it cannot read.
std::string result_frame(std::string_view id, std::string_view value);
std::string error_frame(std::string_view id, std::string_view code, std::string_view message);

struct Shape {
  std::size_t depth{};
  std::size_t longest_number{};
};
Shape shape_of(std::string_view json);

}  // namespace judged::functions
