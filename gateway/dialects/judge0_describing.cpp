// The routes by which a Judge0 server describes itself.
#include <fmt/core.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "base/file.hpp"
#include "base/number.hpp"
#include "gateway/api/waiting.hpp"
#include "gateway/dialects/judge0_job.hpp"
#include "gateway/dialects/judge0_offer.hpp"
#include "gateway/dialects/judge0_routes.hpp"
#include "http/client.hpp"

namespace judged::gateway::judge0 {
namespace {

Json list_languages(const ApiCall& /*call*/, const Offer& offer) {
  Json all = Json::array();
  for (const OfferedLanguage& each : offer.languages)
    all.push_back({{"id", each.language.id}, {"name", each.language.name}});
  return all;
}

Json list_all_languages(const ApiCall& call, const Offer& offer) {
  Json all = list_languages(call, offer);
  for (Json& language : all) language["is_archived"] = false;
  return all;
}

Json describe_language(const ApiCall& call, const Offer& offer) {
  const OfferedLanguage* found = offer.find(parse_number<int>(call.wildcards[0]).value_or(0));
  if (found == nullptr) not_found();
  const auto& [language, runtime] = *found;
  // %s stands for the caller's options.
  const std::string options{trim(join(language.options.value_or(Words{}), " ") + " %s")};
  const std::string compile = replace_all(join(runtime->compile_command, " "), "{options}", options);
  return {{"id", language.id},
          {"name", language.name},
          {"is_archived", false},
          {"source_file", language.source_file},
          {"compile_cmd", runtime->is_compiled ? Json(compile) : Json{}},
          {"run_cmd", join(runtime->run_command, " ")}};
}

Json describe_config(const ApiCall& call, const Offer& offer) {
  Json config{{"enable_submission_delete", call.services.judge0.may_delete},
              {"allowed_languages_for_compile_options", Json::array()},
              {"callbacks_max_tries", 1 + callback_retries},
              {"callbacks_timeout", to_seconds(http::Post{}.timeout)},
              {"submission_cache_duration", 0.0},
              {"max_queue_size", call.services.limits.queued_jobs},
              {"max_extract_size", to_kibibytes(max_zipped_file)},
              {"max_submission_batch_size", max_batch_size}};
  for (const std::string& name : split("wait_result compiler_options command_line_arguments callbacks "
                                       "additional_files batched_submissions"))
    config["enable_" + name] = true;
  for (const char* name : {"maintenance_mode", "use_docs_as_homepage", "allow_enable_network"})
    config[name] = false;
  for (const FlagAttribute& each : flag_attributes) config[each.name] = false;
  for (const std::string limit : {"time", "memory"})
    config["allow_enable_per_process_and_thread_" + limit + "_limit"] = true;
  for (const NumberAttribute& each : number_attributes) {
    const auto value_in = [&](const Numbers& numbers) {
      const double value = numbers.*each.member;
      return each.kind == NumberAttribute::Kind::seconds ? Json(value) : tidy_number(value);
    };
    config[each.name] = value_in(offer.defaults);
    config[std::string{"max_"} + each.name] = value_in(offer.greatest);
  }
  return config;
}

Json list_statuses(const ApiCall& /*call*/) {
  Json all = Json::array();
  while (all.size() < status_descriptions.size())
    all.push_back(encode_status(static_cast<Status>(all.size() + 1)));
  return all;
}

// The SDK chooses its table of ids by the version.
Json describe_server(const ApiCall& call) {
  return {{"version", edition_of(call).version},
          {"homepage", "/openapi.json"},
          {"source_code", "judged " JUDGED_VERSION},
          {"maintainer", "The operator of this judge-gateway"}};
}

std::string processor_model() {
  for (const std::string& line : split(read_file("/proc/cpuinfo"), "\n")) {
    if (line.starts_with("model name")) return std::string{trim(line.substr(line.find(':') + 1))};
  }
  return "unknown";
}

Json describe_machine(const ApiCall& /*call*/) {
  utsname system{};
  struct sysinfo memory {};
  if (::uname(&system) != 0 || ::sysinfo(&memory) != 0) throw_errno("ask the kernel about this machine");
  const auto size = [&](std::uint64_t units) {
    return fmt::format("{:.1f}G", to_mebibytes({units * memory.mem_unit}) / 1024);
  };
  return {{"Architecture", system.machine},
          {"CPU(s)", std::to_string(::get_nprocs())},
          {"Model name", processor_model()},
          {"Mem", size(memory.totalram)},
          {"Swap", size(memory.totalswap)}};
}

Json count_workers(const ApiCall& call, std::size_t local_workers) {
  const std::vector<NodeStatus> nodes = call.services.store.nodes();
  std::size_t available = nodes.empty() ? local_workers : 0;
  std::size_t paused = 0;
  for (const NodeStatus& node : nodes) {
    if (node.lost) continue;
    available += node.load.workers;
    if (node.load.draining) paused += node.load.workers;
  }
  const QueueDepth depth = call.services.store.depth();
  const std::size_t working = std::min(depth.active, available - paused);
  return Json::array({{{"queue", edition_of(call).version},
                       {"size", depth.waiting + depth.active - working},
                       {"available", available},
                       {"idle", available - paused - working},
                       {"working", working},
                       {"paused", paused},
                       {"failed", 0}}});
}

http::Task<http::Response> describe_workers(ApiCall& call) {
  const DaemonProbe::Answer daemon = co_await call.daemon_probe.ask(call.exchange);
  const std::size_t workers = daemon.capacity ? daemon.capacity->workers : 0;
  co_return co_await call.exchange.off_loop(
      call.pools.probes, [&] { return json_response(200, to_text(count_workers(call, workers))); });
}

template <Json (*describe)(const ApiCall&, const Offer&)>
http::Task<http::Response> of_the_offer(ApiCall& call) {
  const auto runtimes = co_await known_runtimes(call);
  co_return json_response(200, to_text(describe(call, offer_for(call, *runtimes))));
}

template <Json (*describe)(const ApiCall&)>
http::Task<http::Response> probing_for(ApiCall& call) {
  co_return co_await call.exchange.off_loop(call.pools.probes,
                                            [&] { return json_response(200, to_text(describe(call))); });
}

http::Response text_response(std::string text) {
  return {200, {{"Content-Type", "text/plain; charset=utf-8"}}, std::move(text)};
}

http::Task<http::Response> tell_version(ApiCall& call) { co_return text_response(edition_of(call).version); }

http::Task<http::Response> tell_license(ApiCall& /*call*/) {
  co_return text_response("This server is judged, which is under the Apache License, Version 2.0.\n");
}

http::Task<http::Response> tell_sandbox(ApiCall& /*call*/) {
  co_return text_response("judged " JUDGED_VERSION " has a sandbox of its own, and does not use isolate.\n");
}

http::Task<http::Response> refuse_statistics(ApiCall& /*call*/) {
  throw http::Rejection{404, "statistics are not served here: /metrics counts submissions by verdict"};
}

}  // namespace

std::vector<Route> describing_routes() {
  return {{"GET", "/languages", of_the_offer<list_languages>},
          {"GET", "/languages/all", of_the_offer<list_all_languages>},
          {"GET", "/languages/*", of_the_offer<describe_language>},
          {"GET", "/config_info", of_the_offer<describe_config>},
          {"GET", "/statuses", probing_for<list_statuses>},
          {"GET", "/about", probing_for<describe_server>},
          {"GET", "/system_info", probing_for<describe_machine>},
          {"GET", "/workers", describe_workers},
          {"GET", "/version", tell_version},
          {"GET", "/license", tell_license},
          {"GET", "/isolate", tell_sandbox},
          {"GET", "/statistics", refuse_statistics}};
}

}  // namespace judged::gateway::judge0
