#include "judged/graders/functions/frames.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/json.hpp"
#include "base/raw_json.hpp"

namespace judged::functions {
namespace {

// The SDK allows values 400 levels, and a frame adds its own.
constexpr std::size_t max_frame_depth = 410;
// Python reads an integer in quadratic time.
constexpr std::size_t max_digits = 100'000;
constexpr std::size_t max_id_bytes = 128;
constexpr std::size_t max_frame_members = 100;

}  // namespace

std::optional<Frame> Frame::parse(std::string_view line) {
  try {
    Frame frame;
    frame.line_ = line;
    raw_json::for_each_member(line, [&](std::string_view key, std::string_view value) {
      frame.members_[raw_json::unquoted(key)] = value;
      if (frame.members_.size() > max_frame_members) throw raw_json::Malformed{"too many members"};
    });
    frame.type_ = raw_json::unquoted(frame.member("type", '"', ""));
    return frame;
  } catch (const raw_json::Malformed&) {
    return std::nullopt;
  }
}

std::string_view Frame::member(const std::string& key, char first, std::string_view otherwise) const {
  const auto found = members_.find(key);
  return found != members_.end() && found->second.starts_with(first) ? found->second : otherwise;
}

std::string_view Frame::id() const {
  const std::string_view id = member("id", '"', "");
  const auto plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '\\'; };
  return id.size() <= max_id_bytes && std::ranges::all_of(id, plain) ? id : "";
}

std::string_view Frame::value() const {
  const auto found = members_.find("value");
  return found == members_.end() ? "null" : found->second;
}

std::optional<Micros> Frame::timeout() const {
  const auto found = members_.find("timeout_ms");
  double milliseconds = 0;
  if (found != members_.end()) std::from_chars(found->second.begin(), found->second.end(), milliseconds);
  if (!(milliseconds >= 1)) return std::nullopt;
  return from_seconds(std::min(milliseconds / 1000, 86400.0));
}

std::string Frame::excess() const {
  const Shape shape = shape_of(line_);
  if (shape.depth > max_frame_depth) return "the value is nested too deeply";
  if (shape.longest_number > max_digits) return fmt::format("a number has more than {} digits", max_digits);
  return "";
}

std::string Frame::as_reply(std::string_view id) const {
  if (const std::string fault = excess(); !fault.empty()) return error_frame(id, "Rejected", fault);
  if (type_ == "result") return result_frame(id, value());
  return fmt::format(R"({{"id":{},"type":"error","code":{},"message":{},"trace":{}}})", id,
                     member("code", '"', R"("Exception")"), member("message", '"', R"("")"),
                     member("trace", '"', R"("")"));
}

std::string result_frame(std::string_view id, std::string_view value) {
  return fmt::format(R"({{"id":{},"type":"result","value":{}}})", id, value);
}

std::string error_frame(std::string_view id, std::string_view code, std::string_view message) {
  return fmt::format(R"({{"id":{},"type":"error","code":"{}","message":{}}})", id, code, to_text(message));
}

Shape shape_of(std::string_view json) {
  Shape shape;
  std::size_t depth = 0;
  std::size_t digits = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char byte = json[at];
    if (byte == '"') in_string = !in_string;
    if (in_string) {
      if (byte == '\\') ++at;
      continue;
    }
    if (byte == '[' || byte == '{') shape.depth = std::max(shape.depth, ++depth);
    if ((byte == ']' || byte == '}') && depth > 0) --depth;
    digits = byte >= '0' && byte <= '9' ? digits + 1 : 0;
    shape.longest_number = std::max(shape.longest_number, digits);
  }
  return shape;
}

}  // namespace judged::functions
