// A request's parameters, from its query and its body.
#include <boost/url/pct_string_view.hpp>

#include "gateway/dialects/judge0_request.hpp"
#include "gateway/jobs/job_fields.hpp"

namespace judged::gateway::judge0 {
namespace {

std::string percent_decoded(std::string_view text) {
  const auto encoded = boost::urls::make_pct_string_view(text);
  if (!encoded) throw BadValue{"a form or query has a % without two hexadecimal digits: write it as %25"};
  boost::urls::encoding_opts as_in_forms;
  as_in_forms.space_as_plus = true;
  return encoded->decode(as_in_forms);
}

// Not parse_query(), which refuses the spaces and quotes that `curl -d` sends as they are.
void add_form(Json& parameters, std::string_view form) {
  constexpr std::ptrdiff_t max_pairs = 1000;
  if (std::ranges::count(form, '&') >= max_pairs) throw BadValue{"a form or query may have 1000 parameters"};
  for (const std::string_view pair : split(form, "&")) {
    const std::string_view name = pair.substr(0, pair.find('='));
    parameters[percent_decoded(name)] = percent_decoded(pair.substr(std::min(name.size() + 1, pair.size())));
  }
}

}  // namespace

Json read_parameters(const http::RequestHead& request, std::string_view body) {
  const std::string type = lower_case(request.header("content-type"));
  // curl calls JSON a form unless it is told otherwise.
  const bool looks_like_json = trim(body).starts_with('{');
  Json parameters = Json::object();
  if (!looks_like_json && type.starts_with("multipart/"))
    throw BadValue{"multipart forms are not read: send JSON, or application/x-www-form-urlencoded"};
  if (!looks_like_json && type.starts_with("application/x-www-form-urlencoded")) {
    add_form(parameters, body);
  } else if (!trim(body).empty()) {
    parameters = parse_request(body);
  }
  if (const std::size_t mark = request.target.find('?'); mark != std::string::npos)
    add_form(parameters, std::string_view{request.target}.substr(mark + 1));
  return parameters;
}

std::string parameter(const Json& parameters, const std::string& name) {
  const auto found = parameters.find(name);
  return found != parameters.end() && found->is_string() ? found->get<std::string>() : "";
}

}  // namespace judged::gateway::judge0
