#include "gateway/dialects/judge0_routes.hpp"

#include <algorithm>

#include "gateway/dialects/judge0_request.hpp"

namespace judged::gateway::judge0 {

View read_view(const Json& parameters) {
  View view{.fields = split(parameter(parameters, "fields"), ", "),
            .in_base64 = parameter(parameters, "base64_encoded") == "true"};
  const bool wants_all = std::erase(view.fields, "*") > 0;
  Words invalid;
  std::ranges::copy_if(view.fields, std::back_inserter(invalid),
                       [](const std::string& name) { return std::ranges::count(all_fields(), name) == 0; });
  if (!invalid.empty()) refuse("invalid fields: [" + join(invalid) + "]");
  if (wants_all) view.fields = all_fields();
  if (view.fields.empty()) view.fields = default_fields();
  return view;
}

void check_batch_size(std::size_t size) {
  if (size == 0) refuse("there should be at least one submission in a batch");
  if (size > max_batch_size)
    refuse("number of submissions in a batch should be less than or equal to " +
           std::to_string(max_batch_size));
}

std::optional<std::string> as_utf8(const Json& reply) try {
  return reply.dump();
} catch (const Json::type_error&) {
  return std::nullopt;
}

std::string not_utf8_message(const std::string& subject) {
  return "some attributes for " + subject +
         " cannot be converted to UTF-8, use base64_encoded=true query parameter";
}

}  // namespace judged::gateway::judge0
