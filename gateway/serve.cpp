#include <malloc.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <clocale>
#include <csignal>

#include "base/digest.hpp"
#include "base/file.hpp"
#include "base/log.hpp"
#include "gateway/api/router.hpp"
#include "gateway/cluster/node.hpp"
#include "gateway/host/secrets.hpp"
#include "gateway/host/state_folder.hpp"
#include "gateway/jobs/workers.hpp"
#include "gateway/neuro_oj/worker.hpp"
#include "gateway/outgoing/llm.hpp"
#include "gateway/settings.hpp"
#include "gateway/store/sqlite_store.hpp"
#include "http/tls.hpp"

namespace judged::gateway {
namespace {

// Before any thread starts. Returns the signals that end the gateway.
sigset_t prepare_gateway_process() {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // for the names in packages
  ::umask(S_IRWXG | S_IRWXO);
  ::prctl(PR_SET_DUMPABLE, 0);  // it holds keys
  // Left to itself, glibc raises this, and each thread then keeps the memory of a large request that it
  // freed.
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals{};
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

template <class Read>
auto read_flag(const std::string& flag, Read read) {
  try {
    return read();
  } catch (const std::exception& fault) {
    throw std::invalid_argument{flag + ": " + fault.what()};
  }
}

std::optional<http::Url> optional_url(const std::string& flag, const std::string& text) {
  if (text.empty()) return std::nullopt;
  return read_flag(flag, [&] { return http::Url::parse(text); });
}

std::string optional_secret(const std::string& flag, const std::string& file) {
  return file.empty() ? "" : read_flag(flag, [&] { return read_one_secret(file); });
}

std::string callback_token(const Settings& settings) {
  const char* name = "BOTZONE_CALLBACK_TOKEN";
  const char* variable = std::getenv(name);
  if (variable == nullptr || !settings.callback_token_file.empty())
    return optional_secret("--callback-token-file", settings.callback_token_file);
  check_secret(trim(variable), name);
  return std::string{trim(variable)};
}

AccessRules access_rules(const Settings& settings, const http::Endpoint& endpoint) {
  AccessRules rules{.cors_origins = settings.cors_origins, .requests_per_minute = settings.rate_limit};
  if (!settings.token_file.empty())
    rules.tokens = read_flag("--token-file", [&] { return read_secrets(settings.token_file); });
  if (rules.tokens.empty() && !endpoint.address.is_loopback())
    throw std::invalid_argument{"--listen: " + endpoint.text() +
                                " is beyond loopback, which needs --token-file"};
  for (const std::string& origin : rules.cors_origins) {
    if (origin != "*" && read_flag("--cors-origin", [&] { return http::Url::parse(origin); }).path != "/")
      throw std::invalid_argument{"--cors-origin: " + in_quotes(origin) + " must have no path"};
  }
  return rules;
}

Judge0Rights judge0_rights(const Settings& settings) {
  Judge0Rights rights{.may_delete = settings.judge0_delete};
  if (settings.judge0_user_file.empty()) return rights;
  for (const auto& token :
       read_flag("--judge0-user-file", [&] { return read_secrets(settings.judge0_user_file); }))
    rights.user_token_hashes.insert(sha256(token));
  return rights;
}

void await_signal(const sigset_t& signals) {
  int signal = 0;
  sigwait(&signals, &signal);
}

// Until `is_drained`, the time is up, or another signal comes.
void await_drain(const Settings& settings, const sigset_t& signals, const std::function<bool()>& is_drained) {
  const auto deadline = http::Clock::now() + std::chrono::seconds{settings.drain_seconds};
  const timespec moment{.tv_nsec = 20'000'000};
  bool drained = is_drained();
  log::info("drains: it takes no further job");
  while (!drained && http::Clock::now() < deadline && sigtimedwait(&signals, nullptr, &moment) < 0)
    drained = is_drained();
}

RedisAddress redis_address(const Settings& settings) {
  RedisAddress address = read_flag("--redis", [&] { return RedisAddress::parse(settings.redis); });
  if (!settings.redis_password_file.empty())
    address.password = optional_secret("--redis-password-file", settings.redis_password_file);
  if (!address.user.empty() && address.password.empty())
    throw std::invalid_argument{"--redis names a user, who needs --redis-password-file"};
  return address;
}

void serve_neuro_oj(const Settings& settings, const sigset_t& signals) {
  Redis redis{redis_address(settings)};
  NojLists lists{redis, settings.noj_lists, make_state_folder(settings.state, 0) + "/noj-results"};
  NojWorker worker{lists, settings.socket, settings.jobs};
  log::info("takes Neuro OJ's tasks from " + settings.noj_lists.tasks + " at " + redis.shown());
  await_signal(signals);
  await_drain(settings, signals, [&] { return worker.drain(); });
}

void serve_jobs(const Settings& settings, const sigset_t& signals) {
  const bool listens = settings.listen != "none";
  const auto endpoint =
      read_flag("--listen", [&] { return http::Endpoint::parse(listens ? settings.listen : "0"); });
  const AccessRules rules = access_rules(settings, endpoint);
  const auto guard =
      read_flag("--allow-callback", [&] { return http::AddressGuard{settings.allowed_callbacks}; });
  http::ServerOptions options;
  if (!settings.tls_certificate.empty())
    options.secure = http::tls_server(settings.tls_certificate, settings.tls_key);
  const std::string token = callback_token(settings);
  Tracer tracer{optional_url("--otlp-url", settings.otlp_url)};

  const std::string state = make_state_folder(settings.state, endpoint.port);
  std::optional<Redis> redis;
  std::shared_ptr<ClusterNode> node;
  if (!settings.redis.empty())
    node = std::make_shared<ClusterNode>(redis.emplace(redis_address(settings)), settings.store,
                                         std::chrono::seconds{settings.claim_seconds});
  const auto store = node ? std::shared_ptr<JobStore>{node} : open_sqlite_store(state, settings.store);
  Metrics metrics;
  Callbacks callbacks{*store, guard, token, metrics, tracer};
  const Maxima maxima{std::chrono::seconds{settings.max_run_seconds}, mebibytes(settings.max_memory_mb),
                      mebibytes(settings.max_output_mb)};
  const JobServices services{
      settings.socket, settings.match_seconds, settings.store, guard, *store, metrics, tracer, callbacks,
      maxima,          judge0_rights(settings)};
  const StorageWatch watch{*store, state};
  LiveQueue live{services, std::chrono::seconds{settings.outage_seconds}};
  Router router{services, rules, watch, live, settings.defaults};
  std::optional<http::Server> server;
  try {
    if (listens) server.emplace(endpoint, router.service(), options);
  } catch (const std::runtime_error& fault) {
    if (!settings.or_any_port) throw;
    log::info(std::string{"takes a free port, as it cannot "} + fault.what());
    server.emplace(http::Endpoint{endpoint.address, 0}, router.service(), options);
  }
  // Alone, it keeps a job ready behind each that runs. A node leaves those to nodes with a free worker.
  // Judge0's submissions are single tests, and those of one program all wait for its one compile.
  const Workers workers{services,
                        {settings.jobs, settings.matches, node ? 1U : 2U, settings.jobs, node ? 1U : 32U}};
  const std::string url = server ? (options.secure ? "https://" : "http://") + server->endpoint().text() : "";
  log::info((server ? "listens on " + url : "serves no HTTP") + " and keeps its jobs in " +
            (node ? "Redis at " + redis->shown() + ", as the node " + node->name() : state));
  if (const Fd notice{settings.ready_fd}) write_all(notice.get(), url + "\n");
  await_signal(signals);
  const auto is_drained = [&] {
    const bool calls_are_answered = live.drain();
    // A node works on while its own callers wait, as there may be no other node.
    return store->endings.drain() && (!node || node->drain()) && calls_are_answered;
  };
  if (node || !is_drained()) await_drain(settings, signals, is_drained);
}

}  // namespace

void serve(const Settings& settings) {
  const sigset_t signals = prepare_gateway_process();
  if (settings.ready_fd >= 0 && ::fcntl(settings.ready_fd, F_GETFD) < 0)
    throw std::invalid_argument{"--ready-fd names no open descriptor"};
  std::optional<CallRelay> llm;
  if (const auto url = optional_url("--llm-url", settings.llm_url))
    llm.emplace(settings.socket, "llm",
                llm_carrier(*url, optional_secret("--llm-key-file", settings.llm_key_file)));
  const bool takes_jobs = settings.listen != "none" || !settings.redis.empty();
  if (settings.ready_fd >= 0 && (settings.noj_queue || !takes_jobs))
    throw std::invalid_argument{"--ready-fd needs a gateway that listens or is a node"};
  if (settings.noj_queue) return serve_neuro_oj(settings, signals);
  if (takes_jobs) return serve_jobs(settings, signals);
  if (!llm) throw std::invalid_argument{"--listen none leaves nothing to do without --llm-url"};
  log::info("carries LLM calls only");
  await_signal(signals);
}

}  // namespace judged::gateway
