#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// Takes JSON apart without converting it. Python writes what a JSON library rounds or refuses: integers of
// any length, Infinity, and lone surrogates. Each function looks at one level only.
namespace judged::raw_json {

struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Of the value with which `text` starts; nothing if an array, object or string has not ended yet.
std::optional<std::size_t> value_length(std::string_view text);

// These two hold nothing, and throw when they come to a fault.
void for_each_item(std::string_view array, const std::function<void(std::string_view item)>& visit);
void for_each_member(std::string_view object,
                     const std::function<void(std::string_view quoted_key, std::string_view value)>& visit);

// These two hold little until the whole level has passed.
std::vector<std::string_view> items(std::string_view array);
std::map<std::string, std::string_view> members(std::string_view object);
// For an object that may have very many others.
std::map<std::string, std::string_view> members_among(std::string_view object,
                                                      std::initializer_list<std::string_view> keys);

std::string unquoted(std::string_view string);

}  // namespace judged::raw_json
