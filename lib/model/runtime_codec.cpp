#include "base/fields.hpp"
#include "model/codec.hpp"

namespace judged {

std::map<std::string, ApiListing> read_api_listings(const Fields& apis) {
  std::map<std::string, ApiListing> listings;
  for (const std::string& api : apis.keys()) {
    const Fields fields = apis.section(api);
    const ApiListing& listing = listings[api] = {
        fields.words("names").value_or(Words{}), fields.words("aliases").value_or(Words{}),
        fields.text("title").value_or(""), fields.text("source").value_or(""), fields.words("options")};
    if (listing.names.empty()) fields.reject("names", "a list of at least one name or id");
    fields.refuse_unknown();
  }
  return listings;
}

Json encode_runtime(const Runtime& runtime) {
  Json apis = Json::object();
  for (const auto& [api, listing] : runtime.apis) {
    apis[api] = {{"names", listing.names},
                 {"aliases", listing.aliases},
                 {"title", listing.title},
                 {"source", listing.source_name}};
    if (listing.options) apis[api]["options"] = *listing.options;
  }
  return {{"id", runtime.id},
          {"version", runtime.version},
          {"source", runtime.source_name},
          {"is_compiled", runtime.is_compiled},
          {"takes_options", runtime.takes_options},
          {"default_options", runtime.default_options},
          {"linked_extensions", runtime.linked_extensions},
          {"reserved_paths", runtime.reserved_paths},
          {"compile_command", runtime.compile_command},
          {"run_command", runtime.run_command},
          {"apis", std::move(apis)}};
}

Runtime decode_runtime(const Json& fields) {
  return {.id = fields.at("id"),
          .version = fields.at("version"),
          .source_name = fields.at("source"),
          .is_compiled = fields.at("is_compiled"),
          .takes_options = fields.at("takes_options"),
          .default_options = fields.at("default_options"),
          .linked_extensions = fields.at("linked_extensions"),
          .reserved_paths = fields.at("reserved_paths"),
          .compile_command = fields.at("compile_command"),
          .run_command = fields.at("run_command"),
          .apis = read_api_listings(Fields{fields.at("apis")})};
}

}  // namespace judged
