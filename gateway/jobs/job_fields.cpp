#include "gateway/jobs/job_fields.hpp"

#include <algorithm>
#include <cmath>

#include "http/url.hpp"

namespace judged::gateway {

std::ptrdiff_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

Json parse_request(std::string_view text, std::size_t max_values) try {
  Json request = parse_json(text, max_values);
  if (!request.is_object()) throw BadValue{"The body must be a JSON object"};
  return request;
} catch (const BadJson& fault) {
  throw BadValue{std::string{"The body is not acceptable JSON in UTF-8: "} + fault.what()};
}

std::string read_name(const Fields& fields, const std::string& key) {
  const std::string_view name = fields.required_view(key, 200);
  if (name.empty()) fields.reject(key, "a string that is not empty");
  return std::string{name};
}

std::string read_source(const Fields& fields, const std::string& key) {
  constexpr std::ptrdiff_t max_characters = 65536;
  const auto* found = fields.value(key).get_ptr<const std::string*>();
  if (found == nullptr || found->empty() || count_characters(*found) > max_characters)
    fields.reject(key, "a string of 1 to 65536 characters");
  return *found;
}

std::string read_url(const Fields& fields, const std::string& key) try {
  const auto* url = fields.value(key).get_ptr<const std::string*>();
  if (url == nullptr) fields.reject(key, "an http or https URL");
  http::Url::parse(*url);
  return *url;
} catch (const std::invalid_argument& fault) {
  throw BadValue{fields.path_of(key) + " " + fault.what()};
}

std::string read_callback_url(const Fields& request, const std::string& event) {
  const Fields callback = request.section("callback");
  return callback.has(event) ? read_url(callback, event) : "";
}

std::chrono::milliseconds read_time_limit(const Fields& fields, const std::string& key, double most_ms) {
  return std::chrono::milliseconds{std::llround(fields.required_number(key, 1, most_ms))};
}

Bytes read_memory_limit(const Fields& fields, const std::string& key, double most_mb) {
  return mebibytes(static_cast<std::uint64_t>(std::llround(fields.required_number(key, 16, most_mb))));
}

GivenTest read_test(const Fields& test, std::size_t max_bytes, TestBytes wanted) {
  const std::string_view input = test.required_view("input", max_bytes);
  const std::string_view answer = test.required_view("expectedOutput", max_bytes);
  return wanted == TestBytes::copy ? GivenTest{std::string{input}, std::string{answer}} : GivenTest{};
}

}  // namespace judged::gateway
