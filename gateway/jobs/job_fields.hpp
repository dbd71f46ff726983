#pragma once

#include "base/fields.hpp"
#include "base/json.hpp"
#include "model/job.hpp"

// The kinds of value that the gateway's jobs share. Each function throws BadValue.
namespace judged::gateway {

inline constexpr std::size_t max_request_bytes = 110U << 20U;

// Of UTF-8. Outside APIs state their limits in characters.
std::ptrdiff_t count_characters(std::string_view text);

// An object, to be read with strict typing.
Json parse_request(std::string_view text, std::size_t max_values = max_request_values);

std::string read_name(const Fields& fields, const std::string& key);
std::string read_source(const Fields& fields, const std::string& key);
std::string read_url(const Fields& fields, const std::string& key);
// Empty if there is none.
std::string read_callback_url(const Fields& request, const std::string& event);
std::chrono::milliseconds read_time_limit(const Fields& fields, const std::string& key,
                                          double most_ms = 30'000);
Bytes read_memory_limit(const Fields& fields, const std::string& key, double most_mb = 2048);

// A request that is only checked needs no copy of its tests, which may have 100 MB.
enum class TestBytes { check, copy };
GivenTest read_test(const Fields& test, std::size_t max_bytes, TestBytes wanted);

// Those of a job that names none. Nothing stands for the runtime's own.
inline std::optional<Words> usual_options(const std::string& runtime) {
  return runtime == "cpp" ? std::optional{split("-O2 -std=c++17 -DONLINE_JUDGE -static")} : std::nullopt;
}

// The daemon's id for a language as Botzone names it.
inline std::string runtime_id(const std::string& language) {
  return language == "python" ? "python3" : language;
}

}  // namespace judged::gateway
