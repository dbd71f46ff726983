#include "gateway/jobs/request_fields.hpp"

#include <algorithm>
#include <cmath>

#include "http/message.hpp"
#include "http/url.hpp"

namespace judged::gateway {

Json parse_request(std::string_view text) {
  try {
    Json request = parse_json(text, max_request_values);
    if (request.is_object()) return request;
  } catch (const BadJson& fault) {
    throw http::Rejection{400, std::string{"The body is not acceptable JSON in UTF-8: "} + fault.what()};
  }
  throw http::Rejection{400, "The body must be a JSON object."};
}

const Json& RequestFields::value(const std::string& key) const {
  static const Json absent;
  const auto found = object_->find(key);
  return found == object_->end() ? absent : *found;
}

RequestFields RequestFields::section(const std::string& key) const {
  if (!value(key).is_object()) reject(key, "an object");
  return RequestFields{value(key), prefix_ + key + "."};
}

std::vector<RequestFields> RequestFields::sections(const std::string& key, std::size_t most) const {
  const Json& items = value(key);
  if (!items.is_array() || items.empty() || items.size() > most ||
      !std::ranges::all_of(items, &Json::is_object))
    reject(key, "a list of 1 to " + std::to_string(most) + " objects");
  std::vector<RequestFields> found;
  for (const Json& item : items)
    found.emplace_back(item, prefix_ + key + "[" + std::to_string(found.size()) + "].");
  return found;
}

std::string_view RequestFields::text(const std::string& key, std::size_t max_bytes) const {
  const auto* found = value(key).get_ptr<const std::string*>();
  if (found == nullptr || found->size() > max_bytes)
    reject(key, "a string of at most " + std::to_string(max_bytes) + " bytes");
  return *found;
}

std::string RequestFields::name(const std::string& key) const {
  const std::string_view found = text(key, 200);
  if (found.empty()) reject(key, "a string that is not empty");
  return std::string{found};
}

std::string RequestFields::source(const std::string& key) const {
  constexpr std::ptrdiff_t max_characters = 65536;
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  const auto* found = value(key).get_ptr<const std::string*>();
  if (found == nullptr || found->empty() || std::ranges::count_if(*found, starts_character) > max_characters)
    reject(key, "a string of 1 to 65536 characters");
  return *found;
}

std::string RequestFields::url(const std::string& key) const {
  if (!value(key).is_string()) reject(key, "an http or https URL");
  const auto& found = value(key).get_ref<const std::string&>();
  try {
    http::Url::parse(found);
  } catch (const std::invalid_argument& fault) {
    throw http::Rejection{400, prefix_ + key + " " + fault.what() + "."};
  }
  return found;
}

std::int64_t RequestFields::number(const std::string& key, std::int64_t least, std::int64_t most) const {
  const Json& found = value(key);
  if (!found.is_number() || found.get<double>() < static_cast<double>(least) ||
      found.get<double>() > static_cast<double>(most))
    reject(key, "a number from " + std::to_string(least) + " to " + std::to_string(most));
  return std::llround(found.get<double>());
}

std::string RequestFields::choice(const std::string& key, const std::vector<std::string>& choices) const {
  for (const std::string& one : choices) {
    if (value(key) == one) return one;
  }
  reject(key, join(choices, " or "));
}

std::string RequestFields::optional_choice(const std::string& key,
                                           const std::vector<std::string>& choices) const {
  return has(key) ? choice(key, choices) : choices.front();
}

bool RequestFields::flag(const std::string& key) const {
  if (has(key) && !value(key).is_boolean()) reject(key, "true or false");
  return value(key) == true;
}

std::string RequestFields::callback_url(const std::string& event) const {
  if (!has("callback")) return "";
  const RequestFields callback = section("callback");
  return callback.has(event) ? callback.url(event) : "";
}

void RequestFields::reject(const std::string& key, const std::string& wanted) const {
  throw http::Rejection{400,
                        prefix_ + key + (has(key) ? " must be " : " is missing. It must be ") + wanted + "."};
}

}  // namespace judged::gateway
