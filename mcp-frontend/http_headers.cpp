#include "mcp-frontend/http_headers.hpp"

#include <algorithm>

#include "base/base64.hpp"
#include "http/address.hpp"
#include "mcp-frontend/stateless_meta.hpp"

namespace judged::mcp {
namespace {

using rpc::member;

std::optional<std::string> decoded_header(const std::string& value) {
  const std::string_view opening = "=?base64?";
  const std::string_view closing = "?=";
  const std::size_t wrapping = opening.size() + closing.size();
  if (value.size() < wrapping || !value.starts_with(opening) || !value.ends_with(closing)) return value;
  return decode_base64(value.substr(opening.size(), value.size() - wrapping));
}

void require_header(const std::string& name, const std::optional<std::string>& given, const Json& wanted) {
  if (given && !given->empty() && wanted == *given) return;
  throw rpc::Error{
      rpc::Code::header_mismatch,
      "The header " + name + " must be present and equal the body's " +
          (wanted.is_string() ? in_quotes(wanted.get_ref<const std::string&>()) : wanted.type_name()) + "."};
}

void check_stateless_headers(const http::RequestHead& request, const Json& message) {
  rpc::check_request(message);
  const Json& params = member(message, "params");
  const Json& version = stateless_version(member(params, "_meta"));
  require_header("MCP-Protocol-Version", request.header("mcp-protocol-version"), version);
  require_stateless_version(version);
  require_header("Mcp-Method", request.header("mcp-method"), member(message, "method"));
  if (member(message, "method") == "tools/call")
    require_header("Mcp-Name", decoded_header(request.header("mcp-name")), member(params, "name"));
}

}  // namespace

void require_local_sender(const http::RequestHead& request) {
  const std::string origin = request.header("origin");
  if (http::is_local_host_header(request.header("host")) && (origin.empty() || http::is_local_origin(origin)))
    return;
  throw http::Rejection{403, "The Host and Origin headers must name localhost or a loopback address."};
}

Revision revision_of(const http::RequestHead& request, const Json& message) {
  const std::string named = request.header("mcp-protocol-version");
  const auto index = std::ranges::find(revision_names, named) - revision_names.begin();
  const Revision revision = named.empty() ? Revision::v2025_03_26 : static_cast<Revision>(index);
  if (revision < stateless && !is_stateless(message)) return revision;
  if (rpc::is_notification(message) || rpc::is_response(message)) {
    if (revision > stateless) require_stateless_version(named);
  } else {
    check_stateless_headers(request, message);
  }
  return stateless;
}

}  // namespace judged::mcp
