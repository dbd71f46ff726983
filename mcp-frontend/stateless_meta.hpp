#pragma once

#include "base/text.hpp"
#include "mcp-frontend/json_rpc.hpp"

// What each request of the stateless revision says about itself.
namespace judged::mcp {

inline constexpr const char* version_key = "io.modelcontextprotocol/protocolVersion";
inline constexpr const char* capabilities_key = "io.modelcontextprotocol/clientCapabilities";

// Decided for each request: some clients discover first and then shake hands all the same.
inline bool is_stateless(const Json& request) {
  return rpc::member(request, "method") == "server/discover" ||
         rpc::member(rpc::member(request, "params"), "_meta").contains(version_key);
}

// Throws unless `meta` has both of its keys.
inline const Json& stateless_version(const Json& meta) {
  const Json& version = rpc::member(meta, version_key);
  if (version.is_string() && rpc::member(meta, capabilities_key).is_object()) return version;
  throw rpc::Error{rpc::Code::invalid_params, std::string{"params._meta needs the string "} + version_key +
                                                  " and the object " + capabilities_key + "."};
}

inline void require_stateless_version(const Json& version) {
  if (version == name_of(stateless)) return;
  throw rpc::Error{
      rpc::Code::unsupported_version,
      std::string{"Unsupported protocol version. Use "} + name_of(stateless) +
          " here, or send initialize for an earlier one.",
      {{"supported", revision_names}, {"requested", head(version.get_ref<const std::string&>(), 200)}}};
}

}  // namespace judged::mcp
