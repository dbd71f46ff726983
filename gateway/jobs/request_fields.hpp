#pragma once

#include <optional>
#include <vector>

#include "base/json.hpp"

namespace judged::gateway {

// Throws an http::Rejection unless `text` is a JSON object.
Json parse_request(std::string_view text);

// Reads one object of a job's request, which it borrows. Null means absent. A value that does not fit throws
// an http::Rejection that names it.
class RequestFields {
 public:
  explicit RequestFields(const Json& object, std::string prefix = "")
      : object_{&object}, prefix_{std::move(prefix)} {}

  const Json& value(const std::string& key) const;
  bool has(const std::string& key) const { return !value(key).is_null(); }

  // Each of these wants the key to be there.
  RequestFields section(const std::string& key) const;
  std::vector<RequestFields> sections(const std::string& key, std::size_t most) const;
  std::string_view text(const std::string& key, std::size_t max_bytes) const;
  std::string name(const std::string& key) const;
  std::string source(const std::string& key) const;
  std::string url(const std::string& key) const;
  std::int64_t number(const std::string& key, std::int64_t least, std::int64_t most) const;
  std::int64_t milliseconds(const std::string& key) const { return number(key, 1, 30'000); }
  std::int64_t megabytes(const std::string& key) const { return number(key, 16, 2048); }
  std::string choice(const std::string& key, const std::vector<std::string>& choices) const;

  // If absent: the first choice, false, and "".
  std::string optional_choice(const std::string& key, const std::vector<std::string>& choices) const;
  bool flag(const std::string& key) const;
  std::string callback_url(const std::string& event) const;

  [[noreturn]] void reject(const std::string& key, const std::string& wanted) const;

 private:
  const Json* object_;
  std::string prefix_;
};

// The daemon's id for a language as Botzone names it.
inline std::string runtime_id(const std::string& language) {
  return language == "python" ? "python3" : language;
}

}  // namespace judged::gateway
