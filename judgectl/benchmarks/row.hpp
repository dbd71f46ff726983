#pragma once

#include "base/number.hpp"
#include "base/raw_json.hpp"
#include "base/text.hpp"

namespace judged::ctl {

// What is wrong with a row. Whoever knows the file adds the place.
using BadRow = raw_json::Malformed;

// Values as JSON, by their keys.
using RawFields = std::map<std::string, std::string>;

// Within JSON, a line end can only be space between values.
inline std::string on_one_line(std::string_view value) {
  std::string line{value};
  std::erase_if(line, [](char byte) { return byte == '\n' || byte == '\r'; });
  return line;
}

// A string's content, or else the value as it is written: for ids, and for JSON that exports put in strings.
inline std::string unwrapped(std::string_view value) {
  return value.starts_with('"') ? raw_json::unquoted(value) : std::string{value};
}

// One JSON object of a benchmark's file, whose text must outlast it. A null counts as absent.
class Row {
 public:
  explicit Row(std::string_view object) : members_{raw_json::members(object)} {
    std::erase_if(members_, [](const auto& member) { return member.second == "null"; });
  }

  const auto& members() const { return members_; }
  bool has(const std::string& key) const { return members_.contains(key); }

  std::string_view raw(const std::string& key) const {
    if (!has(key)) throw BadRow{in_quotes(key) + " is missing"};
    return members_.at(key);
  }

  std::string text(const std::string& key) const {
    if (!raw(key).starts_with('"')) throw BadRow{in_quotes(key) + " must be a string"};
    return raw_json::unquoted(raw(key));
  }
  std::string text_or_empty(const std::string& key) const { return has(key) ? text(key) : ""; }

  std::vector<std::string> texts(const std::string& key) const {
    if (!raw(key).starts_with('[')) throw BadRow{in_quotes(key) + " must be a list of strings"};
    std::vector<std::string> all;
    for (const std::string_view item : raw_json::items(raw(key))) all.push_back(raw_json::unquoted(item));
    return all;
  }

  std::string unwrapped(const std::string& key) const { return ctl::unwrapped(raw(key)); }

  // 0 if it is absent.
  double number(const std::string& key) const {
    const auto value = has(key) ? parse_decimal(unwrapped(key)) : 0;
    if (!value || *value < 0) throw BadRow{in_quotes(key) + " must be a number, and not a negative one"};
    return *value;
  }

 private:
  std::map<std::string, std::string_view> members_;
};

}  // namespace judged::ctl
