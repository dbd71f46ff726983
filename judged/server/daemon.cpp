#include "judged/server/daemon.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include <csignal>
#include <future>

#include "base/log.hpp"
#include "judged/config/state_folder.hpp"
#include "judged/doctor/storage.hpp"
#include "judged/engine/sandbox_start.hpp"
#include "judged/engine/toolchain_watch.hpp"
#include "judged/host/cores.hpp"
#include "judged/server/listener.hpp"
#include "judged/server/server.hpp"
#include "judged/service/admin.hpp"
#include "judged/service/jobs.hpp"
#include "judged/service/match_request.hpp"
#include "judged/service/tools.hpp"

namespace judged {
namespace {

void prepare_process() {
  // Both would end the daemon for a failure that it can report.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Until there is a bank to reload.
  std::signal(SIGHUP, SIG_IGN);
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &descriptors);
}

Languages languages_with_warnings(const Config& config) {
  std::vector<std::string> warnings = config.warnings;
  if (config.workers > usable_cores().physical) {
    warnings.emplace_back("there are more workers than physical cores, so measured times will vary more");
  }
  Languages languages = load_languages(config, warnings);
  for (const std::string& warning : warnings) log::warn(warning);
  return languages;
}

void warn_of_absent_ledger(const Config& config) {
  Findings findings;
  examine_absent_ledger(config, findings);
  for (const Finding& finding : findings) log::warn(finding.message + " " + finding.fix);
}

std::jthread survey(std::shared_ptr<const Bank> bank) {
  return std::jthread{[bank = std::move(bank)](const std::stop_token& stop) { bank->survey(stop); }};
}

// A small bank is in place when this returns, and a large one keeps no request waiting.
std::jthread reload_and_survey(Catalog& catalog, std::jthread earlier_survey) {
  std::promise<void> reloaded;
  const std::future<void> is_reloaded = reloaded.get_future();
  std::jthread thread{[&catalog, earlier_survey = std::move(earlier_survey),
                       reloaded = std::move(reloaded)](const std::stop_token& stop) mutable {
    try {
      const auto bank = catalog.reload_bank();
      reloaded.set_value();
      earlier_survey = {};
      bank->survey(stop);
    } catch (const std::exception& error) {
      log::error(error.what());
    }
  }};
  is_reloaded.wait_for(std::chrono::milliseconds{100});
  return thread;
}

// Whether its cost grows with the logs, the ledger or the bank.
bool takes_long(const std::string& op, const Bank& bank) {
  static const std::set<std::string> always{"get_statistics", "reload",       "doctor",   "submissions",
                                            "rejudge",        "report",       "run_list", "run_reset",
                                            "run_declare",    "find_problems"};
  return always.contains(op) || ((op == "list_problems" || op == "status") && !bank.is_surveyed());
}

}  // namespace

int run_daemon(const Config& config) {
  prepare_process();
  require_rights_for(config.sandbox.isolation);
  Languages languages = languages_with_warnings(config);
  const Fd state_lock = take_state_folder(config);
  Listener listener{config.socket, config.user};
  const std::unique_ptr<sandbox::Pool> started_pool = start_sandbox(config, languages);
  sandbox::Pool& pool = *started_pool;
  require_writable_state(config);
  warn_of_absent_ledger(config);

  int exit_status = 0;
  Server server{config.socket};
  for (const int signal : {SIGTERM, SIGINT}) server.on_signal(signal, [&] { server.stop(); });
  // Caught from before the bank is first read, so that no reload is missed. It runs once the server does.
  std::function<void()> reload;
  server.on_signal(SIGHUP, [&] { reload(); });
  server.on_readable(pool.launcher_fd(), [&] {
    log::error("the launcher has died, and every sandbox with it");
    exit_status = 1;
    server.stop();
  });

  Ledger ledger{config.ledger_file()};
  RunLog run_log{config.runs_dir, ledger};
  Admission admission{config};
  const Executor executor{pool, config.compile};
  Compiler compiler{executor, config};
  Catalog catalog{config.bank, languages, compiler};
  start_languages(languages, executor);
  Outgoing outgoing;
  Graders graders{config, outgoing};
  Engine engine{config, executor, compiler, [&] { graders.rest(); }};
  engine.rest();

  Submissions submissions{config, catalog, admission, ledger, run_log, graders, engine};
  Rejudger rejudger{config, catalog, ledger, run_log, graders, engine};
  Trials trials{config, admission, ledger, graders, engine};
  Tools tools{config, catalog, admission, ledger, run_log, submissions, trials};
  StateWatch watch{config, ledger, listener.file()};

  Routes routes;
  routes.add("hello", Routes::Access::anyone, [&](Fields&, Exchange&) {
    return Json{{"protocol", protocol::version}, {"version", JUDGED_VERSION}, {"server", config.server}};
  });
  add_health_requests(
      routes, catalog,
      {config, executor, compiler, engine, admission, graders.inputs(), ledger, rejudger, watch});
  add_submission_requests(routes, catalog, ledger, rejudger);
  add_run_requests(routes, config, catalog, ledger, run_log, submissions);
  add_match_request(routes, languages, admission, engine, outgoing);
  add_call_requests(routes, outgoing);
  Jobs jobs{routes, config, catalog, admission, graders, engine};

  // What is being judged stays pending, and resumes at the next start.
  const std::shared_ptr<void> stop_workers_first{nullptr, [&](void*) {
                                                   pool.shut_down();
                                                   engine.stop();
                                                 }};
  std::jthread surveyor = survey(catalog.bank());
  reload = [&] { surveyor = reload_and_survey(catalog, std::move(surveyor)); };
  if (std::uint64_t patience = 0; sd_watchdog_enabled(0, &patience) > 0) {
    server.every(Micros{patience / 3}, [] { sd_notify(0, "WATCHDOG=1"); });
  }

  Fd socket = listener.listen();
  log::info("isolation: " + describe(pool.means()));
  log::info(fmt::format("judged {} listens on {} with {} workers", JUDGED_VERSION,
                        config.socket.path.string(), config.workers));
  sd_notify(0, "READY=1");
  server.run(
      std::move(socket),
      [&](Exchange& exchange) {
        if (!tools.handle(exchange)) routes.serve(exchange);
      },
      [&](const Exchange& exchange) { return takes_long(exchange.op, *catalog.bank()); });
  sd_notify(0, "STOPPING=1");
  return exit_status;
}

}  // namespace judged
