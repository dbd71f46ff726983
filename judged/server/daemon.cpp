#include "judged/server/daemon.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include <csignal>

#include "base/log.hpp"
#include "judged/config/state_folder.hpp"
#include "judged/doctor/storage.hpp"
#include "judged/engine/toolchain_watch.hpp"
#include "judged/host/cores.hpp"
#include "judged/server/listener.hpp"
#include "judged/server/server.hpp"
#include "judged/service/admin.hpp"
#include "judged/service/jobs.hpp"
#include "judged/service/tools.hpp"

namespace judged {
namespace {

void prepare_process() {
  if (::geteuid() != 0) {
    throw std::runtime_error{
        "judged must start as root, to set up its sandbox; it then drops its privileges. Run:\n  sudo "
        "{command}"};
  }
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

// Whether its cost grows with the logs, the ledger or the bank.
bool takes_long(const std::string& op, const Bank& bank) {
  static const std::set<std::string> always{"get_statistics", "reload", "doctor",   "submissions",
                                            "rejudge",        "report", "run_list", "run_reset"};
  return always.contains(op) || ((op == "list_problems" || op == "status") && !bank.is_surveyed());
}

void handle(Exchange& exchange, const Config& config, Tools& tools, Admin& admin, Jobs& jobs) {
  if (tools.handle(exchange) || admin.handle(exchange) || jobs.handle(exchange)) return;
  if (exchange.op != "hello")
    throw protocol::Refusal{"bad_request",
                            "Unknown op " + in_quotes(exchange.op) + ". Is judged older than its client?"};
  exchange.responder->reply(
      {{"protocol", protocol::version}, {"version", JUDGED_VERSION}, {"server", config.server}});
}

}  // namespace

int run_daemon(const Config& config) {
  prepare_process();
  Languages languages = languages_with_warnings(config);
  const Fd state_lock = take_state_folder(config);
  Listener listener{config.socket, config.user};
  sandbox::Pool pool{config.sandbox};
  survey_languages(languages, pool);
  drop_privileges(config.user);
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

  Core core{config, pool, std::move(languages)};
  Submissions submissions{core};
  Tools tools{core, submissions};
  StateWatch watch{config, core.ledger, listener.file()};
  Admin admin{core, submissions, watch};
  Jobs jobs{core};
  // What is being judged stays pending, and resumes at the next start.
  const std::shared_ptr<void> stop_workers_first{nullptr, [&](void*) {
                                                   pool.shut_down();
                                                   core.engine.stop();
                                                 }};
  std::jthread surveyor = survey(core.bank());
  reload = [&] {
    try {
      surveyor = survey(core.reload_bank());
    } catch (const std::exception& error) {
      log::error(error.what());
    }
  };
  if (std::uint64_t patience = 0; sd_watchdog_enabled(0, &patience) > 0) {
    server.every(Micros{patience / 3}, [] { sd_notify(0, "WATCHDOG=1"); });
  }

  Fd socket = listener.listen();
  log::info(fmt::format("judged {} listens on {} with {} workers", JUDGED_VERSION,
                        config.socket.path.string(), config.workers));
  sd_notify(0, "READY=1");
  server.run(
      std::move(socket), [&](Exchange& exchange) { handle(exchange, config, tools, admin, jobs); },
      [&](const Exchange& exchange) { return takes_long(exchange.op, *core.bank()); });
  sd_notify(0, "STOPPING=1");
  return exit_status;
}

}  // namespace judged
