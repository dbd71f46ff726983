#include "judged/doctor/doctor.hpp"
#include "judged/service/admin.hpp"
#include "model/codec.hpp"

namespace judged {
namespace {

template <class Cache>
Json describe_cache(const Cache& cache) {
  const auto [entries, size, hits, misses] = cache.statistics();
  return {{"entries", entries}, {"bytes", size.count}, {"hits", hits}};
}

Json status_of(const Catalog& catalog, const Observed& observed, Micros started) {
  const Config& config = observed.config;
  const auto bank = catalog.bank();
  const std::size_t working = bank->working_count();
  Json languages = Json::array();
  for (const auto& [id, language] : catalog.languages())
    languages.push_back({{"id", id},
                         {"version", language.version()},
                         {"packages", language.packages()},
                         {"job_packages", language.with_job_packages().packages()},
                         {"waiting_interpreter", !language.run.forks_at.empty()},
                         {"linker", language.linker_options.empty() ? "" : language.linker_options.front()}});
  const Scheduler::Load load = observed.engine.load();
  const sandbox::Means& means = observed.executor.pool().means();
  return {{"version", JUDGED_VERSION},
          {"isolation", name_of(means.isolation)},
          {"uses_cgroups", means.has_cgroups},
          {"uses_own_uids", means.has_own_uids},
          {"uptime_seconds", (time_now() - started) / std::chrono::seconds{1}},
          {"workers", config.workers},
          {"busy_workers", load.running},
          {"waiting_tasks", load.waiting},
          {"queued_jobs", observed.admission.queued()},
          {"max_queue", config.max_queue},
          {"pending_submissions", observed.ledger.pending_ids().size()},
          {"waiting_rejudges", observed.rejudger.waiting()},
          {"problems", working},
          {"broken_problems", bank->contents().all.size() - working},
          {"require_run_token", config.require_run_token},
          {"stored_source_bytes", observed.ledger.stored_sources().count},
          {"max_stored_source_bytes", config.max_stored_sources.count},
          {"alerts", describe(observed.watch.alerts()).at("checks")},
          {"languages", languages},
          {"caches",
           {{"headers", describe_cache(observed.compiler.header_cache().headers())},
            {"programs", describe_cache(observed.compiler.programs())},
            {"inputs", describe_cache(observed.inputs.files())}}},
          {"paths", std::map<std::string, std::string>{{"config", config.file},
                                                       {"socket", config.socket.path},
                                                       {"problems_file", config.bank.problems_file},
                                                       {"statement_dir", config.bank.statement_dir},
                                                       {"data_dir", config.bank.data_dir},
                                                       {"state", config.state_dir},
                                                       {"runs_dir", config.runs_dir}}}};
}

Json reload(Catalog& catalog) {
  const auto bank = catalog.reload_bank();
  Json broken = Json::array();
  Json warnings = Json::array();
  for (const ProblemCheck* check : bank->contents().all) {
    if (!check->fault.empty()) broken.push_back({{"problem_id", check->id}, {"message", check->fault}});
    for (const std::string& warning : check->warnings)
      warnings.push_back({{"problem_id", check->id}, {"message", warning}});
  }
  return {{"problems", bank->contents().working.size()},
          {"broken", std::move(broken)},
          {"warnings", std::move(warnings)}};
}

}  // namespace

void add_health_requests(Routes& routes, Catalog& catalog, Observed observed) {
  using Access = Routes::Access;
  routes.add("status", Access::admin, [&catalog, observed, started = time_now()](Fields&, Exchange&) {
    return status_of(catalog, observed, started);
  });
  routes.add("reload", Access::admin, [&catalog](Fields&, Exchange&) { return reload(catalog); });
  routes.add("doctor", Access::admin, [&catalog, observed](Fields&, Exchange&) {
    Findings findings = examine_running(observed.config, catalog.languages(), observed.executor);
    std::ranges::move(observed.watch.alerts(), std::back_inserter(findings));
    return describe(findings);
  });
  routes.add("capacity", Access::service, [&catalog, observed](Fields& arguments, Exchange&) {
    arguments.refuse_unknown();
    const auto cache = observed.compiler.programs().statistics();
    Json runtimes = Json::array();
    for (const auto& [id, language] : catalog.languages())
      runtimes.push_back(encode_runtime(runtime_of(language)));
    return Json{{"workers", observed.config.workers},
                {"languages", ids_of(catalog.languages())},
                {"runtimes", std::move(runtimes)},
                {"compile_cache_hits", cache.hits},
                {"compile_cache_misses", cache.misses}};
  });
}

}  // namespace judged
