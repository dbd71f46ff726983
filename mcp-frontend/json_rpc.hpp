#pragma once

#include <stdexcept>
#include <string>

#include "base/json.hpp"
#include "mcp-frontend/revision.hpp"

// JSON-RPC 2.0's envelopes, as MCP restricts them.
namespace judged::mcp::rpc {

enum class Code {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  internal_error = -32603,
  header_mismatch = -32020,
  unsupported_version = -32022,
};

struct Error : std::runtime_error {
  Error(Code error_code, const std::string& message, Json error_data = nullptr)
      : std::runtime_error{message}, code{error_code}, data(std::move(error_data)) {}
  Code code;
  Json data;
};

inline Json parse(std::string_view text) {
  try {
    return parse_json(text, max_request_values);
  } catch (const BadJson& error) {
    throw Error{Code::parse_error, std::string{"The message is not acceptable JSON: "} + error.what()};
  }
}

// Null if `object` has no such member, or is no object.
inline const Json& member(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

// Progress tokens take the same values. Each answer repeats them, hence the limit.
inline bool is_id(const Json& value) {
  return value.is_string() ? value.get_ref<const std::string&>().size() <= (64U << 10U)
                           : value.is_number_integer();
}

// Null unless it is an id.
inline Json id_at(const Json& object, const char* key) {
  return is_id(member(object, key)) ? member(object, key) : Json{};
}

inline bool is_notification(const Json& message) {
  return member(message, "method").is_string() && !message.contains("id");
}

inline bool is_response(const Json& message) {
  return !message.contains("method") && (message.contains("result") || message.contains("error"));
}

inline void check_request(const Json& message) {
  if (member(message, "jsonrpc") != "2.0" || !member(message, "method").is_string() ||
      !is_id(member(message, "id"))) {
    throw Error{
        Code::invalid_request,
        R"(A request is an object with "jsonrpc": "2.0", a string "method" and a string or integer "id" of at most 64 KiB.)"};
  }
  if (const Json& params = member(message, "params"); !params.is_null() && !params.is_object()) {
    throw Error{Code::invalid_params, "params must be an object."};
  }
}

inline Json notification(const char* method, Json params) {
  return {{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}};
}

inline Json success(const Json& id, Json result) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}};
}

inline Json failure(const Json& id, const Error& error, Revision revision) {
  Json response{{"jsonrpc", "2.0"}, {"error", {{"code", error.code}, {"message", error.what()}}}};
  if (!error.data.is_null()) response["error"]["data"] = error.data;
  if (is_id(id)) {
    response["id"] = id;
  } else if (!omits_unreadable_ids(revision)) {
    response["id"] = nullptr;
  }
  return response;
}

}  // namespace judged::mcp::rpc
