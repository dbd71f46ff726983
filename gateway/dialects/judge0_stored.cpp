// The routes that read and delete submissions.
#include <algorithm>

#include "base/digest.hpp"
#include "base/json_size.hpp"
#include "base/number.hpp"
#include "gateway/dialects/judge0_codec.hpp"
#include "gateway/dialects/judge0_request.hpp"
#include "gateway/dialects/judge0_routes.hpp"

namespace judged::gateway::judge0 {
namespace {

constexpr int default_page_size = 20;
constexpr int max_page_size = 1000;
constexpr std::size_t max_list_bytes = 256U << 20U;

void require_user_token(const ApiCall& call, const Json& parameters) {
  const std::string header = call.exchange.request.header("x-auth-user");
  const std::string token = header.empty() ? parameter(parameters, "X-Auth-User") : header;
  if (!call.services.judge0.user_token_hashes.contains(sha256(token))) throw http::Rejection{403, ""};
}

JobStatus find_submission(JobStore& store, const std::string& token) {
  std::optional<JobStatus> job = store.status(judge0_id_prefix + token);
  if (!job) not_found();
  return std::move(*job);
}

http::Response reply_in_utf8(const Json& reply, const std::string& subject) {
  std::optional<std::string> text = as_utf8(reply);
  if (!text) refuse(not_utf8_message(subject));
  return json_response(200, std::move(*text));
}

// With null for each that is not there.
Json show_all(JobStore& store, const Words& job_ids, const View& view) {
  Json shown = Json::array();
  std::size_t bytes = 0;
  for (const std::string& id : job_ids) {
    const std::optional<JobStatus> job = store.status(id);
    shown.push_back(job ? show(*job, view) : Json{});
    if ((bytes += string_bytes_in(shown.back())) > max_list_bytes && shown.size() > 1)
      refuse("these submissions are larger than 256 MiB together: ask for fewer, or for fewer fields");
  }
  return shown;
}

http::Response show_one(const ApiCall& call, const Json& parameters) {
  const View view = read_view(parameters);
  return reply_in_utf8(show(find_submission(call.services.store, call.wildcards[0]), view),
                       "this submission");
}

http::Response show_batch(const ApiCall& call, const Json& parameters) {
  const View view = read_view(parameters);
  const std::string header = call.exchange.request.header("tokens");
  Words ids = split(header.empty() ? parameter(parameters, "tokens") : header, ", ");
  check_batch_size(ids.size());
  for (std::string& id : ids) id.insert(0, judge0_id_prefix);
  return reply_in_utf8({{"submissions", show_all(call.services.store, ids, view)}},
                       "one or more submissions");
}

std::size_t read_page_number(const Json& parameters, const std::string& name, int otherwise) {
  if (!parameters.contains(name)) return static_cast<std::size_t>(otherwise);
  const std::string text = parameter(parameters, name);
  const std::optional<int> number = parse_number<int>(text);
  if (!number || *number < 1) refuse("invalid " + name + ": " + text);
  return static_cast<std::size_t>(*number);
}

http::Response show_page(const ApiCall& call, const Json& parameters) {
  require_user_token(call, parameters);
  const View view = read_view(parameters);
  const std::size_t page = read_page_number(parameters, "page", 1);
  const std::size_t size = read_page_number(parameters, "per_page", default_page_size);
  if (size > max_page_size) refuse("invalid per_page: " + std::to_string(size) + " (maximum is 1000)");
  const JobPage found = call.services.store.submissions((page - 1) * size, size);
  Json shown = show_all(call.services.store, found.ids, view);
  std::erase(shown.get_ref<Json::array_t&>(), Json{});
  const std::size_t pages = std::max<std::size_t>(1, (found.total + size - 1) / size);
  const Json meta{{"current_page", page},
                  {"next_page", page < pages ? Json(page + 1) : Json{}},
                  {"prev_page", page > 1 ? Json(page - 1) : Json{}},
                  {"total_pages", pages},
                  {"total_count", found.total}};
  return reply_in_utf8({{"submissions", std::move(shown)}, {"meta", meta}}, "one or more submissions");
}

http::Response delete_one(const ApiCall& call, const Json& parameters) {
  require_user_token(call, parameters);
  const View view{.fields = read_view(parameters).fields, .in_base64 = true};
  if (!call.services.judge0.may_delete) refuse("delete not allowed");
  const JobStatus job = find_submission(call.services.store, call.wildcards[0]);
  if (job.result.empty()) {
    const Json status = show(job, {{"status"}}).at("status");
    refuse("submission cannot be deleted because its status is " + to_text(status.at("id")) + " (" +
           status.at("description").get<std::string>() + ")");
  }
  call.services.store.remove(judge0_id_prefix + call.wildcards[0], JobStage::finished);
  return json_response(200, to_text(show(job, view)));
}

http::Response authorize(const ApiCall& call, const Json& parameters) {
  require_user_token(call, parameters);
  return {};
}

template <http::Response (*reply)(const ApiCall&, const Json&)>
http::Task<http::Response> looking_up(ApiCall& call) {
  co_return co_await call.exchange.off_loop(
      call.pools.lookups, [&] { return reply(call, read_parameters(call.exchange.request)); });
}

http::Task<http::Response> authenticate(ApiCall& /*call*/) { co_return http::Response{}; }

}  // namespace

std::vector<Route> stored_routes() {
  return {
      {"GET", "/submissions", looking_up<show_page>},  {"GET", "/submissions/batch", looking_up<show_batch>},
      {"GET", "/submissions/*", looking_up<show_one>}, {"DELETE", "/submissions/*", looking_up<delete_one>},
      {"POST", "/authenticate", authenticate},         {"POST", "/authorize", looking_up<authorize>}};
}

}  // namespace judged::gateway::judge0
