#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include "base/text.hpp"

namespace judged::http {

using Clock = std::chrono::steady_clock;

// Received names are in lower case, and the values of a repeated header are joined with commas.
using Headers = std::map<std::string, std::string>;

struct RequestHead {
  std::string method;
  std::string target;
  Headers headers;

  std::string path() const { return target.substr(0, target.find('?')); }

  // The decoded value of a parameter of the query. Link judged_http for this one.
  std::optional<std::string> query(const std::string& name) const;

  // Empty if absent.
  std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }

  std::string bearer_token() const {
    const std::string scheme = "bearer ";
    const std::string value = header("authorization");
    return lower_case(value).starts_with(scheme) ? std::string{trim(value.substr(scheme.size()))} : "";
  }
};

struct Response {
  int status{200};
  Headers headers;
  std::string body;
};

// The peer could not be reached, went away or did not speak HTTP.
struct NetworkError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct TimedOut : NetworkError {
  TimedOut() : NetworkError{"it did not answer in time"} {}
};

// A request that is answered with an error. The message names the cause and the remedy.
struct Rejection : std::runtime_error {
  Rejection(int status_code, const std::string& message, Headers extra = {})
      : std::runtime_error{message}, status{status_code}, headers{std::move(extra)} {}
  int status;
  Headers headers;
  std::string field;  // of the body, if one is at fault
};

// Such as "Bad Request".
std::string reason_phrase(int status);

}  // namespace judged::http
